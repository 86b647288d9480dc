{# Returns: one row per column of a CSV that DuckDB takes for whole numbers by its first rows, and that is not. #}
SELECT guessed.column_name
FROM (DESCRIBE FROM read_csv({{ path | string }})) AS guessed
JOIN (DESCRIBE FROM read_csv({{ path | string }}, sample_size = -1)) AS whole USING (column_name)
WHERE guessed.column_type = 'BIGINT' AND whole.column_type = 'DOUBLE'
