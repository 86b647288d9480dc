{# Returns: one row, with how many rows repeat another's features and target, how many share just their
            features with another, how many such pairs there are, and the number of distinct targets.
#}
{% from "source/values.sql" import known, used_rows %}
WITH keyed AS (
    SELECT
        {{ db.hash(features | map(attribute="name") | map("identifier")) }} AS pattern,
        {{ known(target) }} AS y
    {{ used_rows(rows) }}
)
SELECT
    SUM(n - n_targets),
    SUM(CASE WHEN n > 1 THEN n ELSE 0 END),
    SUM({{ db.double("n") }} * (n - 1) / 2),
    (SELECT COUNT(DISTINCT y) FROM keyed)
FROM (SELECT COUNT(*) AS n, COUNT(DISTINCT y) AS n_targets FROM keyed GROUP BY pattern) AS patterns
