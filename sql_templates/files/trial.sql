{# Returns: one row, with seven values for each spelling: how many cells it can read, a value that it
            cannot and one that it can, whether any has a fraction or a time of day, the number
            of distinct values that it can read and that it cannot, and the latest year written with two digits.
#}
{% from "files/spellings.sql" import is_placeholder, read %}
SELECT
{% for spelling in spellings %}
    {% set v = "v%d" % loop.index0 %}
    COALESCE(SUM(n) FILTER ({{ v }} IS NOT NULL), 0),
    MIN(x) FILTER ({{ v }} IS NULL),
    arg_max(x, (regexp_matches(x, '[.,]'), x)) FILTER ({{ v }} IS NOT NULL),
    bool_or({{ "regexp_matches(%s, '[.eE]')" % v if spelling in ("point", "comma") else "regexp_matches(x, '[:時时시]|[ -][0-9][0-9][.][0-9][0-9][.][0-9][0-9]')" }}),
    COUNT({{ v }}),
    COUNT(*) - COUNT({{ v }}),
    {{ "MAX(year(%s)) FILTER (NOT regexp_matches(x, '(^|[^.0-9]|^[0-9.]+[.])[0-9]{4}'))" % v if spelling in ("dmy", "mdy", "named") else "NULL" }},
{% endfor %}
FROM (
    SELECT *{% for spelling in spellings %}, {{ read("x", spelling) }} AS v{{ loop.index0 }}{% endfor +%}
    FROM (SELECT c{{ column }} AS x, COUNT(*) AS n FROM {{ table }} GROUP BY x)
    WHERE NOT {{ is_placeholder("x") }}
)
