{# Takes:   rows, and columns: for each, its field and a predicate for a new category
   Returns: one row, with for each column the number of rows, how many have a new category, and how many have no value
#}
{% from "source/values.sql" import known, used_rows %}
SELECT
{% for field, is_new in columns %}
    {% set x = known(field.column) %}
    COUNT(*), {{ db.count_new(x, field, is_new) }}, COUNT(*) - COUNT({{ x }}){{ "," if not loop.last }}
{% endfor %}
{{ used_rows(rows) }}
