{# The planner takes an expression for as varied as its columns, and so would not let each worker aggregate first. #}
{% for column in columns %}
ALTER TABLE {{ table }} ALTER COLUMN {{ column | identifier }} SET (n_distinct = 1);
{% endfor %}
ANALYZE {{ table }}
