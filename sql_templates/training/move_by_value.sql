{# Send rows to their children by an ordered feature.

   Takes: ranges (a table of partition_id, feature, low, high, takes_missing, destination), one row for each
          child that does not keep its parent's partition.
#}
{% from form import change %}
{% from "training/sums.sql" import chosen %}
{% set is_in_range = "COALESCE(%s BETWEEN low AND high, takes_missing)" % chosen(features) if features else "TRUE" %}
{{ change(table, {"partition_id": "ranges.destination"}, [(ranges, "ranges", "work.partition_id = ranges.partition_id AND " ~ is_in_range)]) }}
