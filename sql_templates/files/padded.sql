{# Returns: one row for each column in which a cell was trimmed, with its place. #}
SELECT DISTINCT CAST(unnest(string_split(padded, ',')) AS INTEGER) FROM {{ table }} WHERE padded <> ''
