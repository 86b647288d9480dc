{# Returns: one row per column, on how a format reads its values. A misfit is one that it cannot read. #}
{% import "files/formats.sql" as formats %}
SELECT
    key,
    SUM(n) FILTER (value IS NOT NULL) AS n_read,
    COUNT(value) AS n_distinct,
    COUNT(*) - COUNT(value) AS n_distinct_misfits,
    arg_max(x, (contains(x, '.') OR contains(x, ','), x)) FILTER (value IS NOT NULL) AS example,
    MIN(x) FILTER (value IS NULL) AS misfit,
    bool_or(year IS NULL AND regexp_matches(value::VARCHAR, '[.eE]')) AS has_fraction,
    bool_or(year IS NOT NULL AND (contains(x, ':') OR regexp_matches(x, '[時时시]|[ -]\d\d[.]\d\d[.]\d\d'))) AS has_time,
    MAX(year) FILTER (NOT contains(x, year::VARCHAR)) AS latest_short_year
FROM (
    SELECT *, {{ formats[format]("x") }} AS value, CASE typeof(value) WHEN 'TIMESTAMP' THEN year(TRY_CAST(value AS DATE)) END AS year
    FROM {{ values }} WHERE key IN {{ keys }} AND NOT is_na
)
GROUP BY key
