SELECT sql FROM duckdb_views()
WHERE [database_name, schema_name, view_name] = [{{ name | map("string") | join(", ") }}]
