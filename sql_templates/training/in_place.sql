{# Changes to the training table as statements. as_query.sql says what each does. #}
{% from "training/as_query.sql" import changed %}

{% macro change(table, assignments, joins) -%}
UPDATE {{ table.name }} AS work
SET {% for column, value in assignments.items() %}{{ column }} = {{ value }}{{ ", " if not loop.last }}{% endfor +%}
FROM {% for name, alias, _ in joins %}{{ name }} AS {{ alias }}{{ ", " if not loop.last }}{% endfor +%}
WHERE {{ joins | map("last") | join(" AND ") }}
{%- endmacro %}

{% macro fan_out(table, assignments, join) -%}
INSERT INTO {{ table.name }} ({{ table.columns | join(", ") }})
{{ changed(table, assignments, [join], "JOIN") }};
DELETE FROM {{ table.name }} WHERE partition_id IN (SELECT partition_id FROM {{ join[0] }})
{%- endmacro %}

{% macro mark(table, column, condition) %}UPDATE {{ table.name }} SET {{ column }} = TRUE WHERE {{ condition }}{% endmacro %}
