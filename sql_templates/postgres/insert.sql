INSERT INTO {{ name }} ({{ columns | map("identifier") | join(", ") }})
SELECT * FROM {{ source }}
