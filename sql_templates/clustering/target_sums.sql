{# Takes:   as queries/histogram.sql, and the columns that the aggregates read
   Returns: one row per cell, with the aggregates
#}
{% from "queries/cells.sql" import by_cell %}
{{ by_cell(table, partitions, scans, width, aggregates, columns) }}
