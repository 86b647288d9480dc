{# The training table before any split: the source's used rows, under names of our own.

   Takes:   table, whose `columns` say which of these to keep; and the expression partition
   Returns: one row per used row, with
            x<i>      ordered field i as a double, NULL if missing
            c<i>      field i's category or bin as a code; the code after the last means missing
            y, t      the target: see targets/
            w         the weight of all the row's cases
            case_weight  that of each one, where there are both weights and counts
            key_hash  a number that every engine computes alike from the key
            partition_id  which stands for the row's node
            held_out  whether the row is for validation only
#}
{% from "training/bins.sql" import binned %}
{% from "source/values.sql" import case_weight, cases, code, key_hash, used_rows, weight, working %}
{% set schema = table.schema %}
SELECT
{% for i, bins in table.bins.items() if table.stores_bins %}
    {{ binned("x%d" % i, bins, schema.fields[i].keeps_missing) }} AS c{{ i }},
{% endfor %}
    {{ table.value_columns | join(", ") }},
    partition_id,
    FALSE AS held_out
FROM (
    SELECT
{% for field in schema.fields %}
    {% if field.role == "nominal" %}
        {{ code(field) }} AS c{{ loop.index0 }},
    {% else %}
        {{ working(field) }} AS x{{ loop.index0 }},
    {% endif %}
{% endfor %}
        {{ db.double(cases(schema.rows) if schema.whole_weights else weight(schema.rows)) }} AS w,
{% if table.has_case_weights %}
        {{ case_weight(schema.rows) }} AS case_weight,
{% endif %}
{% if schema.key %}
        {{ key_hash(schema.key) }} AS key_hash,
{% endif %}
        {{ table.target_sql.encoded(schema, table.target) }}
        {{ partition }} AS partition_id
    {{ used_rows(schema.rows) }}
) AS encoded
