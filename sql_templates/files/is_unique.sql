SELECT COUNT(*) = 1 FROM {{ table }} WHERE {{ key }}::VARCHAR = {{ cell | string }}
