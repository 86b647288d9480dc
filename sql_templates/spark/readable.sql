{# Every column as text that DuckDB can read back. A plain cast would lose bytes, and the structure of nested values. #}
SELECT
{% for name, column in source.columns.items() %}
    {% set x, type = name | identifier, source.type_names[name] %}
    {{ "hex(%s)" % x if type == "binary" else "to_json(%s)" % x if "<" in type else db.text(db.readable(x, column) if column else x) }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source.sql }} AS source
