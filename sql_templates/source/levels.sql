{# Returns: one row per (column's position, category), with the stored value as text, its weight and its cases.
   NULLs:   left out
#}
{% from "source/values.sql" import cases, known, used_rows, weight %}
{% for column in columns %}
SELECT {{ loop.index0 }}, {{ db.text("level") }}, SUM(w), SUM(n)
FROM (
    {# Adding zero makes one category of 0.0 and -0.0. #}
    SELECT {{ known(column) }}{{ " + 0e0" if column.kind == "float" }} AS level, {{ weight(rows) }} AS w, {{ cases(rows) }} AS n
    {{ used_rows(rows) }}
) AS column_values
WHERE level IS NOT NULL
GROUP BY level
{{ "UNION ALL" if not loop.last }}
{% endfor %}
{{ "LIMIT %d" % limit if limit }}
