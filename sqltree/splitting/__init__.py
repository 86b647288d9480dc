"""The search for splits that the methods share. Nothing here runs SQL."""
