{# Sums by slot and by the code of each of several features in turn.

   Takes:   scans (see queries/scans.py), aggregates (name: expression), and the columns that they read
            kind: an expression below n_kinds that parts each cell further, such as the class
   Returns: the key slot × width + offset + code, then any kind, then the aggregates

   Slot, kind and code are grouped as one small number, which an engine can use as an array's index.
#}
{% from "statistics/sums.sql" import coded, in_slots %}
{% macro by_cell(table, slots, scans, width, aggregates, columns, kind=none, n_kinds=1) -%}
{% set passed = (["w"] if table.weighted else []) + columns %}
{% for scan in scans %}
    {% set n_keys = slots | length * n_kinds * scan.size %}
    {% set wide, narrow = ("INTEGER", db.code_type(n_keys)) if n_keys < 2 ** 31 else ("BIGINT", "BIGINT") %}
    {% set part = db.quotient("packed %% %d" % n_keys, scan.size) %}
SELECT
    ({{ db.quotient(part, n_kinds) }} + {{ slots.start }}) * {{ width }} + {{ db.quotient("packed", n_keys) }} + packed % {{ scan.size }} AS cell,
    {{ "CAST(%s %% %d AS INTEGER) AS kind, " % (part, n_kinds) if kind }}{{ aggregates | join(", ") }}
FROM (
    SELECT
    {% if db.each_of %}
        packed,
    {% else %}
        COALESCE({% for feature, offset in scan.offsets %}CAST(k{{ feature }} AS BIGINT) + {{ offset * n_keys }}{{ ", " if not loop.last }}{% endfor %}) AS packed,
    {% endif %}
    {% for name, aggregate in aggregates.items() %}
        {{ aggregate }} AS {{ name }}{{ "," if not loop.last }}
    {% endfor %}
    FROM (
        SELECT {{ keys(scan, n_keys) }}{% for column in passed %}, {{ column }}{% endfor +%}
        FROM (
            SELECT
                {% for feature, _ in scan.offsets %}{{ coded(table, feature) }} AS code{{ feature }}, {% endfor +%}
                {% for column in passed %}{{ column }}, {% endfor +%}
                CAST((CAST(slot - {{ slots.start }} AS {{ wide }}) * {{ n_kinds }} + {{ kind or 0 }}) * {{ scan.size }} AS {{ narrow }}) AS base
            FROM {{ table.name }} AS work
            WHERE {{ in_slots(table, slots) }}
        ) AS coded
    ) AS keyed
    GROUP BY {% if db.each_of %}packed{% else %}GROUPING SETS ({% for feature, _ in scan.offsets %}(k{{ feature }}){{ ", " if not loop.last }}{% endfor %}){% endif +%}
) AS counted
{{ "UNION ALL" if not loop.last }}
{% endfor %}
{%- endmacro %}

{% macro keys(scan, n_keys) -%}
{% if db.each_of %}
    {% set values -%}
{% for feature, offset in scan.offsets %}CAST(base AS BIGINT) + code{{ feature }} + {{ offset * n_keys }}{{ ", " if not loop.last }}{% endfor %}
    {%- endset %}
{{ db.each_of(values) }} AS packed
{%- else %}
{% for feature, _ in scan.offsets %}base + code{{ feature }} AS k{{ feature }}{{ ", " if not loop.last }}{% endfor %}
{%- endif %}
{%- endmacro %}
