"""A source's columns in their roles: features, target and weights, or the inputs of a fitted tree."""
