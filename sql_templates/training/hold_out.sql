{# Mark the rows whose fold_hash is below `end`. Equal rows, or rows with equal keys, go together. #}
{% from form import mark %}
{{ mark(table, "held_out", fold_hash ~ " < " ~ end) }}
