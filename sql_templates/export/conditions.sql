{# One feature's condition (see export/conditions.py) as a predicate over the source's column.

   It is TRUE on exactly the rows that meet it. With check_finite, NaN and infinities count as missing.
#}
{% macro predicate(condition, column, check_finite) -%}
{% set x = db.unpadded(column.name | identifier, column) %}
{% set missing = x ~ " IS NULL" ~ (" OR NOT " ~ db.is_finite(x, column) if check_finite else "") %}
{% set test = comparison(condition, column, db.comparable(x, column)) %}
{% if condition.takes_no_value -%}
    {{ db.never if not condition.missing else "(" ~ missing ~ ")" if check_finite else missing }}
{%- elif condition.missing -%}
    {{ "(" ~ test ~ " OR " ~ missing ~ ")" if test else db.always }}
{%- elif check_finite -%}
    {{ db.is_finite(x, column) }}{{ " AND " ~ test if test }}
{%- else -%}
    {{ test or x ~ " IS NOT NULL" }}
{%- endif %}
{%- endmacro %}

{% macro comparison(condition, column, x) -%}
{% if condition.codes is defined -%}
    {% if condition.codes | length == 1 -%}
        {{ x }} {{ "<>" if condition.negated else "=" }} {{ column.levels[condition.codes[0]] | operand(column) }}
    {%- elif condition.codes -%}
        {{ x }} {{ "NOT " if condition.negated }}IN (
        {%- for code in condition.codes %}{{ column.levels[code] | operand(column) }}{{ ", " if not loop.last }}{% endfor -%}
        )
    {%- endif %}
{%- else -%}
    {{ x ~ " > " ~ condition.above | operand(column) if condition.above is not none }}
    {{- " AND " if condition.above is not none and condition.up_to is not none }}
    {{- x ~ " <= " ~ condition.up_to | operand(column) if condition.up_to is not none }}
{%- endif %}
{%- endmacro %}

{% macro all_of(predicates) %}{{ predicates | reject("eq", db.always) | join(" AND ") or db.always }}{% endmacro %}

{# The value of the first (predicate, value) that holds, on one line. #}
{% macro first_of(choices, otherwise) -%}
{% if choices %}CASE{% for predicate, value in choices %} WHEN {{ predicate }} THEN {{ value }}{% endfor %} ELSE {{ otherwise }} END
{%- else %}{{ otherwise }}
{%- endif %}
{%- endmacro %}

{# Whether a split and then its surrogates, as (predicate, child), send a row to this child. #}
{% macro routed(choices, otherwise, child) %}{{ first_of(choices, otherwise) }} = {{ child }}{% endmacro %}
