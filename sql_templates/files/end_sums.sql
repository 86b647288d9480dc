{# Takes:   numbers (SQL for each), and the ids of the first row and the last few
   Returns: a row for all the rows between those, and then one for each of them. It has for each of `numbers`
            the count, the sum, the sum of squares and the greatest size.
#}
SELECT (COUNT(COLUMNS('^x')), COALESCE(SUM(COLUMNS('^x')), 0), COALESCE(SUM(COLUMNS('^x') * COLUMNS('^x')), 0), COALESCE(MAX(abs(COLUMNS('^x'))), 0))
FROM (
    SELECT CASE WHEN rowid = {{ row_ids[0] }} OR rowid >= {{ row_ids[1] }} THEN rowid END AS end_row,
{% for x in numbers %}
        nullif(TRY_CAST({{ x }} AS DOUBLE), 'NaN') AS x{{ loop.index }},
{% endfor %}
    FROM {{ table }}
    UNION ALL BY NAME SELECT NULL AS end_row
)
WHERE end_row IS NULL OR end_row IN {{ row_ids }}
GROUP BY end_row ORDER BY end_row NULLS FIRST
