SELECT COUNT(*) = 1 FROM {{ table }} WHERE CAST(c{{ place }} AS VARCHAR) = {{ cell | string }}
