{% set always = "1 = 1" %}
{% set never = "1 = 0" %}

{% macro boolean(value) %}{{ 1 if value else 0 }}{% endmacro %}

{% macro double(x) %}CAST({{ x }} AS FLOAT){% endmacro %}

{% macro comparable(x, column) -%}
{{ "(CAST(%s AS NVARCHAR(MAX)) + N'|') COLLATE Latin1_General_100_BIN2" % x if column.kind == "text" else x }}
{%- endmacro %}

{# Unlike GREATEST, this needs no recent version. #}
{% macro greatest(values) -%}
(SELECT MAX(sqltree_score) FROM (VALUES ({{ values | join("), (") }})) AS scores (sqltree_score))
{%- endmacro %}

{% macro least(values) -%}
(SELECT MIN(sqltree_score) FROM (VALUES ({{ values | join("), (") }})) AS scores (sqltree_score))
{%- endmacro %}
