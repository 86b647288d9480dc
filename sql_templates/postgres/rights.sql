{# Returns: the statements, in order, that give the view or function `new` the owner and the rights of `old`. #}
{% macro object(name) -%}
{% if kind == "VIEW" %}
SELECT oid, relowner AS owner, COALESCE(relacl, acldefault('r', relowner)) AS acl FROM pg_class WHERE oid = to_regclass({{ name | string }})
{% else %}
SELECT oid, proowner AS owner, COALESCE(proacl, acldefault('f', proowner)) AS acl FROM pg_proc WHERE oid = to_regproc({{ name | string }})
{% endif %}
{%- endmacro %}
{% set on = ("TABLE " if kind == "VIEW" else "FUNCTION ") ~ new %}
{% set role = "CASE grantee WHEN 0 THEN 'PUBLIC' ELSE CAST(CAST(grantee AS regrole) AS TEXT) END" %}
{% set option = "CASE WHEN is_grantable THEN 'WITH GRANT OPTION' END" %}
WITH old AS ({{ object(old) }}), new AS ({{ object(new) }})
SELECT statement FROM (
    SELECT 1 AS step, format('REVOKE ALL ON %s FROM %s', {{ on | string }}, {{ role }}) AS statement
    FROM new, aclexplode(acl)
    UNION
    SELECT 2, format('ALTER {{ kind }} %s OWNER TO %s', {{ new | string }}, CAST(owner AS regrole)) FROM old
    UNION
    SELECT 3, format('GRANT %s ON %s TO %s %s', privilege_type, {{ on | string }}, {{ role }}, {{ option }})
    FROM old, aclexplode(acl)
    UNION
    SELECT 3, format('GRANT %s (%I) ON %s TO %s %s', privilege_type, attname, {{ on | string }}, {{ role }}, {{ option }})
    FROM old JOIN pg_attribute ON attrelid = old.oid, aclexplode(attacl)
    WHERE attname IN (SELECT attname FROM new JOIN pg_attribute ON attrelid = new.oid)
) AS statements
ORDER BY step
