{# DuckDB writes every file.

   Takes: columns (name: its heading), types to cast some to, and texts, in which a formula gets an apostrophe
#}
COPY (
    SELECT
{% for name, heading in columns.items() %}
    {% if name in texts %}
        {% set x = "source.%s::VARCHAR" % (name | identifier) %}
        CASE WHEN {{ x }} >= 'A' OR {{ x }} BETWEEN '0' AND ':' OR NOT regexp_matches({{ x }}, {{ formula | string }}, 's') THEN {{ x }}
            WHEN TRY_CAST({{ x }} AS DOUBLE) IS NULL THEN '''' || {{ x }} ELSE {{ x }} END
    {%- else %}
        source.{{ name | identifier }}{{ "::" ~ types[name] if name in types }}
    {%- endif %} AS {{ heading | identifier }}{{ "," if not loop.last }}
{% endfor %}
    FROM {{ source }} AS source
) TO {{ path | string }} (FORMAT {{ format }}, USE_TMP_FILE FALSE)
