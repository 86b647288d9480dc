{% macro text(x) %}CAST({{ x }} AS STRING){% endmacro %}

{% macro comparable(x, column) %}{{ x }}{{ " COLLATE UTF8_BINARY" if column.collated }}{% endmacro %}

{% macro pick(position, values) %}element_at(array({{ values | join(", ") }}), CAST({{ position }} AS INTEGER)){% endmacro %}

{% macro all_but(column) %}* EXCEPT ({{ column }}){% endmacro %}

{% macro array(values) %}array({{ values }}){% endmacro %}

{% macro array_of(numbers, type) %}CAST(split('{{ numbers | join(",") }}', ',') AS ARRAY<{{ type }}>){% endmacro %}

{% macro shifted_right(x, bits) %}shiftright({{ x }}, {{ bits }}){% endmacro %}

{% macro element(array, position) %}element_at({{ array }}, CAST({{ position }} AS INTEGER)){% endmacro %}

{# Training #}

{% set most_parameters = -1 %}
{% set named_table = none %}

{# Quicker here than GROUPING SETS. #}
{% macro group_by_each(codes, aggregates, columns, rows) -%}
SELECT packed{% for name, aggregate in aggregates.items() %}, {{ aggregate }} AS {{ name }}{% endfor +%}
FROM (
    SELECT
        explode(array({% for code, offset in codes %}CAST(base AS BIGINT) + {{ code }} + {{ offset }}{{ ", " if not loop.last }}{% endfor %})) AS packed
        {%- for column in columns %}, {{ column }}{% endfor +%}
    FROM ({{ rows }}) AS coded
) AS keyed
GROUP BY packed
{%- endmacro %}

{% macro quotient(x, divisor) %}({{ x }} DIV {{ divisor }}){% endmacro %}

{% macro stored(x, column) -%}
{% if column.kind == "float" %}{{ db.double(x) }}
{%- elif column.kind == "text" %}{{ x }} COLLATE UTF8_BINARY
{%- elif column.kind == "decimal" %}{{ decimal_ticks(x, 10 ** column.scale) }}
{%- elif column.kind == "date" %}unix_date({{ x }})
{%- elif column.kind == "timestamptz" %}unix_micros({{ x }})
{%- elif column.kind == "timestamp" %}timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', {{ x }})
{%- elif column.kind == "duration" %}timestampdiff(MICROSECOND, TIMESTAMP_NTZ '1970-01-01 00:00:00', TIMESTAMP_NTZ '1970-01-01 00:00:00' + {{ x }})
{%- else %}{{ x }}
{%- endif %}
{%- endmacro %}

{# In two parts, since a product of wide decimals would be rounded. #}
{% macro decimal_ticks(x, ticks) -%}
(CAST({{ x }} - {{ x }} % 1 AS DECIMAL(38, 0)) * {{ ticks }} + CAST({{ x }} % 1 * {{ ticks }} AS DECIMAL(38, 0)))
{%- endmacro %}

{% macro steps(x, origin, step) %}((CAST({{ x }} AS DECIMAL(38, 0)) - ({{ origin }})) DIV {{ step }}){% endmacro %}

{% macro position(x, field) %}{{ x if field.is_own_code else db.position_in_list(x, field.column) }}{% endmacro %}

{% macro position_among(x, literals) %}nullif(array_position(array({{ literals | join(", ") }}), {{ x }}), 0) - 1{% endmacro %}

{% macro collating_text(x) %}{{ x }}{% endmacro %}

{% macro readable(x, column) -%}
{% if column.kind == "timestamptz" %}date_format({{ x }}, 'yyyy-MM-dd HH:mm:ss.SSSSSSXXX')
{%- else %}{{ db.double(x) if column.kind == "float" else x if column.kind in ("integer", "boolean") else text(x) }}
{%- endif %}
{%- endmacro %}

{# xxhash64 passes over NULL, so that it would not tell (1, NULL) from (NULL, 1): harmless for drawing lots. #}
{% macro hash(values) %}(xxhash64({{ values | join(", ") }}) & 9223372036854775807){% endmacro %}

{% macro approximate_distinct(x) %}approx_count_distinct({{ x }}, 0.2){% endmacro %}

{% macro md5_number(text) %}CAST(conv(left(md5({{ text }}), 8), 16, 10) AS BIGINT){% endmacro %}
