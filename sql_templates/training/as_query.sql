{# Changes to the training table, `work`, as queries for the whole of the changed table. #}
{# Give new values to the rows that find a partner in every joined table.

   Takes: assignments (column: value) and joins (table, alias, condition). Each value must be NULL where the
          last table has no partner.
#}
{% macro change(table, assignments, joins) %}{{ changed(table, assignments, joins, "LEFT JOIN") }}{% endmacro %}

{# The same where a row may find several partners, and becomes one row for each. #}
{% macro fan_out(table, assignments, join) %}{{ change(table, assignments, [join]) }}{% endmacro %}

{# Set a column that has been false so far. #}
{% macro mark(table, column, condition) -%}
SELECT {{ table.columns | reject("eq", column) | join(", ") }}, {{ condition }} AS {{ column }}
FROM {{ table.name }} AS work
{%- endmacro %}

{% macro changed(table, assignments, joins, kind) -%}
SELECT
{% for column in table.columns %}
    {{ "COALESCE(%s, work.%s) AS %s" % (assignments[column], column, column) if column in assignments else "work." ~ column }}
    {{- "," if not loop.last }}
{% endfor %}
FROM {{ table.name }} AS work
{% for name, alias, condition in joins %}
{{ kind }} {{ name }} AS {{ alias }} ON {{ condition }}
{% endfor %}
{%- endmacro %}
