{# Takes:   candidates, each a column's name and a type, and the name of the test
   Returns: one row, with whether each candidate passes
#}
{# A cast would pass over PostgreSQL's mark for a year before Christ. #}
{% macro holds(x, type) -%}
COUNT(TRY_CAST({{ x }} AS {{ type }})) FILTER (NOT suffix(CAST({{ x }} AS VARCHAR), ' BC')) = COUNT({{ x }})
{%- endmacro %}

{# 2 may come back as 2.0, True as true, and an ISO timestamp without its T. #}
{% macro reprints(x, type) -%}
{% set spellings = {"DOUBLE": x ~ " || '.0'", "BOOLEAN": "lower(%s)" % x, "TIMESTAMP": "replace(%s, 'T', ' ')" % x} %}
bool_and(COALESCE(CAST(TRY_CAST({{ x }} AS {{ type }}) AS VARCHAR) IN ({{ x }}, {{ spellings.get(type, x) }}), FALSE)) FILTER ({{ x }} IS NOT NULL)
{%- endmacro %}

{% macro may_reprint(x, type) %}COALESCE({{ reprints(x, type) }}, TRUE){% endmacro %}

{% set tests = {"holds": holds, "reprints": reprints, "may_reprint": may_reprint} %}
SELECT
{% for name, type in candidates %}
    {{ tests[test](name | identifier, type) }},
{% endfor %}
FROM {{ source }}
