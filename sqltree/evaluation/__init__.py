"""A fitted tree applied to a table, in the database."""
