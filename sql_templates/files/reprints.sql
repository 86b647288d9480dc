{# Whether a column has cells, and the type would print each as it is. 2 may come back as 2.0, True as true, and
   an ISO timestamp without its T. LIMIT ends the scan at the first cell that would change. #}
SELECT EXISTS (FROM {{ table }} WHERE {{ name }} IS NOT NULL LIMIT 1) AND NOT EXISTS (
    FROM (SELECT {{ name }} AS x, TRY_CAST(x AS {{ type }})::VARCHAR AS printed FROM {{ table }})
    WHERE CASE WHEN printed IS NOT DISTINCT FROM x THEN FALSE
        ELSE printed IS NULL OR printed NOT IN (x || '.0', replace(x, 'T', ' ')) AND NOT (printed = lower(x) AND printed IN ('true', 'false')) END
    LIMIT 1
)
