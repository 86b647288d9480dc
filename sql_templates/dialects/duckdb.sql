{# Asked by name, since a comparison may trust a Parquet file's statistics, which leave NaN out. #}
{% macro is_finite(x, column) %}isfinite({{ x }}){% endmacro %}

{% macro comparable(x, column) %}{{ exact_text(x) if column.collated else x }}{% endmacro %}

{% macro pick(position, values) %}[{{ values | join(", ") }}][{{ position }}]{% endmacro %}

{% macro all_but(column) %}* EXCLUDE ({{ column }}){% endmacro %}

{% macro array(values) %}[{{ values }}]{% endmacro %}

{# Text is parsed far quicker than a list of literals. #}
{% macro array_of(numbers, type) %}CAST('[{{ numbers | join(",") }}]' AS {{ type }}[]){% endmacro %}

{% macro shifted_right(x, bits) %}({{ x }} >> {{ bits }}){% endmacro %}

{% macro element(array, position) %}{{ array }}[{{ position }}]{% endmacro %}

{# Without the second argument, other kinds of space would go too. #}
{% macro trim(x) %}trim({{ db.text(x) }}, ' '){% endmacro %}

{% macro trim_end(x) %}rtrim({{ db.text(x) }}, ' '){% endmacro %}

{% set renames_duplicates = true %}

{# Training #}

{# Planning takes the square of a scan's features, and several scans of a small table share the cores. #}
{% set features_per_scan = 20 %}

{% macro quotient(x, divisor) %}({{ x }} // {{ divisor }}){% endmacro %}

{% macro exact_text(x) %}{{ x }} COLLATE "binary"{% endmacro %}

{# A known value in its stored form: see model/columns.py. #}
{% macro stored(x, column) -%}
{% if column.kind == "float" %}CAST({{ x }} AS DOUBLE)
{%- elif column.kind == "text" %}{{ exact_text("CAST(" ~ x ~ " AS VARCHAR)") }}
{%- elif column.kind == "decimal" %}{{ decimal_ticks(x, column.scale) }}
{%- elif column.kind == "date" %}({{ x }} - DATE '1970-01-01')
{%- elif column.scale == 6 %}epoch_us({{ x }})
{%- elif column.scale == 9 %}epoch_ns({{ x }})
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{# Multiplying can overflow the type. Doubles are exact up to 15 digits, and text always is. #}
{% macro decimal_ticks(x, scale) -%}
CASE WHEN abs(CAST({{ x }} AS DOUBLE)) < 1e{{ 14 - scale }}
    THEN CAST(CAST({{ x }} AS DOUBLE) * 1e{{ scale }} AS BIGINT)
    ELSE CAST(replace(CAST({{ x }} AS VARCHAR), '.', '') AS HUGEINT) END
{%- endmacro %}

{# How many whole steps x lies above the origin. The distance may need all 128 bits. #}
{% macro steps(x, origin, step) -%}
{% if origin >= 0 %}(CAST({{ x }} AS UHUGEINT) - UHUGEINT '{{ origin }}')
{%- else %}CASE WHEN {{ x }} < 0 THEN CAST({{ x }} - HUGEINT '{{ origin }}' AS UHUGEINT) ELSE CAST({{ x }} AS UHUGEINT) + UHUGEINT '{{ -origin }}' END
{%- endif %} // UHUGEINT '{{ step }}'
{%- endmacro %}

{# A stored value's position among a field's levels, from 0, or NULL.
   A short list is searched faster than an ENUM is hashed, but has no type for the widest integers. #}
{% macro position(x, field) -%}
{% set is_wide = field.column.kind == "integer" and field.labels and field.column.levels | max >= 2 ** 127 %}
{% if (field.labels | length > 64 or is_wide) and not field.is_own_code -%}
enum_code(TRY_CAST(CAST({{ x }} AS VARCHAR) AS ENUM({{ field.labels | map("string") | join(", ") }})))
{%- elif field.is_own_code -%}
{{ x }}
{%- else -%}
{{ db.position_in_list(x, field.column) }}
{%- endif %}
{%- endmacro %}

{# A position is found once for each distinct text of a block, and IN once for each row. #}
{% macro count_new(x, field, is_new) -%}
{{ "COUNT(%s) - COUNT(%s)" % (x, position(x, field)) if field.labels else "COUNT(CASE WHEN %s THEN 1 END)" % is_new }}
{%- endmacro %}

{# A whole number held to -128..127. The cast is quicker than least() and greatest(). #}
{% macro clamped_byte(x, is_positive) -%}
COALESCE(TRY_CAST({{ x }} AS TINYINT), CAST(CASE {{ is_positive }} WHEN TRUE THEN 127 WHEN FALSE THEN -128 END AS TINYINT))
{%- endmacro %}

{# The narrowest type for 0 to largest. #}
{% macro code_type(largest) -%}
{{ "UTINYINT" if largest < 256 else "USMALLINT" if largest < 65536 else "INTEGER" }}
{%- endmacro %}

{% macro hash(values) %}hash({{ values | join(", ") }}){% endmacro %}

{# It may be far too high, which costs an exact count, but never too low by a factor of three. #}
{% macro approximate_distinct(x) %}approx_count_distinct({{ x }}){% endmacro %}

{# The first 8 hexadecimal digits of a text's MD5, as a number. #}
{% macro md5_number(text) %}CAST('0x' || left(md5({{ text }}), 8) AS BIGINT){% endmacro %}

{# Where a value stands among some literals, from 0, or NULL. The value is computed once. #}
{% macro position_among(x, literals) %}list_position([{{ literals | join(", ") }}], {{ x }}) - 1{% endmacro %}

{# Installing #}

{% set most_parameters = 5000 %}

{% macro function(name, parameters, returns, body) -%}
CREATE OR REPLACE MACRO {{ name }}({{ parameters | map(attribute="name") | map("identifier") | join(", ") }}) AS
{{ body }}
{%- endmacro %}

{% macro drop_function(name) %}DROP MACRO IF EXISTS {{ name }}{% endmacro %}

{# A function from a table's name to its scored rows. `query` reads `named_table`. #}
{% set named_table = "query_table(sqltree_table)" %}
{% macro table_function(name, query) -%}
CREATE OR REPLACE MACRO {{ name }}(sqltree_table) AS TABLE
{{ query }}
{%- endmacro %}

{# NumPy has no infinite date. #}
{% macro readable(x, column) -%}
{% if column.kind in ("decimal", "text") %}{{ db.text(x) }}
{%- elif column.kind == "date" %}CASE WHEN isfinite({{ x }}) THEN {{ x }} END
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}
