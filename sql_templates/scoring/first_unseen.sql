{% from "source/values.sql" import used_rows %}
SELECT MIN({{ db.text(column.name | identifier) }}) {{ used_rows(rows) }} AND {{ is_new }}
