{# Returns: one row per function that this name finds, with its schema and its parameters' names and types. #}
SELECT
    nspname,
    proargnames,
    ARRAY(
        SELECT CAST(typname AS TEXT)
        FROM unnest(proargtypes) WITH ORDINALITY AS parameters (type, place) JOIN pg_type ON pg_type.oid = type
        ORDER BY place
    )
FROM pg_proc JOIN pg_namespace ON pg_namespace.oid = pronamespace
WHERE proname = {{ parts[-1] | string }}
    AND {{ "nspname = " ~ parts[-2] | string if parts | length > 1 else "pg_function_is_visible(pg_proc.oid)" }}
