{# A row's lot is a pseudo-random whole number below 2^31. The row is drawn if that is under its chance × 2^31. #}
{% from "source/values.sql" import cases, key_hash, known, weight, working %}
{% from "training/fold_hash.sql" import mixed %}

{% macro lot_of_values(columns, seed) -%}
({{ db.hash(columns | map(attribute="name") | map("identifier") | list + [seed]) }} & 2147483647)
{%- endmacro %}

{# With a seed that no fold has. #}
{% macro lot_of_key(key, seed) %}{{ mixed(key_hash(key), seed + 2 ** 33) }}{% endmacro %}

{# In proportion to the weight, and more for a rare class or an extreme value. It may be over 1. #}
{% macro chance(rows, target, chances) -%}
{% set usual = "%s * %s" % (chances.base | typed_double, weight(rows)) %}
{% if chances.by_class %}
    {% set class = db.position(known(target.column), target) %}
{{ db.greatest([usual, "%s * %s" % (db.pick(class ~ " + 1", chances.by_class | map("typed_double") | list), cases(rows))]) }}
{%- elif chances.spread %}
    {% set z = "abs(%s / %s - %s) / %s" % (working(target), target.unit | double, chances.spread[0] | double, chances.spread[1] | double) %}
{{ usual }} * power({{ db.greatest([z, 1]) }}, 2)
{%- else %}
{{ usual }}
{%- endif %}
{%- endmacro %}
