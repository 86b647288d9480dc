{# What a least-squares equation needs, for every leaf in one scan.

   Takes:   scalers, and leaves: a table of partition_id, node and a centre m<i> for each scaler and then the target
   Returns: one row per node: the weight, the least and greatest target, each variable's sum about its centre,
            then each of `pairs`' products
   NULLs:   count as the scaler's zero, which is the feature's mean
#}
{% from "training/sums.sql" import scaled, total, weight %}
SELECT
    node,
    {{ weight(table) }} AS weight, MIN(t) AS low, MAX(t) AS high
{%- for i in range(scalers | length + 1) %},
    {{ total(table, "d%d" % i) }} AS s{{ i }}
{%- endfor %}
{% for i, j in pairs %},
    {{ total(table, "d%d * d%d" % (i, j)) }} AS p{{ loop.index0 }}
{%- endfor +%}
FROM (
    SELECT
        node,
        t,
{% for scaler in scalers %}
        COALESCE({{ scaled(scaler) }}, 0) - m{{ loop.index0 }} AS d{{ loop.index0 }},
{% endfor %}
        t - m{{ scalers | length }} AS d{{ scalers | length }}{{ ", w" if table.weighted }}
    FROM {{ table.name }} AS work JOIN {{ leaves }} AS leaves USING (partition_id)
) AS centred
GROUP BY node
