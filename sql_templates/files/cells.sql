{# Takes:   scans, one for each file; cells, the SQL for each column by its key; filters on the rows; the keys of
            the columns that are trimmed, and that stay texts; and numbers, the type by key of the others
   Returns: those columns, and two lists of keys: padded, of the row's cells that had spaces around them;
            and misread, of those that a cast would change or lose
#}
{% from "files/formats.sql" import is_na_word, is_plain, plain %}
SELECT
    {% for key in texts %}{{ key }}, {% endfor %}{% for key in numbers %}{{ key }}_number AS {{ key }}, {% endfor %}padded,
    concat_ws(',', NULL{% for key in numbers %},
        CASE WHEN {{ is_plain(key, key ~ "_number") }} THEN NULL WHEN NOT {{ is_na_word(key) }} THEN '{{ key }}' END
    {% endfor %}) AS misread
FROM (
    SELECT
{% for key, cell in cells.items() %}
        {{ cell }} AS {{ key }},
{% endfor %}
{% for key, type in numbers.items() %}
        TRY_CAST({{ plain(cells[key]) }} AS {{ type }}) AS {{ key }}_number,
{% endfor %}
        concat_ws(',', NULL{% for key in trimmed %}, CASE WHEN prefix({{ key }}, ' ') OR suffix({{ key }}, ' ') THEN '{{ key }}' END{% endfor %}) AS padded
    FROM ({{ scans | join("\nUNION ALL BY NAME\n") }})
)
WHERE TRUE{% for filter in filters %} AND {{ filter }}{% endfor +%}
{# Even LIMIT ALL would keep DuckDB to one thread. #}
{{ "LIMIT %d" % limit if limit }}
