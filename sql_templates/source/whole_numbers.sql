{# Takes:   columns of numbers, and a limit on the rows to look at, if any
   Returns: one row, with two values a column: its known values, and how many distinct whole numbers they are
#}
{% from "source/values.sql" import known, used_rows %}
SELECT
{% for column in columns %}
    {% set x = "x%d" % loop.index0 %}
    {% set fraction = "%s - floor(%s)" % (x, x) if column.kind == "float" else db.modulo(x, 10 ** column.scale) %}
    COUNT({{ x }}), COUNT(DISTINCT CASE WHEN {{ fraction }} = 0 THEN {{ x }} END){{ "," if not loop.last }}
{% endfor %}
FROM (
    SELECT {% for column in columns %}{{ known(column) }} AS x{{ loop.index0 }}{{ ", " if not loop.last }}{% endfor +%}
    {{ used_rows(rows) }}
    {{ "LIMIT %d" % limit if limit }}
) AS numbers
