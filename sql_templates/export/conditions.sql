{# The parts of a predicate: see export/predicates.py. #}
{% macro compare(x, sign, value) %}{{ x }} {{ sign }} {{ value }}{% endmacro %}

{% macro among(x, values, negated) %}{{ x }} {{ "NOT " if negated }}IN ({{ values | join(", ") }}){% endmacro %}

{% macro is_null(x) %}{{ x }} IS NULL{% endmacro %}

{% macro is_not_null(x) %}{{ x }} IS NOT NULL{% endmacro %}

{% macro is_not_finite(x, column) %}NOT {{ db.is_finite(x, column) }}{% endmacro %}

{% macro any_of(predicates) %}({{ predicates | join(" OR ") }}){% endmacro %}

{% macro all_of(predicates) %}{{ predicates | reject("eq", db.always) | join(" AND ") or db.always }}{% endmacro %}

{# The value of the first (predicate, value) that holds, on one line. #}
{% macro first_of(choices, otherwise) -%}
{% if choices %}CASE{% for predicate, value in choices %} WHEN {{ predicate }} THEN {{ value }}{% endfor %} ELSE {{ otherwise }} END
{%- else %}{{ otherwise }}
{%- endif %}
{%- endmacro %}

{# Whether a split and then its surrogates, as (predicate, child), send a row to this child. #}
{% macro routed(choices, otherwise, child) %}{{ first_of(choices, otherwise) }} = {{ child }}{% endmacro %}
