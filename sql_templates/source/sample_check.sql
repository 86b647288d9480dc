{# Returns: one row, with the drawn rows; the sum over them of how many share their lot; the whole table's weight
            as the sample estimates it; and the variance of that estimate.
#}
{% from "source/values.sql" import weight %}
SELECT SUM(n), SUM(n * n), SUM(w), SUM(w * w * (1 - chance))
FROM (
    SELECT {{ db.double("COUNT(*)") }} AS n, SUM({{ weight(rows) }}) AS w, MIN(sqltree_chance) AS chance
    FROM {{ rows.source }} AS source
    GROUP BY sqltree_lot
) AS lots
