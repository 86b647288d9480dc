"""The training table: the rows that a tree grows on, with their bins, folds and nodes."""
