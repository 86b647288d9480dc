{# Returns: one row, with the value to put back, or NULL if that is done by RESET. #}
SELECT CASE WHEN scope = 'LOCAL' OR name IN ('pandas_analyze_sample', 'disabled_optimizers') THEN value END FROM duckdb_settings() WHERE name = {{ name | string }}
