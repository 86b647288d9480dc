{# Takes: values, the SQL for each column by its name #}
SELECT
{% for name, value in values.items() %}
    {{ value }} AS {{ name | identifier }},
{% endfor %}
FROM {{ source }} AS source
