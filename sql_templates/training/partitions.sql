{# Returns: the sums of each partition in a range. #}
{% from "training/sums.sql" import in_partitions, keys, sums %}
SELECT partition_id, {{ sums(table) }}
FROM {{ table.name }} AS work
WHERE {{ in_partitions(table, partitions) }}
GROUP BY partition_id{{ keys(table) }}
