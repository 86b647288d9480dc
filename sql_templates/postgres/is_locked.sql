{# Returns: one row, with whether this session has locked the table or one of its partitions. #}
SELECT COUNT(*) > 0
FROM pg_locks
WHERE pid = pg_backend_pid()
    AND relation IN (SELECT to_regclass({{ name | string }}) UNION SELECT relid FROM pg_partition_tree({{ name | string }}))
