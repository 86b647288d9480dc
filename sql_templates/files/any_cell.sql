SELECT {{ key }} FROM {{ table }} WHERE {{ key }} IS NOT NULL LIMIT 1
