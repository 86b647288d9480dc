{# Counts, means and variances of every ordered feature, for a whole level in one scan.

   Takes:   partitions (a range), scalers, and the features that have NULLs
   Returns: one row per (partition, class): its weight, then for each feature the sum and the sum of
            squares, then for each feature with NULLs the weight of its known rows
#}
{% from "training/sums.sql" import clipped, scaled, in_partitions, keys, known_weight, total, weight %}
SELECT
    partition_id,
    {{ table.target_sql.class_code }} AS class,
    {{ weight(table) }}
{%- for scaler in scalers %},
    {% set z = clipped(scaled(scaler), *scaler.clip_bounds | map("double")) if scaler.clip_bounds else scaled(scaler) %}
    {{ total(table, z) }}, {{ total(table, z ~ " * " ~ z) }}
{%- endfor %}
{% for feature in incomplete %},
    {{ known_weight(table, "x" ~ feature) }}
{%- endfor %}

FROM {{ table.name }} AS work
WHERE {{ in_partitions(table, partitions) }}
GROUP BY partition_id{{ keys(table) }}
