{# The target along one feature, over all rows.

   Takes:   feature, and for an ordered one the thresholds that part it
   Returns: the sums of each category, or of each interval between thresholds. NULL has its own.
#}
{% from "statistics/sums.sql" import by_class, sums %}
SELECT part, {{ sums(table) }}
FROM (
    SELECT
{% if thresholds is none %}
        c{{ feature }} AS part,
{% else %}
        CASE WHEN x{{ feature }} IS NULL THEN {{ thresholds | length + 1 }}
        {%- for threshold in thresholds %} WHEN x{{ feature }} <= {{ threshold | double }} THEN {{ loop.index0 }}{% endfor %} ELSE {{ thresholds | length }} END AS part,
{% endif %}
        {{ "y" if table.n_classes else "t - %s AS y" % (centre | double) }}{{ ", w" if table.weighted }}
    FROM {{ table.name }} AS work
) AS parted
GROUP BY part{{ by_class(table) }}
