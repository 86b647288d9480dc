{# Takes:   leaves (a table of partition_id, node, mean)
   Returns: the target's sums over each node's held-out rows
#}
{% from "training/sums.sql" import keys, sums %}
SELECT node, {{ sums(table, table.target_sql.held_out_terms) }}
FROM {{ table.name }} AS work JOIN {{ leaves }} AS leaves USING (partition_id)
WHERE held_out
GROUP BY node{{ keys(table) }}
