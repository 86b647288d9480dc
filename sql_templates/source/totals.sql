{# Takes:   rows, whose mean_weight is as yet their greatest weight, so that no sum overflows
   Returns: one row, with the number of used rows and of their cases, the sum of the cases' weights and
            of their squares, and the least and the greatest weight
#}
{% from "source/values.sql" import case_weight, cases, used_rows, weight %}
SELECT
    COUNT(*),
    {{ "SUM(%s)" % cases(rows) if rows.count else "COUNT(*)" }},
{% if rows.weight %}
    SUM({{ weight(rows) }}), SUM({{ weight(rows) }} * {{ case_weight(rows) }}), MIN({{ case_weight(rows) }}), MAX({{ case_weight(rows) }})
{% else %}
    NULL, NULL, NULL, NULL
{% endif %}
{{ used_rows(rows) }}
