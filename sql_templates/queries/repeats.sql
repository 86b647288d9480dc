{# Returns: one row, with how many of a feature's values repeat an earlier one. #}
SELECT COUNT(x{{ feature }}) - COUNT(DISTINCT x{{ feature }}) FROM {{ table.name }} AS work
