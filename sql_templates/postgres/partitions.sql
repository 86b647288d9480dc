{# Returns: the schema and the name of each partition of a table, at any depth. #}
SELECT nspname, relname
FROM pg_partition_tree({{ name | string }})
JOIN pg_class ON pg_class.oid = relid
JOIN pg_namespace ON pg_namespace.oid = relnamespace
