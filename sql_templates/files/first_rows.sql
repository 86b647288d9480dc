(FROM {{ source }} LIMIT {{ n_rows }})
