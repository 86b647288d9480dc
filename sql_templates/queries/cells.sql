{# Sums by partition and by the code of each of several features in turn.

   Takes:   scans (see queries/scans.py), aggregates (name: expression), and the columns that they read
            kind: an expression below n_kinds that divides each cell further, such as the class; or none
   Returns: the key partition × width + offset + code, then any kind, then the aggregates

   Partition, kind and code are grouped as one small number, which an engine can use as an array's index.
#}
{% from "training/sums.sql" import coded, in_partitions %}
{% macro by_cell(table, partitions, scans, width, aggregates, columns, kind=none, n_kinds=1) -%}
{% set passed = (["w"] if table.weighted else []) + columns %}
{% for scan in scans %}
    {% set part = db.quotient("packed %% %d" % scan.n_keys, scan.size) %}
    {% set rows %}
        SELECT
            {% for feature in scan.features %}{{ coded(table, feature) }} AS code{{ feature }}, {% endfor +%}
            {% for column in passed %}{{ column }}, {% endfor +%}
            CAST((CAST(partition_id - {{ partitions.start }} AS {{ scan.wide_type }}) * {{ n_kinds }} + {{ kind or 0 }}) * {{ scan.size }} AS {{ scan.key_type }}) AS base
        FROM {{ table.name }} AS work
        WHERE {{ in_partitions(table, partitions) }}
    {% endset %}
SELECT
    ({{ db.quotient(part, n_kinds) }} + {{ partitions.start }}) * {{ width }} + {{ db.quotient("packed", scan.n_keys) }} + packed % {{ scan.size }} AS cell,
    {{ "CAST(%s %% %d AS INTEGER) AS kind, " % (part, n_kinds) if kind }}{{ aggregates | join(", ") }}
FROM (
    {{ db.group_by_each(scan.codes, aggregates, passed, rows) }}
) AS counted
{{ "UNION ALL" if not loop.last }}
{% endfor %}
{%- endmacro %}
