{# Returns: for each view that uses a view or function, a statement that defines it again by the same names. #}
SELECT DISTINCT format(
    'CREATE OR REPLACE VIEW %s%s AS %s',
    CAST(view.oid AS regclass), ' WITH (' || array_to_string(reloptions, ', ') || ')', pg_get_viewdef(view.oid)
)
FROM pg_depend
JOIN pg_rewrite ON classid = CAST('pg_rewrite' AS regclass) AND pg_rewrite.oid = objid
JOIN pg_class AS view ON view.oid = ev_class
WHERE relkind = 'v' AND view.oid <> refobjid
    AND refobjid = {{ "to_regclass" if kind == "VIEW" else "to_regproc" }}({{ name | string }})
