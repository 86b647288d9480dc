{# Give an empty table other columns. Takes: dropped (names), and added and retyped (name: type) #}
{% set comma = joiner(",") %}
ALTER TABLE {{ name }}
{% for column in dropped %}{{ comma() }} DROP COLUMN {{ column | identifier }}{% endfor %}
{% for column, type in retyped.items() %}{{ comma() }} ALTER COLUMN {{ column | identifier }} TYPE {{ type }} USING NULL{% endfor %}
{% for column, type in added.items() %}{{ comma() }} ADD COLUMN {{ column | identifier }} {{ type }}{% endfor %}
