{# Returns: one row, with the number of patterns, of those that have several targets, of those that would
            at least if the targets were drawn at random, and of distinct targets.
#}
{% from "training/cases.sql" import n_cases %}
WITH targets AS (
    SELECT COUNT(*) AS n_targets, {{ db.double("MAX(n)") }} / SUM(n) AS top_share
    FROM (SELECT {{ n_cases(table) }} AS n FROM {{ table.name }} AS work GROUP BY y) AS by_target
), patterns AS (
    SELECT {{ n_cases(table) }} AS n, MIN(y) < MAX(y) AS is_mixed
    FROM {{ table.name }} AS work
    GROUP BY {{ db.hash(duplicates.pattern) }}
)
SELECT
    COUNT(*),
    SUM(CASE WHEN is_mixed THEN 1 ELSE 0 END),
    SUM(1 - exp(greatest((n - 1) * ln(top_share), -50))),
    MAX(n_targets)
FROM patterns CROSS JOIN targets
