{# Takes:   partition, scalers, and for each a window: the least and the greatest value to look at
   Returns: one row, with for each scaler the weight, sum and sum of squares, then the least and the
            greatest value inside its window
#}
{% from "training/sums.sql" import scaled, growing, known_weight, total %}
SELECT
{% for scaler in scalers %}
    {% set x, z = "x" ~ scaler.feature, scaled(scaler) %}
    {{ known_weight(table, x) }}, {{ total(table, z) }}, {{ total(table, z ~ " * " ~ z) }},
    MIN({{ x }}), MAX({{ x }}){{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT
{% for scaler in scalers %}
    {% set x = "x" ~ scaler.feature %}
        CASE WHEN {{ x }} BETWEEN {{ windows[scaler.feature] | map("double") | join(" AND ") }} THEN {{ x }} END AS {{ x }},
{% endfor %}
        {{ "w" if table.weighted else "1 AS w" }}
    FROM {{ table.name }} AS work
    WHERE partition_id = {{ partition }} AND {{ growing(table) }}
) AS inside
