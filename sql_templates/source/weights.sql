{# Returns: one row, with the source's rows, those with a usable value in the column, the least and the
            greatest value, and whether all are whole. #}
{% from "source/values.sql" import known %}
SELECT COUNT(*), COUNT(w), MIN(w), MAX(w), bool_and(w = floor(w))
FROM (SELECT {{ known(column) }} AS w FROM {{ source }} AS source) AS weights
