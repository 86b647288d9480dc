{# The cells of CSV files as trimmed text, without repeated headers and, unless they are kept, empty rows.

   Takes:   parts (each a path, a layout, and its columns' places), and a limit on the rows
            missing: by place, the texts that mean missing
            untrimmed, saved_too: the places that are not to be trimmed, and those to be given both ways
            numbers: by place, the kind of each column to be read as plain numbers instead
   Returns: a column c<i> for each place, NULL where a cell is empty, and r<i> for a cell as it was saved;
            padded, which lists the places that had spaces trimmed; and misread, which is true where
            a cell among `numbers` is neither such a number nor a placeholder
#}
{% from "files/spellings.sql" import is_placeholder, plain_double %}
SELECT
{% for place in range(n_columns) %}
    {{ "n%d" % place if place in numbers else "c%d" % place }} AS c{{ place }},
{% endfor %}
{% for place in saved_too %}
    r{{ place }},
{% endfor %}
    padded,
    FALSE
{%- for place in numbers %} OR CASE WHEN n{{ place }} IS NULL THEN c{{ place }} IS NOT NULL AND NOT {{ is_placeholder("c%d" % place) }} ELSE FALSE END
{%- endfor %} AS misread
FROM (
    SELECT
        *,
{% for place, kind in numbers.items() %}
    {% set x = "c%d" % place %}
    {% if kind == "integer" %}
        TRY_CAST({{ x }} AS BIGINT) AS tried{{ place }},
        CASE WHEN CAST(tried{{ place }} AS VARCHAR) = {{ x }} THEN tried{{ place }} END AS n{{ place }},
    {% else %}
        TRY_CAST({{ x }} AS DOUBLE) AS tried{{ place }},
        CASE WHEN {{ plain_double(x, "tried%d" % place) }} THEN tried{{ place }} END AS n{{ place }},
    {% endif %}
{% endfor %}
    FROM (
{% for path, layout, places in parts %}
        SELECT * FROM (
            SELECT
    {% for place in places %}
        {% set x = "s%d" % place %}
        {% set trimmed = "nullif(trim(%s, ' \t\u00a0'), '')" % x %}
        {# Few cells need trimming, and looking costs less. #}
        {% set cell = "CASE WHEN %s < '!' OR %s >= '\u00a0' OR suffix(%s, ' ') OR suffix(%s, '\u00a0') THEN %s ELSE %s END" % (x, x, x, x, trimmed, x) %}
                {{ "nullif(" * missing[place] | length }}{{ x if place in untrimmed else cell }}{% for text in missing[place] %}, {{ text | trim | string }}){% endfor %} AS c{{ place }},
                {{ "%s AS r%d," % (x, place) if place in saved_too }}
    {% endfor %}
                concat_ws(',', NULL
    {%- for place in places if place not in untrimmed %}, CASE WHEN prefix(s{{ place }}, ' ') OR suffix(s{{ place }}, ' ') THEN '{{ place }}' END{% endfor %}) AS padded
    {% set own = places[:layout.names | length] %}
            FROM (
                SELECT
                    *,
    {% for value in layout.partition.values() %}
                    CAST({{ "NULL" if value is none else value | string }} AS VARCHAR) AS s{{ places[own | length + loop.index0] }},
    {% endfor %}
                FROM read_csv(
                    {{ path | string }}, auto_detect = false, header = true, quote = '"', escape = '"',
                    delim = {{ layout.delimiter | string }}, hive_partitioning = false,
                    columns = {{ "{" }}{% for place in own %}'s{{ place }}': 'VARCHAR', {% endfor %}{{ "}" }}
                )
            )
        )
        WHERE {% if keeps_empty_rows %}TRUE{% else %}COALESCE({% for place in own %}c{{ place }}{{ ", " if not loop.last }}{% endfor %}) IS NOT NULL{% endif +%}
    {% if own | length > 1 %}
            AND NOT ({% for place in own[:5] %}c{{ place }} IS NOT DISTINCT FROM nullif({{ layout.names[loop.index0] | string }}, ''){{ " AND " if not loop.last }}{% endfor %})
    {% endif %}
        {{ "UNION ALL BY NAME" if not loop.last }}
{% endfor %}
    )
)
{% if limit %}
LIMIT {{ limit }}
{% endif %}
