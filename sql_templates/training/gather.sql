{# A copy of some partitions' rows in new partitions. Takes: sources (a table of partition_id, destination). #}
{% from "training/as_query.sql" import changed %}
{{ changed(table, {"partition_id": "sources.destination"}, [(sources, "sources", "work.partition_id = sources.partition_id")], "JOIN") }}
