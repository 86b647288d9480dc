{# One row for each combination of the columns' values, with its cases. A collation merges none. #}
{% from "source/values.sql" import cases, known, used_rows %}
{% set names = columns | map(attribute="name") | map("identifier") | join(", ") %}
(SELECT {{ names }}, SUM({{ cases(rows) }}) AS sqltree_count
{{ used_rows(rows) }}
GROUP BY {{ names }}{% for column in columns if column.kind == "text" %}, {{ known(column) }}{% endfor %})
