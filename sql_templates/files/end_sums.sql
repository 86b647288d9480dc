{# Takes:   readings (each a column's place and a spelling of numbers), and the ids of some rows
   Returns: one row, with for each reading a list of those rows' numbers, then of the other rows' numbers
            the count, how many are not zero, the sum, the sum of squares and the greatest size
#}
{% from "files/spellings.sql" import read %}
SELECT
{% for _ in readings %}
    {% set x = "x%d" % loop.index0 %}
    list({{ x }} ORDER BY rowid) FILTER (is_end),
    COUNT({{ x }}) FILTER (NOT is_end),
    COUNT(nullif({{ x }}, 0)) FILTER (NOT is_end),
    COALESCE(SUM({{ x }}) FILTER (NOT is_end), 0),
    COALESCE(SUM({{ x }} * {{ x }}) FILTER (NOT is_end), 0),
    COALESCE(MAX(abs({{ x }})) FILTER (NOT is_end), 0),
{% endfor %}
FROM (
    SELECT
        rowid,
        rowid IN ({{ row_ids | join(", ") }}) AS is_end,
{% for place, spelling in readings %}
        nullif(TRY_CAST({{ read("c%d" % place if spelling == "plain" else "CAST(c%d AS VARCHAR)" % place, spelling) }} AS DOUBLE), 'NaN') AS x{{ loop.index0 }},
{% endfor %}
    FROM {{ table }}
)
