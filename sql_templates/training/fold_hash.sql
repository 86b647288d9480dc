{# Pseudo-random numbers from 0 to 9,999 that depend on a row's values, and not on its position. #}
{% macro of_hash(row_hash, draw, seed) %}{{ db.hash([row_hash, seed * 64 + draw]) }} % 10000{% endmacro %}

{% macro of_values(columns, seed) %}{{ of_hash(db.hash(columns), 0, seed) }}{% endmacro %}

{# In plain arithmetic, so that all engines agree. No product passes 2^63. #}
{% macro mixed(number, seed) -%}
{% set a = "(((" ~ number ~ " + " ~ seed * 7919 ~ ") % 2147483647 * 48271 + 11) % 2147483647)" %}
({{ a }} * {{ a }} + 7) % 2147483647
{%- endmacro %}

{% macro of_key(seed) %}{{ mixed("key_hash", seed) }} % 10000{% endmacro %}

{% macro is_held(fold_hash) %}CASE WHEN {{ fold_hash }} BETWEEN first_hash AND end_hash - 1 THEN 1 ELSE 0 END{% endmacro %}

{# How many of a row's units a tree holds out: see assign_folds.sql. #}
{% macro held_by_key(seed) %}units * {{ is_held(of_key(seed)) }}{% endmacro %}

{# To spare a hash for each unit, at most 32 lots of equal size are placed at random, and the rest are shared
   out evenly. With lots × size² = units, the variance is the binomial's. #}
{% macro held_by_chance(seed) -%}
size * (0
{% for lot in range(32) %}
    + CASE WHEN lots > {{ lot }} THEN {{ is_held(of_hash("unit_hash", lot, seed)) }} ELSE 0 END
{% endfor %}
) + floor((units - lots * size) * end_hash / 1e4) - floor((units - lots * size) * first_hash / 1e4)
{%- endmacro %}
