{# The children of binary splits as two classes in one partition. Pairs of children fill the range `partitions`. #}
{% set side = "(partition_id - %d) %% 2" % partitions.start %}
SELECT
    {% for column in table.columns | reject("in", ["partition_id", "y"]) %}{{ column }}, {% endfor +%}
    partition_id - {{ side }} AS partition_id,
    CAST({{ side }} AS {{ db.code_type(1) }}) AS y
FROM {{ table.name }} AS work
WHERE partition_id BETWEEN {{ partitions.start }} AND {{ partitions.stop - 1 }}
