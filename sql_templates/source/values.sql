{# How a source's columns and rows are read. #}

{# A column's stored value, or NULL where it is missing. Skip the test if all are known to be finite. #}
{% macro known(column, check_finite=true) -%}
{% set x = db.unpadded(column.name | identifier, column) %}
{% if column.kind in db.may_be_infinite and check_finite -%}
CASE WHEN {{ db.is_finite(x, column) }} THEN {{ db.stored(x, column) }} END
{%- else -%}
{{ db.stored(x, column) }}
{%- endif %}
{%- endmacro %}

{# The rows that a fit uses: those with a positive weight and count, and a value in each required column. #}
{% macro used_rows(rows) -%}
FROM {{ rows.source }} AS source
WHERE {{ is_used(rows) }}
{%- endmacro %}

{% macro is_used(rows) -%}
TRUE
{%- for column in rows.factors %} AND {{ known(column) }} > 0{% endfor %}
{%- for column in rows.required %}

    AND {{ (column.name | identifier) if column.kind == "text" else known(column) }} IS NOT NULL
{%- endfor %}
{%- endmacro %}

{% macro cases(rows) %}{{ known(rows.count, false) if rows.count else "1" }}{% endmacro %}

{% macro case_weight(rows) %}({{ known(rows.weight, false) }} / {{ rows.mean_weight | double }}){% endmacro %}

{% macro weight(rows) %}{{ case_weight(rows) ~ " * " if rows.weight }}{{ cases(rows) }}{% endmacro %}

{# An ordered field as a double, NULL where it is missing and nothing is imputed. #}
{% macro working(field) -%}
{% set x = known(field.column, field.has_missing) %}
{% if field.role == "ordinal" or field.ranks %}{% set x = db.position(x, field.ranks or field) %}
{% elif field.origin or field.step > 1 %}{% set x = db.steps(x, field.origin, field.step) %}
{% endif %}
{% if field.has_missing and field.fill is not none %}COALESCE({{ db.double(x) }}, {{ field.fill | double }})
{%- else %}{{ db.double(x) }}
{%- endif %}
{%- endmacro %}

{# A nominal field as its position among the levels. The code after the last means missing. #}
{% macro code(field) -%}
{% set n_levels = field.column.levels | length %}
{% set absent = n_levels if field.fill is none else field.fill | int %}
CAST(COALESCE({{ db.position(known(field.column), field) }}, {{ absent }}) AS {{ db.code_type(n_levels) }})
{%- endmacro %}

{# A number that every engine computes alike from the key. #}
{% macro key_hash(key) -%}
CAST(COALESCE(
{%- if key.kind == "integer" %}abs({{ known(key) }} % 2147483647)
{%- else %}{{ db.md5_number(db.text(known(key))) }}
{%- endif %}, 0) AS BIGINT)
{%- endmacro %}
