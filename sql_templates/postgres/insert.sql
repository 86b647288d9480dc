INSERT INTO {{ name }} ({{ columns | map("identifier") | join(", ") }})
{{ query }}
