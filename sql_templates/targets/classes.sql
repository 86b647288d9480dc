{# The SQL of a target of classes. Every target's template defines these names. #}
{% from "source/values.sql" import code %}

{# Its columns in the training table, and how they are read from the source. #}
{% set columns = ["y"] %}
{% macro encoded(schema, target) %}{{ code(schema.target) }} AS y,{% endmacro %}

{# Sums are taken for each value of the keys: the weight, and each of the terms, which need the columns `read`. #}
{% set keys = ["y"] %}
{% set class_code = "y" %}
{% set read = [] %}
{% set terms = {} %}
{% set held_out_terms = {} %}

{# What each of the sums s0, s1 and so on adds for a row of weight 1. #}
{% macro addend(position) %}CASE WHEN y = {{ position }} THEN {{ db.double(1) }} ELSE 0 END{% endmacro %}

{# Its y, measured from one centre in every node. #}
{% macro about(centre) %}y{% endmacro %}
