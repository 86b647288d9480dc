{# Returns: one row, with the drawn rows; the sum over them of how many share their lot; estimates of the
            whole table's lots and of its weight; and the variance of the last.
#}
{% from "source/values.sql" import weight %}
SELECT SUM(n), SUM(n * n), SUM(1 / chance), SUM(w), SUM(w * w * (1 - chance))
FROM (
    SELECT {{ db.double("COUNT(*)") }} AS n, SUM({{ weight(rows) }}) AS w, MIN(sqltree_chance) AS chance
    FROM {{ rows.source }} AS source
    GROUP BY sqltree_lot
) AS lots
