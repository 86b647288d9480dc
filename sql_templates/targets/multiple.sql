{# See classes.sql. A clustering's targets are among the fields, and clustering/ has their sums. #}
{% set columns = [] %}
{% macro encoded(schema, target) %}{% endmacro %}

{% set keys = [] %}
{% set class_code = "0" %}
{% set read = [] %}
{% set terms = {} %}
