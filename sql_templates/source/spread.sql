{# Returns: one row, with the mean and the mean square of how far a field lies above its least value, in its unit. #}
{% from "source/values.sql" import used_rows, weight, working %}
SELECT SUM(w * d) / SUM(w), SUM(w * d * d) / SUM(w)
FROM (
    SELECT {{ weight(rows) }} AS w, {{ working(field) }} / {{ field.unit | double }} - {{ (field.least / field.unit) | double }} AS d
    {{ used_rows(rows) }}
) AS distances
