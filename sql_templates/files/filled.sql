SELECT 1 FROM {{ table }} WHERE {{ field.key }} IS NOT NULL LIMIT 1
