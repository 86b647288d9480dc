"""A table, a query, a frame or a file becomes a relation with typed columns."""
