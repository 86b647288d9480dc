{# Returns: one row per (class, number of copies), with how many distinct rows have so many. A quantity is class 0. #}
{% from "training/cases.sql" import case_weight, n_cases %}
SELECT class, n, COUNT(*)
FROM (
    SELECT MIN({{ table.target_sql.class_code }}) AS class, {{ n_cases(table) }} AS n
    FROM {{ table.name }} AS work
    GROUP BY {{ db.hash(duplicates.hashed) }}{{ ", " ~ case_weight(table) if not table.schema.whole_weights }}
) AS distinct_rows
GROUP BY class, n
