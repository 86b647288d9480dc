{# Takes:   as queries/histogram.sql, a nominal target, and the codes that it keeps apart, if not all
   Returns: one row per cell and category of the target: its position among those codes, and the weight.
            The other categories share the position after them, and NULL has the one after that.
#}
{% from "queries/cells.sql" import by_cell %}
{% from "training/sums.sql" import weight %}
{% set category -%}
{% if kept %}CASE c{{ target }}{% for code in kept %} WHEN {{ code }} THEN {{ loop.index0 }}{% endfor %} WHEN {{ table.n_codes(target) }} THEN {{ kept | length + 1 }} ELSE {{ kept | length }} END
{%- else %}c{{ target }}{% endif %}
{%- endset %}
{{ by_cell(table, partitions, scans, width, {"weight": weight(table)}, [], category, n_kinds) }}
