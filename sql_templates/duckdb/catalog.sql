{# One row per table or view that the user made, those that a bare name finds first. #}
{% from "duckdb/search_order.sql" import search_order %}
SELECT
    table_catalog, table_schema, table_name, table_type <> 'VIEW' AS is_table,
    {{ search_order("table_catalog", "table_schema") }} AS search_order
FROM information_schema.tables
ORDER BY search_order NULLS LAST, table_catalog <> current_database(), table_catalog, table_schema, table_name
