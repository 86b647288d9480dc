{# Returns: one row for a table and each under it, with its oid, schema and name, and whether it inherits
            without being a partition. Unlike pg_partition_tree, this takes no lock.
#}
WITH RECURSIVE family (member, is_below) AS (
    SELECT CAST(to_regclass({{ name | string }}) AS oid), FALSE
    UNION ALL
    SELECT inhrelid, TRUE FROM pg_inherits JOIN family ON inhparent = member
)
SELECT CAST(member AS BIGINT), nspname, relname, is_below AND NOT relispartition
FROM family JOIN pg_class ON pg_class.oid = member JOIN pg_namespace ON pg_namespace.oid = relnamespace
