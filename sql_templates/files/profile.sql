{# Returns: one row per column that has cells. A plain number is one as programs write them. #}
{% from "files/formats.sql" import is_plain, plain %}
SELECT
    key,
    COALESCE(SUM(n) FILTER (NOT is_na), 0) AS n_values,
    bool_and(is_number) FILTER (NOT is_na) AS is_plain,
    bool_or(is_number AND (contains(x, '.') OR contains(x, 'e') OR contains(x, 'E') OR isinf(number))) AS has_fraction,
    bool_or(is_number AND contains(x, '.') AND NOT (x LIKE '%.___' AND regexp_full_match(x, '[-+]?[1-9]\d{0,2}\.\d{3}'))) AS has_decimal_point,
    MIN(x) FILTER (x >= '00' AND x < '0:') AS leading_zero,
    MAX(strlen(x)) AS longest,
    MIN(x) FILTER (is_na) AS na_word,
    bool_or(is_number OR regexp_matches(x, '\d|^(?i:true|false)$')) AS may_have_format
FROM (SELECT *, TRY_CAST({{ plain("x") }} AS DOUBLE) AS number, COALESCE({{ is_plain("x", "number") }}, FALSE) AS is_number FROM {{ values }})
GROUP BY key
