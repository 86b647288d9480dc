{# Returns: one row, with the number of distinct values in whichever n rows come first. #}
{% from "source/values.sql" import known, used_rows %}
SELECT COUNT(DISTINCT x) FROM (SELECT {{ known(column) }} AS x {{ used_rows(rows) }} LIMIT {{ n }}) AS first_rows
