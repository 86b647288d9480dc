{# How the values of ordered fields are spread, for choosing their bins.

   Takes:   fields, each with an expression from sketch_cells.sql
   Returns: one row per (field's position, cell), with the weight and the least and greatest value
   NULLs:   left out
#}
{% from "source/values.sql" import used_rows, weight, working %}
{% for field, cell in fields %}
SELECT {{ loop.index0 }} AS field, {{ "SUM(w)" if rows.factors else "COUNT(*)" }} AS weight, MIN(x) AS low, MAX(x) AS high
FROM (SELECT {{ working(field) }} AS x, {{ weight(rows) }} AS w {{ used_rows(rows) }}) AS field_values
{{ "WHERE x IS NOT NULL" if field.keeps_missing }}
GROUP BY {{ cell }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
