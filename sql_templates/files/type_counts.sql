{# Returns: one row, with nine values for each column: how many cells are filled, are placeholders, and
            are plain numbers; whether any has a fraction, and one whose point cannot part thousands;
            a number with a leading zero; the greatest length; whether, by a sample, they could be
            spelled some other way; and a placeholder.
#}
{% from "files/spellings.sql" import is_placeholder, plain_double %}
SELECT
{% for i in columns %}
    {% set x, is_plain, is_missing = "c%d" % i, "is_plain%d" % i, "is_missing%d" % i %}
    COUNT({{ x }}),
    COALESCE(count_if({{ is_missing }}), 0),
    COALESCE(count_if({{ is_plain }}), 0),
    COALESCE(bool_or({{ is_plain }} AND (contains({{ x }}, '.') OR contains({{ x }}, 'e') OR contains({{ x }}, 'E') OR isinf(number{{ i }}))), FALSE),
    COALESCE(bool_or(CASE
        WHEN NOT {{ is_plain }} THEN FALSE
        WHEN {{ x }} LIKE '%.___' THEN NOT regexp_full_match({{ x }}, '[-+]?[1-9]\d{0,2}\.\d{3}')
        ELSE contains({{ x }}, '.') END), FALSE),
    MIN(CASE WHEN {{ is_plain }} AND {{ x }} >= '00' AND {{ x }} < '0:' THEN {{ x }} END),
    COALESCE(MAX(strlen({{ x }})), 0),
    COALESCE(bool_or(CASE WHEN rowid % 16 = 0 OR rowid < 2000 THEN regexp_matches({{ x }}, '\d|^(?i:true|false)$') END), FALSE) OR COUNT({{ x }}) * 10 < COUNT(*),
    MIN(CASE WHEN {{ is_missing }} THEN {{ x }} END),
{% endfor %}
FROM (
    SELECT
        rowid,
{% for i in columns %}
        c{{ i }},
        {# A cast that fails is slow, so only what starts like a number, or like "inf", is tried. #}
        CASE WHEN c{{ i }} < ':' OR ord(c{{ i }}) IN (73, 105) THEN TRY_CAST(c{{ i }} AS DOUBLE) END AS number{{ i }},
        COALESCE({{ plain_double("c%d" % i, "number%d" % i) }}, FALSE) AS is_plain{{ i }},
        CASE WHEN is_plain{{ i }} THEN FALSE ELSE {{ is_placeholder("c%d" % i) }} END AS is_missing{{ i }},
{% endfor %}
    FROM {{ table }}
)
