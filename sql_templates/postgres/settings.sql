{# For this transaction or savepoint only. Every join is of many rows to a small table, in the order
   written, and compiling a query takes longer than it saves. #}
SELECT
    set_config('jit', 'off', TRUE),
    set_config('enable_nestloop', 'off', TRUE),
    set_config('enable_mergejoin', 'off', TRUE),
    set_config('join_collapse_limit', '1', TRUE),
    set_config('default_statistics_target', '2', TRUE),
    set_config('extra_float_digits', '3', TRUE),
    set_config('DateStyle', 'ISO', TRUE),
    set_config('work_mem', greatest(CAST(setting AS INTEGER), 262144) || 'kB', TRUE)
FROM pg_settings WHERE name = 'work_mem'
