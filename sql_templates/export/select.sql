{# A source's rows with their scores.

   Takes: source, keep (names, or none for all), the originals of some of those, and outputs (name: expression).
          With `routing`, the expressions look up the column sqltree_node, which that gives: the tree is then
          walked once.
#}
SELECT
{% if keep is none %}
    sqltree_scored.{{ db.all_but("sqltree_node") if routing else "*" }},
{% endif %}
{% for name in keep or [] %}
    {{ "%s AS " % (originals[name] | identifier) if name in originals }}{{ name | identifier }},
{% endfor %}
{% for name, expression in outputs.items() %}
    {{ expression }} AS {{ name | identifier }}{{ "," if not loop.last }}
{% endfor %}
{% if routing %}
FROM (
    SELECT *, {{ routing }} AS sqltree_node
    FROM {{ source }} AS sqltree_source
) AS sqltree_scored
{% else %}
FROM {{ source }} AS sqltree_scored
{% endif %}
{% if keep is none and db.renames_duplicates %}
-- This fails if the source has a column of an output's name, which would hide that output.
CROSS JOIN (SELECT {% for name in outputs %}1 AS {{ name | identifier }}{{ ", " if not loop.last }}{% endfor %}) AS sqltree_outputs
WHERE {{ outputs | map("identifier") | join(" IS NOT NULL AND ") }} IS NOT NULL
{% endif %}
