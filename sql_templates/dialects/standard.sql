{# The fragments that engines spell differently, in their commonest spelling. A dialect's own file
   overrides some. Every template sees the result as `db`.

   An engine that trains needs more: see docs/engines.md.
#}

{% set always = "TRUE" %}
{% set never = "FALSE" %}

{% macro boolean(value) %}{{ "TRUE" if value else "FALSE" }}{% endmacro %}

{% macro double(x) %}CAST({{ x }} AS DOUBLE){% endmacro %}

{# An expression over double literals, given that type if the literals lack it. #}
{% macro as_double(x) %}{{ x }}{% endmacro %}

{% macro text(x) %}CAST({{ x }} AS VARCHAR){% endmacro %}

{# False for NaN, whether the engine ranks it above every number or compares it with none. #}
{% macro is_finite(x, column) %}ABS({{ x }}) <= {{ 1.7976931348623157e308 | double }}{% endmacro %}

{# A column in the form that compares exactly with its dialect's operands. #}
{% macro comparable(x, column) %}{{ x }}{% endmacro %}

{# Text without the spaces that its column's padding makes meaningless. #}
{% macro unpadded(x, column) -%}
{% if column.padding == "around" %}NULLIF({{ db.trim(x) }}, '')
{%- elif column.padding == "after" %}{{ db.trim_end(x) }}
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{% macro trim(x) %}LTRIM(RTRIM({{ x }})){% endmacro %}

{% macro trim_end(x) %}RTRIM({{ x }}){% endmacro %}

{# Whether a view with two columns of one name is made, with the second renamed. #}
{% set renames_duplicates = false %}

{# One of several values of one type, by a position from 1. #}
{% macro pick(position, values) -%}
CASE {{ position }}{% for value in values %} WHEN {{ loop.index }} THEN {{ value }}{% endfor %} END
{%- endmacro %}

{% set greatest_function = "GREATEST" %}

{# SQLite and Trino take at most 127 values. #}
{% macro greatest(values) -%}
{% if values | length > 100 %}{{ greatest([greatest(values[:100]), greatest(values[100:])]) }}
{%- elif values | length > 1 %}{{ db.greatest_function }}({{ values | join(", ") }})
{%- else %}{{ values[0] }}
{%- endif %}
{%- endmacro %}

{% macro least(values) %}LEAST({{ values | join(", ") }}){% endmacro %}

{# A double that is not negative, rounded down to a 64-bit integer. #}
{% macro whole(x) %}CAST(FLOOR({{ x }}) AS BIGINT){% endmacro %}

{% macro modulo(x, divisor) %}({{ x }} % {{ divisor }}){% endmacro %}

{# A table's columns but one, where the engine can say that and has a quick `pick`. #}
{% set all_but = none %}

{# A long constant array, on an engine that scores large trees quicker by arrays than by CASE. #}
{% set array_of = none %}

{# Training. duckdb.sql says what each of the other fragments must do. #}

{% set most_columns = 100000 %}

{# The aggregates (name: expression) of `rows`, grouped in turn by base + code + offset for each (code, offset).
   That sum is returned as `packed`. `columns` are those that the aggregates read. #}
{% macro group_by_each(codes, aggregates, columns, rows) -%}
SELECT
    COALESCE({% for code, offset in codes %}CAST(k{{ code }} AS BIGINT) + {{ offset }}{{ ", " if not loop.last }}{% endfor %}) AS packed
    {%- for name, aggregate in aggregates.items() %}, {{ aggregate }} AS {{ name }}{% endfor +%}
FROM (
    SELECT {% for code, _ in codes %}base + {{ code }} AS k{{ code }}, {% endfor %}{{ (["base"] + columns) | join(", ") }}
    FROM ({{ rows }}) AS coded
) AS keyed
GROUP BY GROUPING SETS ({% for code, _ in codes %}(k{{ code }}){{ ", " if not loop.last }}{% endfor %})
{%- endmacro %}

{# Spark takes at most 64 columns in GROUPING SETS. #}
{% set features_per_scan = 50 %}

{# Of two whole numbers that are not negative, rounded down. #}
{% macro quotient(x, divisor) %}({{ x }} / {{ divisor }}){% endmacro %}

{# Any text-like column as text that keeps its collation. #}
{% macro collating_text(x) %}{{ db.text(x) }}{% endmacro %}

{# A column in a type that reaches Python exactly. #}
{% macro readable(x, column) -%}
{{ db.double(x) if column.kind == "float" else x if column.kind in ("integer", "boolean") else db.text(x) }}
{%- endmacro %}

{% macro position_in_list(x, column) -%}
{{ db.position_among(x, column.levels | map({"text": "string", "float": "double"}.get(column.kind, "trim"))) }}
{%- endmacro %}

{# The rows whose value x is none of the field's levels, as the predicate says. #}
{% macro count_new(x, field, is_new) %}COUNT(CASE WHEN {{ is_new }} THEN 1 END){% endmacro %}

{% macro clamped_byte(x, is_positive) -%}
CASE WHEN {{ is_positive }} THEN least({{ x }}, 127) WHEN NOT {{ is_positive }} THEN greatest({{ x }}, -128) END
{%- endmacro %}

{% macro code_type(largest) %}{{ "SMALLINT" if largest < 32768 else "INTEGER" }}{% endmacro %}
