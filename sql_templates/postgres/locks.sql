{# Returns: the oid of each table that this session has read or written in its transaction. #}
SELECT CAST(relation AS BIGINT) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'relation'
