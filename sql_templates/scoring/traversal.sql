{# A source's rows, each with the place of its leaf as sqltree_place: see builder/traversal.py.

   Takes: the ordered columns and the nominal fields that are tested, the tree's top as nested tests, and for
          each further step its thresholds and its next states

   A negative state is a leaf's place. In any other, the low 13 bits are the slot of the value to test, and the
   rest say where the node's next states start.
#}
{% from "source/values.sql" import known %}
{% macro cut(test) %}sqltree_v{{ test.slot }} {{ "<=" if test.passes[0] else ">" }} {{ test.threshold | double }}{% endmacro %}
{% macro grouping(test) %}{{ db.element(db.array_of(test.passes, "BOOLEAN"), "sqltree_v%d + 1" % test.slot) }}{% endmacro %}
{% macro state(test) -%}
{% if test is number %}{{ test }}
{%- else %}CASE WHEN {{ cut(test) if test.slot < ordered | length else grouping(test) }} THEN {{ state(test.passed) }} ELSE {{ state(test.failed) }} END
{%- endif %}
{%- endmacro %}
{% set values %}{% for _ in ordered + nominal %}sqltree_v{{ loop.index0 }}{{ ", " if not loop.last }}{% endfor %}{% endset %}
(WITH sqltree_read AS (
    SELECT *
{%- for column in ordered %},
        {{ db.double(known(column)) }} AS sqltree_v{{ loop.index0 }}
{%- endfor %}
{% for field in nominal %},
    {% set x, n_levels = known(field.column), field.column.levels | length %}
        COALESCE({{ db.position(x, field) }}, {{ n_levels }} + CAST({{ x }} IS NULL AS INTEGER)) AS sqltree_v{{ ordered | length + loop.index0 }}
{%- endfor +%}
    FROM {{ source }} AS source
), sqltree_step0 AS (
    SELECT *, {{ db.array(values) }} AS sqltree_values, {{ state(top) }} AS sqltree_state0 FROM sqltree_read
{% for thresholds, states in steps %}
    {% set s = "sqltree_state%d" % loop.index0 %}
    {% set x = db.element("sqltree_values", "(%s & 8191) + 1" % s) %}
    {% set entry = db.shifted_right(s, 13) ~ " + 1" %}
    {% set branch %}CASE WHEN ({{ s }} & 8191) < {{ ordered | length }}
        THEN COALESCE(CAST({{ x }} > {{ db.element(db.array_of(thresholds, "DOUBLE"), entry) }} AS INTEGER), 2)
        ELSE CAST({{ x }} AS INTEGER) END{% endset %}
), sqltree_step{{ loop.index }} AS (
    SELECT *, CASE WHEN {{ s }} < 0 THEN {{ s }} ELSE {{ db.element(db.array_of(states, "BIGINT"), entry ~ " + " ~ branch) }} END AS sqltree_state{{ loop.index }}
    FROM sqltree_step{{ loop.index0 }}
{% endfor %}
)
SELECT *, -sqltree_state{{ steps | length }} AS sqltree_place FROM sqltree_step{{ steps | length }})
