{# Where a schema stands among those in which a bare name is looked for; NULL if it is not. #}
{% macro search_order(database, schema) -%}
CASE
    WHEN {{ database }} = 'temp' THEN 0
    WHEN in_search_path({{ database }}, {{ schema }}) THEN COALESCE(
        list_position(string_split(lower(current_setting('search_path')), ','), lower({{ database }} || '.' || {{ schema }})),
        list_position(string_split(lower(current_setting('search_path')), ','), lower({{ schema }})),
        1000)
END
{%- endmacro %}
