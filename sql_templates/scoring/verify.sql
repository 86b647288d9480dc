{# Each row's features beside what the exported SQL makes of them. Integers too wide for a double travel as text,
   and durations as ticks, since drivers differ on the days in a year. #}
SELECT
{% for column in columns %}
    {% set x = column.name | identifier %}
    {{ db.text(x) if column.name in wide else db.stored(x, column) if column.kind == "duration" else db.readable(x, column) }} AS f{{ loop.index0 }},
{% endfor %}
{% for output in outputs %}
    {{ output }} AS o{{ loop.index0 }}{{ "," if not loop.last }}
{% endfor %}
FROM {{ source }} AS source
