{# Takes:   rows, the columns to keep, and what source/sample.sql needs
   Returns: the drawn rows, with the lot of each, its chance, and the weight of each of its cases in the sample
#}
{% from "source/sample.sql" import chance %}
{% from "source/values.sql" import case_weight, used_rows %}
{% set names = columns | map(attribute="name") | map("identifier") | join(", ") %}
SELECT {{ names }}, sqltree_lot, sqltree_chance, sqltree_weight / sqltree_chance AS sqltree_weight
FROM (
    SELECT
        {{ names }},
        {{ lot }} AS sqltree_lot,
        {{ db.double(db.least([db.greatest([chance(rows, target, chances), chances.least | typed_double]), 1])) }} AS sqltree_chance,
        {{ case_weight(rows) if rows.weight else 1 }} AS sqltree_weight
    {{ used_rows(rows) }}
) AS lots
WHERE sqltree_lot < sqltree_chance * 2147483648e0
