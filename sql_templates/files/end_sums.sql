{# Takes:   readings (each a column's place and a spelling of numbers), and the ids of the first and last rows
   Returns: a row for each of those, and one with no id for all the rows between. Each has for every reading
            the count of its numbers, the sum, the sum of squares and the greatest size.
#}
{% from "files/spellings.sql" import read %}
SELECT
    end_row,
{% for _ in readings %}
    {% set x = "x%d" % loop.index0 %}
    COUNT({{ x }}), SUM({{ x }}), SUM({{ x }} * {{ x }}), MAX(abs({{ x }})),
{% endfor %}
FROM (
    SELECT
        CASE WHEN rowid = {{ row_ids[0] }} OR rowid >= {{ row_ids[1] }} THEN rowid END AS end_row,
{% for place, spelling in readings %}
        nullif(TRY_CAST({{ read("c%d" % place if spelling == "plain" else "CAST(c%d AS VARCHAR)" % place, spelling) }} AS DOUBLE), 'NaN') AS x{{ loop.index0 }},
{% endfor %}
    FROM {{ table }}
)
GROUP BY end_row
