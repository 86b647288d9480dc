{# A copy of the rows for each tree, divided into those it grows on and those it is validated on.

   Takes:   duplicates; units (see fold_units.sql); n_held_out (see fold_hash.sql); and for each tree the range
            of hashes that it holds out
   Returns: the training table, with equal rows merged and tree t's rows in partition t

   A merged row has `units`, each of which is held out whole. They must be divided at random, or a table
   of few distinct rows would validate on its own training counts.
#}
{% from "training/cases.sql" import case_weight, n_cases %}
{% set listed = duplicates.columns | join(", ") %}
WITH distinct_rows AS (
    SELECT
        {{ listed }},
        {{ case_weight(table) }} AS case_weight,
        {{ db.hash(duplicates.hashed) }} AS row_hash,
        {{ n_cases(table) }} AS n
    FROM {{ table.name }} AS work
    GROUP BY {{ listed }}{{ ", " ~ case_weight(table) if not table.schema.whole_weights }}
), with_units AS (
    {{ units }}
), sized AS (
    SELECT *, floor(units / (size * size)) AS lots
    FROM (SELECT *, greatest(floor(sqrt(units / 8e0)), 1) AS size FROM with_units) AS rows_with_size
), assigned AS (
    SELECT *, {{ n_held_out }} AS held
    FROM sized CROSS JOIN (VALUES
{% for first, end in ranges %}
        ({{ loop.index0 }}, {{ first }}, {{ end }}){{ "," if not loop.last }}
{% endfor %}
    ) AS trees (partition_id, first_hash, end_hash)
)
SELECT
    {{ listed }},
    {{ db.double("CASE WHEN held_out THEN held ELSE units - held END") }} * (n / units) * case_weight AS w,
    {{ "case_weight," if table.has_case_weights }}
    partition_id,
    held_out
FROM assigned CROSS JOIN (VALUES (FALSE), (TRUE)) AS sides (held_out)
WHERE CASE WHEN held_out THEN held ELSE units - held END > 0
{# Groups come in no fixed order. Sorted, a small table's sums have the same last bits in every fit. #}
{{ "ORDER BY partition_id, held_out, row_hash, case_weight" if in_order }}
