{# Returns: one row per distinct value of each column, with its count. #}
{% from "files/formats.sql" import is_na_word %}
SELECT key, x, COUNT(*) AS n, {{ is_na_word("x") }} AS is_na
FROM (UNPIVOT (SELECT {{ keys | join(", ") }} FROM {{ table }}) ON COLUMNS(*) INTO NAME key VALUE x)
GROUP BY key, x
