{# The same in each interval between an ordered feature's thresholds. #}
{% extends "queries/by_code.sql" %}
{% block part %}
CASE WHEN x{{ feature }} IS NULL THEN {{ thresholds | length + 1 }}
{%- for threshold in thresholds %} WHEN x{{ feature }} <= {{ threshold | double }} THEN {{ loop.index0 }}{% endfor %} ELSE {{ thresholds | length }} END
{%- endblock %}
