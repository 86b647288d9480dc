{# A file's cells under their own names, each column read in its spelling. Placeholders fit none, and become NULL.
   A column that only passes through has one of `exact_types`, or stays text. `originals` are cells as they were saved. #}
{% from "files/spellings.sql" import read %}
{% set types = {"float": "DOUBLE", "decimal": "DOUBLE", "integer": "BIGINT", "duration": "INTERVAL"} %}
SELECT
{% for i, name, reading in columns %}
    {% if reading.is_done %}
    c{{ i }}{{ "::" ~ exact_types["c%d" % i] if "c%d" % i in exact_types }} AS {{ name | identifier }},
    {% else %}
        {% set type = "HUGEINT" if reading.kind == "integer" and reading.digits > 18 else types.get(reading.kind, reading.kind | upper) %}
        {% set value = "TRY_CAST(%s AS %s)" % (read("c%d" % i, reading.spelling), type) %}
    {{ "nullif(%s, 'NaN')" % value if reading.has_placeholders and type == "DOUBLE" else value }} AS {{ name | identifier }},
    {% endif %}
{% endfor %}
{% for original in originals %}
    {{ original }} AS sqltree_{{ original }},
{% endfor %}
FROM {{ table }}
