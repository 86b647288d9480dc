{# Takes:   as children.sql, with each child's mean m<i> in each of the scalers
   Returns: one row per child, with each scaler's sum of absolute deviations
#}
{% from "clustering/children.sql" import child_rows %}
{% from "training/sums.sql" import scaled, total %}
SELECT
    child
{%- for scaler in scalers %},
    {{ total(table, "abs(%s - m%d)" % (scaled(scaler), loop.index0)) }} AS deviation{{ loop.index0 }}
{%- endfor +%}
FROM {{ child_rows(table, ranks, children, features) }}
GROUP BY child
