{% macro double(x) %}CAST({{ x }} AS DOUBLE PRECISION){% endmacro %}

{% macro as_double(x) %}{{ double(x) }}{% endmacro %}

{% macro text(x) %}CAST({{ x }} AS TEXT){% endmacro %}

{# NaN ranks above every number. #}
{% macro is_finite(x, column) -%}
{{ "ABS(%s) <= 1.7976931348623157e308" % x if column.kind.is_number else "isfinite(%s)" % x }}
{%- endmacro %}

{# The cast serves enums, UUIDs and citext. #}
{% macro comparable(x, column) -%}
{{ text(x) if column.kind == "text" else x }}{{ ' COLLATE "C"' if column.collated }}
{%- endmacro %}

{% macro pick(position, values) %}(ARRAY[{{ values | join(", ") }}])[{{ position }}]{% endmacro %}

{% macro trim(x) %}btrim({{ text(x) }}){% endmacro %}

{% macro trim_end(x) %}rtrim({{ text(x) }}){% endmacro %}

{# Training #}

{% set most_columns = 1600 %}

{% macro stored(x, column) -%}
{% if column.kind == "float" %}{{ double(x) }}
{%- elif column.kind == "text" %}{{ text(x) }} COLLATE "C"
{%- elif column.kind == "decimal" %}trunc({{ x }} * 1e{{ column.scale }})
{%- elif column.kind == "date" %}({{ x }} - DATE '1970-01-01')
{#- An interval's epoch has years of 365.25 days, and its comparisons have years of 360. #}
{%- elif column.kind == "duration" %}CAST((extract(epoch FROM {{ x }}) - extract(year FROM {{ x }}) * 453600) * 1000000 AS BIGINT)
{%- elif column.scale %}CAST(extract(epoch FROM {{ x }}) * 1000000 AS BIGINT)
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{% macro steps(x, origin, step) %}div(CAST({{ x }} AS NUMERIC) - ({{ origin }}), {{ step }}){% endmacro %}

{# A JSON object is searched by bisection. #}
{% macro position(x, field) -%}
{% if field.is_own_code %}{{ x }}
{%- elif field.labels | length > 12 %}
{% set codes %}{ {%- for label in field.labels %}{{ label | tojson }}:{{ loop.index0 }}{{ "," if not loop.last }}{% endfor %}}{% endset %}
CAST(CAST({{ codes | string }} AS JSONB) -> {{ text(x) }} AS INTEGER)
{%- else %}{{ db.position_in_list(x, field.column) }}
{%- endif %}
{%- endmacro %}

{% macro position_among(x, literals) -%}
CASE {{ x }}{% for literal in literals %} WHEN {{ literal }} THEN {{ loop.index0 }}{% endfor %} END
{%- endmacro %}

{% macro hash(values) %}(hash_record_extended(ROW({{ values | join(", ") }}), 0) & 9223372036854775807){% endmacro %}

{# COUNT(DISTINCT) would sort. The least of n hashes is about 1/n of their range, and seven times what that
   suggests is too low by three only once in a billion. #}
{% macro approximate_distinct(x) %}7 * 9.223372036854775807e18::float8 / (MIN({{ hash([x]) }}) FILTER (WHERE {{ x }} IS NOT NULL) + 1::float8){% endmacro %}

{% macro md5_number(text) %}CAST(CAST('x' || left(md5({{ text }}), 8) AS BIT(32)) AS BIGINT){% endmacro %}

{# Installing #}

{% set most_parameters = 99 %}
{% set named_table = none %}

{% macro type_of(column) -%}
{{ {"float": "DOUBLE PRECISION", "integer": "NUMERIC", "decimal": "NUMERIC", "duration": "INTERVAL"}.get(column.kind, column.kind | upper) }}
{%- endmacro %}

{% macro function(name, parameters, returns, body) -%}
{% set type = "BIGINT" if returns.kind == "integer" else type_of(returns) %}
CREATE OR REPLACE FUNCTION {{ name }}(
    {%- for column in parameters %}{{ column.name | identifier }} {{ type_of(column) }}{{ ", " if not loop.last }}{% endfor -%}
) RETURNS {{ type }} LANGUAGE SQL STABLE PARALLEL SAFE
RETURN CAST({{ body }} AS {{ type }})
{%- endmacro %}

{% macro drop_function(name) %}DROP FUNCTION IF EXISTS {{ name }}{% endmacro %}
