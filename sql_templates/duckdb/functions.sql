{# One row per function that the user made, as in catalog.sql but with its parameters' names. #}
{% from "duckdb/search_order.sql" import search_order %}
SELECT
    database_name, schema_name, function_name, parameters,
    {{ search_order("database_name", "schema_name") }} AS search_order
FROM duckdb_functions()
WHERE NOT internal
ORDER BY search_order NULLS LAST, database_name <> current_database()
