{# For thresholds on several features, the greatest value in the whole table that is not above each.

   Takes:   features, and marks: a table of mark, feature, code, threshold, with a row for each bin to look in
   Returns: one row per mark, with that value
#}
{% from "training/sums.sql" import coded %}
{% for feature in features %}
SELECT mark, MAX(x{{ feature }}) AS observed
FROM {{ table.name }} AS work
JOIN {{ marks }} AS marks ON feature = {{ feature }} AND code = {{ coded(table, feature) }} AND x{{ feature }} <= threshold
GROUP BY mark
{{ "UNION ALL" if not loop.last }}
{% endfor %}
