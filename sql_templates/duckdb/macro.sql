SELECT macro_definition FROM duckdb_functions() WHERE function_type = 'table_macro' AND lower(function_name) = {{ name | lower | string }}
