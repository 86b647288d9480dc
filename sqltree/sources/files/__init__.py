"""CSV files and spreadsheets as people save them, read into DuckDB."""
