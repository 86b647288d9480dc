{# Send rows to their children by a category or a bin.

   Takes: splits (a table of partition_id, feature, first_entry) and entries (entry, destination), in which
          a code's entry is first_entry + code. Rows whose code has no entry stay.
#}
{% from form import change %}
{% from "training/sums.sql" import chosen %}
{{ change(table, {"partition_id": "entries.destination"}, [
    (splits, "splits", "work.partition_id = splits.partition_id"),
    (entries, "entries", "entries.entry = first_entry + " ~ chosen(features, table)),
]) }}
