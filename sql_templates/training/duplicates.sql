{# Returns: one row, with the number of distinct rows and the cases of the commonest. #}
{% from "training/cases.sql" import n_cases %}
SELECT COUNT(*), MAX(n)
FROM (SELECT {{ n_cases(table) }} AS n FROM {{ table.name }} AS work GROUP BY {{ db.hash(duplicates.hashed) }}) AS distinct_rows
