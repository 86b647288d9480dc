{# A copy of the rows for each tree, divided into those it grows on and those it is validated on.

   Takes:   copies and dealing (see training/duplicates.py), and for each tree the range of draws that it holds out
   Returns: the working table, with equal rows merged and tree t's rows in slot t

   A merged row has `units`, each of which is held out whole. They must be divided at random, or a table
   of few distinct rows would validate on its own training counts. To spare a draw for each, at most 32
   lots of equal size are drawn and the rest are shared out evenly. With lots × size² = units, the
   variance is the binomial's.
#}
{% from "prepare/cases.sql" import case_weight, n_cases %}
{% from "prepare/draws.sql" import from_hash, from_key %}
{% set listed = copies.columns | join(", ") %}
{% macro is_held(draw) -%}
CASE WHEN {{ draw }} BETWEEN first_draw AND end_draw - 1 THEN 1 ELSE 0 END
{%- endmacro %}
{# Rows that differ only in weight draw apart, by a rank that the weights' scale cannot change. #}
{% set own_hash = "row_hash" if table.schema.whole_weights else db.hash(["row_hash", "ROW_NUMBER() OVER (PARTITION BY row_hash ORDER BY case_weight)"]) %}
WITH distinct_rows AS (
    SELECT
        {{ listed }},
        {{ case_weight(table) }} AS case_weight,
        {{ db.hash(copies.hashed) }} AS row_hash,
        {{ n_cases(table) }} AS n
    FROM {{ table.name }} AS work
    GROUP BY {{ listed }}{{ ", " ~ case_weight(table) if not table.schema.whole_weights }}
), with_units AS (
{% if dealing.whole_patterns %}
    {# A pattern that is a large part of the table would leave a hole in it. #}
    SELECT *, CASE WHEN is_large THEN {{ own_hash }} ELSE pattern_hash END AS draw_hash, CASE WHEN is_large THEN n ELSE 1 END AS units
    FROM (
        SELECT
            *,
            MIN(row_hash) OVER pattern AS pattern_hash,
            SUM(n) OVER pattern >= {{ table.schema.total_weight | double }}
                * CASE WHEN MIN(y) OVER pattern < MAX(y) OVER pattern THEN 0.05 ELSE 0.2 END AS is_large
        FROM distinct_rows
        WINDOW pattern AS (PARTITION BY {{ db.hash(copies.pattern) }})
    ) AS with_patterns
{% elif dealing.whole_rows %}
    SELECT *, row_hash AS draw_hash, 1 AS units FROM distinct_rows
{% else %}
    SELECT
        *,
        {{ own_hash }} AS draw_hash,
        n{% for code, multiple in dealing.multiples.items() %} / CASE WHEN {{ "y" if table.n_classes else 0 }} = {{ code }} THEN {{ multiple }} ELSE 1 END{% endfor %} AS units
    FROM distinct_rows
{% endif %}
), sized AS (
    SELECT *, floor(units / (size * size)) AS lots
    FROM (SELECT *, greatest(floor(sqrt(units / 8e0)), 1) AS size FROM with_units) AS rows_with_size
), dealt AS (
    SELECT
        *,
{% if table.schema.key %}
        units * {{ is_held(from_key(seed)) }} AS held
{% else %}
        size * (0
    {% for lot in range(32) %}
            + CASE WHEN lots > {{ lot }} THEN {{ is_held(from_hash("draw_hash", lot, seed)) }} ELSE 0 END
    {% endfor %}
        ) + floor((units - lots * size) * end_draw / 1e4) - floor((units - lots * size) * first_draw / 1e4) AS held
{% endif %}
    FROM sized CROSS JOIN (VALUES
{% for first, end in draws %}
        ({{ loop.index0 }}, {{ first }}, {{ end }}){{ "," if not loop.last }}
{% endfor %}
    ) AS trees (slot, first_draw, end_draw)
)
SELECT
    {{ listed }},
    {{ db.double("CASE WHEN held_out THEN held ELSE units - held END") }} * (n / units) * case_weight AS w,
    {{ "case_weight," if table.has_case_weights }}
    slot,
    held_out
FROM dealt CROSS JOIN (VALUES (FALSE), (TRUE)) AS sides (held_out)
WHERE CASE WHEN held_out THEN held ELSE units - held END > 0
{% if in_order %}
{# Groups come in no fixed order. Sorted, a small table's sums have the same last bits in every fit. #}
ORDER BY slot, held_out, row_hash, case_weight
{% endif %}
