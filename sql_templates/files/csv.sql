{# The parts of files/cells.sql that differ by file or by column. #}

{# One file's rows. `keys` name its columns, and `constants` are the values that its folders' names give. #}
{% macro scan(path, layout, keys, constants) -%}
SELECT *{% for key, value in constants.items() %}, nullif({{ value | string }}, '') AS {{ key }}{% endfor +%}
FROM read_csv(
    {{ path | string }}, auto_detect = false, hive_partitioning = false, delim = {{ layout.delimiter | string }},
    quote = '"', escape = '"', header = ({{ layout.n_skipped }} > 0), skip = greatest({{ layout.n_skipped }} - 1, 0),
    columns = {{ "{" }}{% for key in keys %}{{ key }}: 'VARCHAR', {% endfor %}{{ "}" }}
)
{%- endmacro %}

{# Few cells need trimming, and looking costs less. 160 is the no-break space. #}
{% macro trimmed(x) -%}
CASE WHEN {{ x }} < '!' OR {{ x }} >= chr(160) OR suffix({{ x }}, ' ') OR suffix({{ x }}, chr(160))
    THEN nullif(trim({{ x }}, ' ' || chr(9) || chr(160)), '') ELSE {{ x }} END
{%- endmacro %}

{% macro unless_among(x, texts) %}CASE WHEN {{ x }} NOT IN ({{ texts | map("trim") | map("string") | join(", ") }}) THEN {{ x }} END{% endmacro %}

{% macro has_any(keys) %}COALESCE({{ keys | join(", ") }}) IS NOT NULL{% endmacro %}

{% macro differs(cells) %}(FALSE{% for key, text in cells %} OR {{ key }} IS DISTINCT FROM nullif({{ text | string }}, ''){% endfor %}){% endmacro %}
