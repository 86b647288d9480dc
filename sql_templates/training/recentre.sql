{# Measure a quantity from new centres. Takes: centres (a table of partition_id, centre). #}
{% from form import change %}
{{ change(table, {"y": "work.t - centres.centre"}, [(centres, "centres", "work.partition_id = centres.partition_id")]) }}
