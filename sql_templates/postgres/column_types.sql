{# Returns: one row per column of a table, in order, with its name and its type. #}
SELECT attname, format_type(atttypid, atttypmod)
FROM pg_attribute
WHERE attrelid = to_regclass({{ name | string }}) AND attnum > 0 AND NOT attisdropped
ORDER BY attnum
