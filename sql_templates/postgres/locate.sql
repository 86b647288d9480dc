{# Returns: the schema and the name of the table or view that this name finds, if it finds one. #}
SELECT nspname, relname
FROM pg_class JOIN pg_namespace ON pg_namespace.oid = relnamespace
WHERE pg_class.oid = to_regclass({{ name | string }})
