{# Another engine's rows as text, from the CSV that it wrote, in which only NULL is an unquoted nothing. #}
read_csv(
    {{ path | string }}, auto_detect = false, header = false, delim = ',', quote = '"', escape = '"', new_line = '\n',
    allow_quoted_nulls = false, max_line_size = 16000000,
    columns = {{ "{" }}{% for name in names %}{{ name | string }}: 'VARCHAR', {% endfor %}{{ "}" }}
)
