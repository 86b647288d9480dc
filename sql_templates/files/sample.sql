{# Returns: one row per column, with the number of cells that each format reads among its commonest values. #}
{% import "files/formats.sql" as read %}
SELECT key{% for format in formats %}, SUM(CASE WHEN {{ read[format]("x") }} IS NULL THEN 0 ELSE n END){% endfor +%}
FROM (
    SELECT key, unnest(arg_max({x: x, n: n}, n + hash(x) / 2 ** 64, 1000), recursive := true)
    FROM {{ values }} WHERE key IN {{ keys }} AND NOT is_na GROUP BY key
)
GROUP BY key
