{# Leaf values that take arithmetic. #}
{% from "export/conditions.sql" import first_of %}

{# Takes terms of (slope, column, the predicate that it is known, its centre). #}
{% macro equation(equation, terms) -%}
{% set value = linear(equation.intercept, terms) %}
{{ db.least([db.greatest([value, equation.bounds[0] | double]), equation.bounds[1] | double]) if equation.bounds else value }}
{%- endmacro %}

{% macro linear(intercept, terms) -%}
{{ intercept | double }}
{%- for slope, column, is_known, centre in terms %}
{% set distance = "%s - %s" % (db.double(column.name | identifier), centre | double) %}
 + {{ slope | double }} * {{ first_of([(is_known, distance)], 0) }}
{%- endfor %}
{%- endmacro %}

{# How much of a row takes a branch: its share if the row's value is missing, else all or nothing. #}
{% macro portion(is_missing, share, takes) %}{{ first_of([(is_missing, share | double), (takes, 1)], 0) }}{% endmacro %}

{# That portion of a value, which is computed only for the rows that need it. #}
{% macro blended_branch(is_missing, share, takes, value) -%}
CASE WHEN {{ is_missing }} OR {{ takes }} THEN {{ first_of([(is_missing, share | double)], 1) }} *
{{ value }} ELSE 0 END
{%- endmacro %}

{% macro product(factors) %}{{ factors | join(" * ") }}{% endmacro %}

{# The label with the greatest score, in whole steps; the first, among equals. Each score is written once. #}
{% macro likeliest(scores, labels, steps) -%}
{% set ranked = [] %}
{% for score in scores %}
    {% set _ = ranked.append("%s * %d + %d" % (db.whole("%s * %d + 0.5" % (score, steps)), loop.length, loop.revindex0)) %}
{% endfor %}
{{ db.pick("%d - %s" % (labels | length, db.modulo(db.greatest(ranked), labels | length)), labels) }}
{%- endmacro %}

{% macro or_blended(plain, blended) -%}
COALESCE(
{{ plain }},
{{ blended }}
)
{%- endmacro %}

{# The value, among (level, value), for the level that a column holds. #}
{% macro by_label(column, values) -%}
CASE
{% for level, value in values %}
WHEN {{ column.name | identifier }} = {{ level | literal(column) }} THEN {{ value }}
{% endfor %}
END
{%- endmacro %}
