{% macro is_finite(x, column) %}is_finite({{ x }}){% endmacro %}

{# For UUIDs, and CHAR, which ignores trailing spaces. #}
{% macro comparable(x, column) %}{{ db.text(x) if column.kind == "text" else x }}{% endmacro %}

{# Without the second argument, other kinds of space would go too. #}
{% macro trim(x) %}trim({{ db.text(x) }}, ' '){% endmacro %}

{% macro trim_end(x) %}rtrim({{ db.text(x) }}, ' '){% endmacro %}
