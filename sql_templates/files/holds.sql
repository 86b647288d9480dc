{# Returns: one row, with whether each column fits its type. A cast would pass over PostgreSQL's BC. #}
SELECT
{% for name, type in types.items() %}
    COUNT(TRY_CAST({{ name | identifier }} AS {{ type }})) FILTER (NOT suffix({{ name | identifier }}::VARCHAR, ' BC')) = COUNT({{ name | identifier }}),
{% endfor %}
FROM {{ source }}
