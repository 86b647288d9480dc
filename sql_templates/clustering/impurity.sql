{# Takes:   as children.sql, and a nominal target
   Returns: one row per child in which the target is known, with its weight times its Gini impurity
#}
{% from "clustering/children.sql" import child_rows %}
{% from "training/sums.sql" import weight %}
SELECT child, SUM(weight) - SUM(weight * weight) / SUM(weight) AS impurity
FROM (
    SELECT child, {{ db.double(weight(table)) }} AS weight
    FROM {{ child_rows(table, ranks, children, features) }}
        AND c{{ target }} < {{ table.n_codes(target) }}
    GROUP BY child, c{{ target }}
) AS counts
GROUP BY child
