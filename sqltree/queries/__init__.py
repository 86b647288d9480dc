"""The statistics protocol, answered by SQL over the training table."""
