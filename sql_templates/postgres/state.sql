{# Returns: whether the transaction has one snapshot, whether it may make temporary tables, and the schema, if
            any, in which it may make others.
#}
SELECT
    current_setting('transaction_isolation') IN ('repeatable read', 'serializable'),
    current_setting('transaction_read_only') = 'off' AND has_database_privilege(current_database(), 'TEMPORARY'),
    CASE WHEN has_schema_privilege(current_schema(), 'CREATE') THEN current_schema() END
