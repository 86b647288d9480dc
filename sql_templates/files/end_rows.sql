{# Returns: the first row and the last few, in order, each with its id before its cells. #}
SELECT rowid{% for key in keys %}, COALESCE({{ key }}::VARCHAR, ''){% endfor +%}
FROM {{ table }}
WHERE rowid = (SELECT MIN(rowid) FROM {{ table }}) OR rowid > (SELECT MAX(rowid) - {{ n_last }} FROM {{ table }})
ORDER BY rowid
