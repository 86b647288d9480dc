read_parquet([{{ paths | map("string") | join(", ") }}], union_by_name = true)
