{# Takes:   columns: for each the column, and predicates for a new category and for a missing value
   Returns: one row, with for each column the number of rows, how many have a new category, how many
            have no value, and the first new category
#}
SELECT
{% for column, is_new, is_missing in columns %}
    COUNT(*),
    COUNT(CASE WHEN {{ is_new }} THEN 1 END),
    COUNT(CASE WHEN {{ is_missing }} THEN 1 END),
    MIN(CASE WHEN {{ is_new }} THEN {{ db.text(column.name | identifier) }} END){{ "," if not loop.last }}
{% endfor %}
FROM {{ source }} AS source
