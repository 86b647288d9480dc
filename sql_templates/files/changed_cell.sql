{# Returns: a cell, if any, that the type would print differently. 2 may come back as 2.0, True as true, and an
            ISO timestamp without its T. #}
SELECT x
FROM (SELECT {{ key }} AS x, TRY_CAST(x AS {{ type }}) AS value, value::VARCHAR AS printed FROM {{ table }})
WHERE printed IS DISTINCT FROM x AND printed IS DISTINCT FROM
    CASE typeof(value) WHEN 'DOUBLE' THEN x || '.0' WHEN 'BOOLEAN' THEN lower(x) WHEN 'TIMESTAMP' THEN replace(x, 'T', ' ') ELSE x END
LIMIT 1
