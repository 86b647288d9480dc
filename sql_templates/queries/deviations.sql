{# Deviations from each class's own mean, for Levene's test and where moments.sql is too coarse.

   Takes:   scalers, absolute, and centres: a table of cell, partition_id, y, and for each scaler a mean m<i>
            and, if it clips, the bounds low<i> and high<i> for this node
   Returns: one row per cell, with for each scaler the sum of the deviations and of their squares,
            then the sum of their absolute values, or else the least and the greatest value
#}
{% from "training/sums.sql" import clipped, growing, keys, scaled, total %}
SELECT
    cell
{%- for scaler in scalers %},
    {% set i = loop.index0 %}
    {% set z = clipped(scaled(scaler), "low" ~ i, "high" ~ i) if scaler.clip_bounds else scaled(scaler) %}
    {% set d = "(" ~ z ~ " - m" ~ i ~ ")" %}
    {{ total(table, d) }}, {{ total(table, d ~ " * " ~ d) }},
    {{ total(table, "abs" ~ d) if absolute else "MIN" ~ z ~ ", MAX" ~ z }}
{%- endfor %}

FROM {{ table.name }} AS work JOIN {{ centres }} AS centres USING (partition_id{{ keys(table) }})
WHERE {{ growing(table) }}
GROUP BY cell
