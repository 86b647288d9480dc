{# Sums along one ordered feature, which may be a different one in each node.

   Takes:   grid: a table of block, partition_id, feature, origin, scale, and cut
   Returns: the least and greatest value, and the sums, of each (block, step, side of the cut).
            A step is 1/scale wide. The origin and the cut each end a cell exactly.
   NULLs:   in a row of their own
#}
{% from "queries/picked.sql" import picked %}
{% from "training/sums.sql" import keys, sums %}
SELECT block, step, is_above, MIN(v) AS v_least, MAX(v) AS v_greatest, {{ sums(table) }}
FROM (
    SELECT *, {% block cell %}{{ db.clamped_byte("ceil((v - origin) * scale)", "v > origin") }} AS step, v > cut AS is_above{% endblock +%}
    FROM (
        {{ picked(table, grid, groups, columns) }}
    ) AS picked
    {% block filter %}{% endblock +%}
) AS placed
GROUP BY block, step, is_above{{ keys(table) }}
