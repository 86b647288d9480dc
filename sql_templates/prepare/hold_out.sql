{# Mark the rows whose draw is below `end`. Equal rows, or rows with equal keys, go together. #}
{% from "prepare/draws.sql" import from_hash, from_key %}
{% set is_drawn = (from_key(seed) if table.schema.key else from_hash(db.hash(copies.hashed), 0, seed)) ~ " < " ~ end %}
{% if db.updates_in_place %}
UPDATE {{ table.name }} SET held_out = TRUE WHERE {{ is_drawn }}
{% else %}
SELECT {{ table.columns | reject("eq", "held_out") | join(", ") }}, {{ is_drawn }} AS held_out
FROM {{ table.name }} AS work
{% endif %}
