{% macro double(x) %}CAST({{ x }} AS REAL){% endmacro %}

{# Text in a numeric column, such as an imported empty cell, ranks above infinity and so counts as missing. #}
{% macro is_finite(x, column) %}({{ x }} > -9e999 AND {{ x }} < 9e999){% endmacro %}

{# Dates and times are ISO 8601 text. SQLite's own functions keep only milliseconds. #}
{% macro comparable(x, column) -%}
{% if column.kind == "text" %}{{ x }} COLLATE BINARY
{%- elif column.kind == "date" %}date({{ x }})
{%- elif column.kind in ("time", "timestamp", "timestamptz") %}
{% set t = "'1970-01-01 ' || " ~ x if column.kind == "time" else x %}
(strftime('%s', substr({{ t }}, 1, 19) || ltrim(substr({{ t }}, 20), '.0123456789')) * {{ 10 ** column.scale }}
{{- " " }}+ CAST(round(('0' || substr({{ t }}, 20)) * 1e{{ column.scale }}) AS INTEGER))
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{% set greatest_function = "max" %}

{% macro least(values) %}min({{ values | join(", ") }}){% endmacro %}

{% set renames_duplicates = true %}

{% macro whole(x) %}CAST({{ x }} AS INTEGER){% endmacro %}
