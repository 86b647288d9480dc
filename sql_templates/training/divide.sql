{# Send rows several ways at once. Takes: portions (a table of partition_id, destination, portion). #}
{% from form import fan_out %}
{{ fan_out(table, {"partition_id": "portions.destination", "w": "work.w * portions.portion"}, (portions, "portions", "work.partition_id = portions.partition_id")) }}
