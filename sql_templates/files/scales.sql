{# Returns: one row, with the most characters that follow a point in each column of text. #}
SELECT {% for name in names %}COALESCE(MAX(strlen(split_part({{ name | identifier }}, '.', 2))), 0), {% endfor +%}
FROM {{ source }}
