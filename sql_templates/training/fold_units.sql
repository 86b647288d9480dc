{# What is held out whole: see training/duplicates.py. Each macro reads the `distinct_rows` of assign_folds.sql,
   and adds how many units a row has, and the hash that places them.
#}
{# Rows that differ only in weight are placed apart, by a rank that the weights' scale cannot change. #}
{% macro own_hash(table) -%}
{{ "row_hash" if table.schema.whole_weights else db.hash(["row_hash", "ROW_NUMBER() OVER (PARTITION BY row_hash ORDER BY case_weight)"]) }}
{%- endmacro %}

{% macro case(table, duplicates) -%}
SELECT
    *,
    {{ own_hash(table) }} AS unit_hash,
    n{% for code, multiple in duplicates.multiples.items() %} / CASE WHEN {{ table.target_sql.class_code }} = {{ code }} THEN {{ multiple }} ELSE 1 END{% endfor %} AS units
FROM distinct_rows
{%- endmacro %}

{% macro row(table, duplicates) %}SELECT *, row_hash AS unit_hash, 1 AS units FROM distinct_rows{% endmacro %}

{# A pattern that is a large part of the table would leave a hole in it, and so is divided by case. #}
{% macro pattern(table, duplicates) -%}
SELECT *, CASE WHEN is_large THEN {{ own_hash(table) }} ELSE pattern_hash END AS unit_hash, CASE WHEN is_large THEN n ELSE 1 END AS units
FROM (
    SELECT
        *,
        MIN(row_hash) OVER pattern AS pattern_hash,
        SUM(n) OVER pattern >= {{ table.schema.total_weight | double }}
            * CASE WHEN MIN(y) OVER pattern < MAX(y) OVER pattern THEN 0.05 ELSE 0.2 END AS is_large
    FROM distinct_rows
    WINDOW pattern AS (PARTITION BY {{ db.hash(duplicates.pattern) }})
) AS with_patterns
{%- endmacro %}
