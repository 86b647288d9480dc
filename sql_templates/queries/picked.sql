{# The growing rows, each once for every row of `lookup` that names its partition, with that row's `columns`
   and as v the value of its feature. `groups` are the features that share a scan. #}
{% from "training/sums.sql" import chosen, growing %}
{% macro picked(table, lookup, groups, columns) -%}
{% for features in groups %}
SELECT {{ columns | join(", ") }}, y{{ ", w" if table.weighted }}, {{ chosen(features) }} AS v
FROM {{ table.name }} AS work JOIN {{ lookup }} AS lookup USING (partition_id)
WHERE {{ growing(table) }}{{ " AND scan = %d" % loop.index0 if groups | length > 1 }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
{%- endmacro %}
