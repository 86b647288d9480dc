{# The rows of candidate children, each row once for each child that has it.

   Takes: ranks (a table of entry, place), which ranks a feature's codes from some first entry on, and
          children (partition_id, feature, first_entry, first_place, last_place, child, and any more)
   The outer join keeps the planner from pairing every child with every place first.
#}
{% from "training/sums.sql" import chosen %}
{% macro child_rows(table, ranks, children, features) -%}
{{ table.name }} AS work
JOIN {{ children }} AS children USING (partition_id)
LEFT JOIN {{ ranks }} AS ranks ON entry = first_entry + {{ chosen(features, table) }}
WHERE COALESCE(place, -1) BETWEEN first_place AND last_place
{%- endmacro %}
