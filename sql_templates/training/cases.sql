{# The cases that a row of the training table stands for, before any row is divided. #}

{% macro case_weight(table) -%}
{{ "case_weight" if table.has_case_weights else db.double(1) if table.schema.whole_weights else "w" }}
{%- endmacro %}

{# Their number in a group of rows. #}
{% macro n_cases(table) -%}
{{ "SUM(round(w / %s))" % case_weight(table) if table.schema.has_counts else "COUNT(*)" }}
{%- endmacro %}
