{# Returns: one row for each partition in the table `wanted`, with the quantity's least and greatest value. #}
{% from "training/sums.sql" import growing %}
SELECT partition_id, MIN(t) AS low, MAX(t) AS high
FROM {{ table.name }} AS work JOIN {{ wanted }} AS wanted USING (partition_id)
WHERE {{ growing(table) }}
GROUP BY partition_id
