"""Growing a tree, counting rows through one, and the steps of a fit around those."""
