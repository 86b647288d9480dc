{# What the queries over the training table share. #}
{% from "training/bins.sql" import binned %}

{% macro weight(table) %}{{ "SUM(w)" if table.weighted else "COUNT(*)" }}{% endmacro %}

{# The weight of the rows in which x is known. #}
{% macro known_weight(table, x) -%}
{{ "SUM(CASE WHEN " ~ x ~ " IS NOT NULL THEN w END)" if table.weighted else "COUNT(" ~ x ~ ")" }}
{%- endmacro %}

{% macro total(table, x) %}SUM({{ "w * " if table.weighted }}{{ x }}){% endmacro %}

{# A group's sums, in the columns that the target unpacks. The query must also group by `keys`. #}
{% macro sums(table, terms=table.target_sql.terms) -%}
{% for key in table.target_sql.keys %}{{ key }}, {% endfor %}{{ weight(table) }} AS weight
{%- for name, term in terms.items() %}, {{ total(table, term) }} AS {{ name }}{% endfor %}
{%- endmacro %}

{% macro keys(table) %}{% for key in table.target_sql.keys %}, {{ key }}{% endfor %}{% endmacro %}

{% macro growing(table) %}{{ "NOT held_out" if table.has_held_out else "TRUE" }}{% endmacro %}

{% macro in_partitions(table, partitions) -%}
partition_id BETWEEN {{ partitions.start }} AND {{ partitions.stop - 1 }} AND {{ growing(table) }}
{%- endmacro %}

{# A feature's category or bin. A table too wide to store its bins computes them. #}
{% macro coded(table, feature) -%}
{% if feature in table.bins and not table.stores_bins -%}
{{ binned("x%d" % feature, table.bins[feature], table.schema.features[feature].keeps_missing) }}
{%- else %}c{{ feature }}
{%- endif %}
{%- endmacro %}

{# The value, or with a table the code, of whichever of these features the joined row's `feature` names. #}
{% macro chosen(features, table=none) -%}
{% if features | length == 1 %}{{ coded(table, features[0]) if table else "x%d" % features[0] }}
{%- else %}CASE feature{% for i in features %} WHEN {{ i }} THEN {{ chosen([i], table) }}{% endfor %} END
{%- endif %}
{%- endmacro %}

{# A feature in its scaler's units. #}
{% macro scaled(scaler) -%}
(x{{ scaler.feature }}
{%- if scaler.factor != 1 %} * {{ scaler.factor | double }}{% endif %}
{%- if scaler.centre %} - {{ scaler.centre | double }}{% endif -%}
)
{%- endmacro %}

{# Not least() and greatest(), which would turn NULL into a bound. #}
{% macro clipped(z, low, high) -%}
(CASE WHEN {{ z }} < {{ low }} THEN {{ low }} WHEN {{ z }} > {{ high }} THEN {{ high }} ELSE {{ z }} END)
{%- endmacro %}
