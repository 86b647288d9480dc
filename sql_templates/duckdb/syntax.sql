SELECT json_serialize_sql({{ query | string }})
