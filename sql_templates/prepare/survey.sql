{# How the values of ordered fields are spread, for choosing their bins.

   Takes:   surveys: for each, a field and fine bins. With by_ratio, a bin is parted further wherever
            the distance from the least value has grown by 1%, which resolves a long right tail at once.
   Returns: one row per (survey's position, part), with the weight and the least and greatest value
   NULLs:   left out
#}
{% from "prepare/bins.sql" import bin, binned, place %}
{% from "source/values.sql" import used_rows, weight, working %}
{% for field, bins in surveys %}
SELECT {{ loop.index0 }} AS survey, {{ "SUM(w)" if rows.factors else "COUNT(*)" }} AS weight, MIN(x) AS low, MAX(x) AS high
FROM (SELECT {{ working(field) }} AS x, {{ weight(rows) }} AS w {{ used_rows(rows) }}) AS field_values
WHERE {{ "x IS NOT NULL" if field.keeps_missing else "TRUE" }}
    {% if bins.count == 1 %}
GROUP BY x IS NULL
    {% elif by_ratio and bins.is_even %}
GROUP BY CAST({{ bin("x", bins.pieces) }} + floor(100 * ln({{ place("x", bins.pieces[0]) }} * 1e6 + 1)) AS {{ db.code_type(bins.count + 3000) }})
    {% else %}
GROUP BY {{ binned("x", bins, false) }}
    {% endif %}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
