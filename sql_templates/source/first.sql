(SELECT * FROM {{ source }} AS source LIMIT {{ n }})
