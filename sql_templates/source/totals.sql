{# Takes:   rows, whose mean_weight is as yet their greatest weight, so that no sum overflows
   Returns: one row, with the number of all rows; and of the used ones their number, their cases, the sum of the
            cases' weights and of their squares, and the least and the greatest weight
#}
{% from "source/values.sql" import case_weight, cases, is_used %}
SELECT COUNT(*), COUNT(n), SUM(n), SUM(w * n), SUM(w * n * w), MIN(w), MAX(w)
FROM (
    SELECT
        CASE WHEN {{ is_used(rows) }} THEN {{ cases(rows) }} END AS n,
        {{ "CASE WHEN %s THEN %s END" % (is_used(rows), case_weight(rows)) if rows.weight else db.double("NULL") }} AS w
    FROM {{ rows.source }} AS source
) AS used
