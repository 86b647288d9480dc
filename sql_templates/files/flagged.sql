{# Returns: one row for each key that any row lists in `flag`. See files/cells.sql. #}
SELECT DISTINCT unnest(string_split({{ flag }}, ',')) FROM {{ table }} WHERE {{ flag }} <> ''
