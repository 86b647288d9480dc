{% macro double(x) %}CAST({{ x }} AS FLOAT64){% endmacro %}

{# The empty collation is the binary one. #}
{% macro comparable(x, column) %}{{ "COLLATE(%s, '')" % x if column.kind == "text" else x }}{% endmacro %}

{% macro modulo(x, divisor) %}MOD({{ x }}, {{ divisor }}){% endmacro %}

{# Without the second argument, other kinds of space would go too. #}
{% macro trim(x) %}TRIM({{ x }}, ' '){% endmacro %}

{% macro trim_end(x) %}RTRIM({{ x }}, ' '){% endmacro %}
