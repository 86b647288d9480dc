{# Contingency tables of several coded features, for a whole level.

   Takes:   partitions (a range), scans, the width of all the features' codes in a row, and the target's aggregates
   Returns: the sums of each (partition, feature, code), as in cells.sql
#}
{% from "queries/cells.sql" import by_cell %}
{{ by_cell(table, partitions, scans, width, aggregates, table.target_sql.read, table.target_sql.keys | join, n_kinds) }}
