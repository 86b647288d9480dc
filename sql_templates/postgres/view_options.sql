{# Returns: one row, with the view's WITH clause, which CREATE OR REPLACE would otherwise clear. #}
SELECT COALESCE(' WITH (' || array_to_string(reloptions, ', ') || ')', '') FROM pg_class WHERE oid = to_regclass({{ name | string }})
