{# Returns: the first row and the last few, in order, each with its id before its cells. #}
SELECT rowid, CAST(COLUMNS('^c[0-9]') AS VARCHAR)
FROM {{ table }}
WHERE rowid = (SELECT MIN(rowid) FROM {{ table }}) OR rowid > (SELECT MAX(rowid) - {{ n_last }} FROM {{ table }})
ORDER BY rowid
