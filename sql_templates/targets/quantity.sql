{# See classes.sql. The column t is the quantity in its unit, and y is t less the centre of the row's node. #}
{% from "source/values.sql" import working %}

{% set columns = ["y", "t"] %}
{% macro encoded(schema, target) -%}
{% for name in columns %}{{ working(schema.target) }} / {{ target.unit | double }} AS {{ name }}, {% endfor %}
{%- endmacro %}

{% set keys = [] %}
{% set class_code = "0" %}
{% set read = ["y"] %}
{% set terms = {"total": "y", "squares": "y * y"} %}
{% set r = "(t - mean)" %}
{% set held_out_terms = {"r1": r, "r2": [r, r] | join(" * "), "r3": [r, r, r] | join(" * "), "r4": [r, r, r, r] | join(" * ")} %}

{% macro addend(position) %}{{ [db.double(1), "y", "y * y"][position] }}{% endmacro %}

{% macro about(centre) %}t - {{ centre | double }}{% endmacro %}
