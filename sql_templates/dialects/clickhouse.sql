{# CAST would refuse NULL. #}
{% macro double(x) %}toFloat64({{ x }}){% endmacro %}

{% macro is_finite(x, column) %}isFinite({{ x }}){% endmacro %}

{# For enums and UUIDs, which refuse a literal that they cannot hold. #}
{% macro comparable(x, column) %}{{ "toString(%s)" % x if column.kind == "text" else x }}{% endmacro %}

{% macro pick(position, values) %}[{{ values | join(", ") }}][{{ position }}]{% endmacro %}

{% macro whole(x) %}toInt64({{ x }}){% endmacro %}

{% macro trim(x) %}trimBoth(toString({{ x }})){% endmacro %}

{% macro trim_end(x) %}trimRight(toString({{ x }})){% endmacro %}
