{# Returns: over all rows, the target's sums in each category or bin of one feature. NULL has its own. #}
{% from "training/sums.sql" import keys, sums %}
SELECT part, {{ sums(table) }}
FROM (
    SELECT
        {% block part %}c{{ feature }}{% endblock %} AS part,
        {{ table.target_sql.about(centre) }} AS y{{ ", w" if table.weighted }}
    FROM {{ table.name }} AS work
) AS parted
GROUP BY part{{ keys(table) }}
