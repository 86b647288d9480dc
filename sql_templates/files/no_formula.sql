{# x as text, with an apostrophe before what a spreadsheet would run. The first character rules out most text. #}
{% set x = x ~ "::VARCHAR" %}
CASE WHEN {{ x }} >= 'A' OR {{ x }} BETWEEN '0' AND ':' OR NOT regexp_matches({{ x }}, {{ formula | string }}, 's') THEN {{ x }}
    WHEN TRY_CAST({{ x }} AS DOUBLE) IS NULL THEN '''' || {{ x }} ELSE {{ x }} END
