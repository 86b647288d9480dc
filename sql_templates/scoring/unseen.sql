{# Takes:   features: for each its column, and predicates for a new category and for a missing value
   Returns: one row, with the number of rows, then for each feature how many have a new category, how many
            have no value, and the first new category
#}
SELECT
    COUNT(*)
{%- for column, is_new, is_missing in features %},
    COUNT(CASE WHEN {{ is_new }} THEN 1 END),
    COUNT(CASE WHEN {{ is_missing }} THEN 1 END),
    MIN(CASE WHEN {{ is_new }} THEN {{ db.text(column.name | identifier) }} END)
{%- endfor +%}
FROM {{ source }} AS source
