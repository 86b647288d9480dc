{# Returns: one row, which changes when a savepoint first writes, and so is given a transaction id. #}
SELECT COUNT(*) FROM pg_locks WHERE pid = pg_backend_pid() AND locktype = 'transactionid'
