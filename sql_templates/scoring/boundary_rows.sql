{# Takes: picks, a table with a position p<i> for each column, and for each column its name and its values #}
(
    SELECT
{% for name, values in columns %}
        {{ db.pick("p%d" % loop.index0, values) }} AS {{ name | identifier }},
{% endfor %}
        1 AS sqltree_one
    FROM {{ picks }} AS picks
)
