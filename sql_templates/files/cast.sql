{# Takes: names, and the types that some of those columns are to have #}
SELECT
{% for name in names %}
    source.{{ name | identifier }}{{ "::" ~ types[name] if name in types }} AS {{ name | identifier }},
{% endfor %}
FROM {{ source }} AS source
