{# The ways in which files write values. A format is a macro that reads the text x, or gives NULL if it cannot. #}

{% macro cast(x, type) %}TRY_CAST({{ x }} AS {{ type }}){% endmacro %}

{# What stands for a missing value among numbers or dates. Among text it may be a value: NA is Namibia. #}
{% macro is_na_word(x) -%}
lower({{ x }}) IN ('na', 'n/a', 'n.a.', 'nan', 'nat', '<na>', 'null', 'none', 'nil', 'missing', '\n', '?', '.', '-', '--', '–', '—',
    '#n/a', '#na', '#div/0!', '#value!', '#num!', '#ref!', '#null!')
{%- endmacro %}

{# A number as programs write them starts like one, or like "inf". Looking first spares a slow cast that fails. #}
{% macro plain(x) %}CASE WHEN {{ x }} < ':' OR ord({{ x }}) IN (73, 105) THEN {{ x }} END{% endmacro %}

{# Whether the cast that made `number` was right. DuckDB also makes integers of 1.5, 007, 0x10 and 1_0. #}
{% macro is_plain(x, number) -%}
CASE typeof({{ number }}) WHEN 'BIGINT' THEN {{ number }}::VARCHAR = {{ x }} ELSE NOT isnan({{ number }}) AND NOT contains({{ x }}, '_') END
{%- endmacro %}

{% macro as_is(x) %}{{ x }}{% endmacro %}
{% macro nothing(x) %}NULL{% endmacro %}
{% macro boolean(x) %}CASE lower({{ x }}) WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END{% endmacro %}
{% macro point(x) %}{{ _number(x, ".", ",") }}{% endmacro %}
{% macro comma(x) %}{{ _number(x, ",", ".") }}{% endmacro %}

{# A number with thousands, a currency, a percent sign or an accountant's minus, as plain text. #}
{% macro _number(x, mark, thousands) -%}
{% set signed %}replace({{ x }}::VARCHAR, '−', '-').regexp_replace('\s?[$€£¥₹]\s?', '', 'g').regexp_replace('^\((.*)\)$|^([\d.,]+)-$', '-\1\2'){% endset %}
{% set separator %}[{{ thousands }} ''’\xa0\x{202f}]{% endset %}
CASE WHEN regexp_full_match({{ signed }}, '[-+]?([1-9]\d{0,2}({{ separator }}\d{3})+|\d+|[{{ mark }}]\d+)([{{ mark }}]\d*)?([eE][-+]?\d+|[ \xa0]?%)?')
    THEN regexp_replace({{ signed }}, '{{ separator }}', '', 'g').replace(',', '.').replace('%', 'e-2') END
{%- endmacro %}

{% macro time(x) -%}
CASE WHEN regexp_full_match({{ x }}, '\d\d?:\d\d(:\d\d(\.\d+)?)?') THEN TRY_CAST({{ x }} AS TIME)
    ELSE try_strptime(replace(upper({{ x }}), ' ', ''), ['%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%n%p'])::TIME END
{%- endmacro %}

{% macro duration(x) -%}
CASE WHEN regexp_full_match({{ x }}, '(-?\d+ (years?|mons?|months?|days?),? ?)*([-+]?\d+:\d\d:\d\d(\.\d+)?)?')
    THEN TRY_CAST(replace({{ x }}, ',', '').replace('+', '') AS INTERVAL) END
{%- endmacro %}

{# A date that matches the pattern, in one of strptime's formats with / for any separator, and then any time of day.
   Other ways of writing are first brought to that: the names of days, ordinals, Chinese, Japanese and Korean,
   SAS's 18JAN2024, the points of Oracle and DB2, SQL Server's milliseconds, and the last year of Unix's date. #}
{% macro _timestamp(x, pattern, formats) -%}
{% set clock %}'[ T,]+(\d\d?:\d\d.*)$'{% endset %}
list_transform([CASE WHEN regexp_full_match({{ x }}, '\d+[-./]\d+[-./]\d+( \d+:\d\d(:\d\d)?)?') THEN {{ x }} ELSE replace({{ x }}, chr(8239), ' ')
    .regexp_replace('^(?i:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?i:day)?[., ]+', '')
    .regexp_replace('(\d)(?:st|nd|rd|th)\b', '\1')
    .regexp_replace('^(\d{4})(?: ?[年년]|\.) ?(\d\d?)(?: ?[月월]|\.) ?(\d\d?) ?[日일号.]? ?', '\1-\2-\3 ')
    .regexp_replace('^(\d{4}) ?[年년] ?(\d\d?) ?[月월]$', '\1-\2-1')
    .regexp_replace('(\d\d?) ?[時时시] ?(\d\d?) ?[分분] ?(?:(\d\d?) ?[秒초])?$', '\1:\2:0\3')
    .regexp_replace(':0(\d\d)$', ':\1').regexp_replace(':0$', ':00').regexp_replace(':(\d):', ':0\1:')
    .regexp_replace('^(\d\d)([A-Za-z]{3})(\d{4}|\d\d)(?::|$)', '\1-\2-\3 ')
    .regexp_replace('([\dA-Za-z][-./]\d+)[ -](\d\d)\.(\d\d)\.(\d\d)', '\1 \2:\3:\4')
    .regexp_replace('(\d:\d\d:\d\d):(\d{3})', '\1.\2')
    .regexp_replace('^([A-Za-z]{3} +\d\d?) (\d\d:[\d:]+(?: UTC| GMT)?) (\d{4})$', '\1 \3 \2').rtrim()
END], lambda t: CASE WHEN regexp_matches(t, '^({{ pattern }})($|[ T,])') THEN
    try_strptime(regexp_replace(t, {{ clock }}, '').regexp_replace('[-./, ]+', '/', 'g'), {{ formats }})::DATE
    + CASE WHEN contains(t, ':') THEN {{ time("regexp_extract(t, %s, 1)" % clock) }} ELSE TIME '00:00' END
END)[1]
{%- endmacro %}

{# 1.2.10 is more likely a version than a date. #}
{% set _year_last %}\d\d?[-./]\d\d?[-./]\d{4}|\d\d?/\d\d?/\d\d|\d\d[-.]\d\d[-.]\d\d{% endset %}
{% macro dmy(x) %}{{ _timestamp(x, _year_last, ["%d/%m/%y", "%d/%m/%Y"]) }}{% endmacro %}
{% macro mdy(x) %}{{ _timestamp(x, _year_last, ["%m/%d/%y", "%m/%d/%Y"]) }}{% endmacro %}

{% macro ymd(x) -%}
CASE WHEN regexp_full_match({{ x }}, '\d{4}-\d\d-\d\d([ T]\d\d:[\d:.]+)?') THEN TRY_CAST({{ x }} AS TIMESTAMP)
    ELSE {{ _timestamp(x, "[0-9]{4}[-./][0-9][0-9]?[-./][0-9][0-9]?|(19|20)[0-9][0-9][-/][0-9][0-9]$", ["%Y/%m/%d", "%Y/%m"]) }} END
{%- endmacro %}

{% macro month_name(x) -%}
{% set pattern %}\d\d?[-./ ]+[A-Za-z]{3,9}[-./, ]+\d{2,4}|[A-Za-z]{3,9}([-. ]+\d\d?[-, ]+|[- ])\d{4}|(19|20)\d\d[- ][A-Za-z]{3,9}{% endset %}
{{ _timestamp(x, pattern, ["%d/%b/%y", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%b/%Y", "%B/%Y", "%Y/%b", "%Y/%B"]) }}
{%- endmacro %}

{% macro zoned(x) -%}
{% set offset %}' ?(Z|UTC|GMT|[-+]\d\d(:?\d\d)?)( \d{4})?$'{% endset %}
CASE
    WHEN regexp_matches({{ x }}, '^\d{4}-.*:[\d.]+ ?(Z|UTC|[-+]\d\d(:?\d\d)?)$')
        THEN TRY_CAST(regexp_replace({{ x }}, ' ([-+][\d:]+)$', '\1') AS TIMESTAMPTZ)
    WHEN regexp_matches({{ x }}, '[A-Za-z]{3} .*:\d\d (UTC|GMT|[-+]\d{4})( \d{4})?$')
        THEN TRY_CAST({{ month_name("regexp_replace(%s, %s, '\\3')" % (x, offset)) }}
            || replace(regexp_extract({{ x }}, {{ offset }}, 0)[:6], ' ', '').regexp_replace('(UTC|GMT).*', 'Z') AS TIMESTAMPTZ)
END
{%- endmacro %}

{# The rest only recognize text. Two years, such as 2010-11, are not a month. #}
{% macro season(x) -%}
CASE WHEN regexp_full_match({{ x }}, '\d{4}[-/]\d\d') AND (TRY_CAST({{ x }}[:4] AS INTEGER) + 1) % 100 = TRY_CAST({{ x }}[6:] AS INTEGER) THEN {{ x }} END
{%- endmacro %}

{# A number with a unit or a currency that is not read: 5 kg, 100元, 1.5M, R$ 12, CHF 12. #}
{% macro with_unit(x) -%}
CASE WHEN NOT regexp_matches({{ x }}, '\d(st|nd|rd|th)$') AND regexp_full_match({{ x }},
    '[-+]?\d[\d.,''’ \xa0]*( [^\d\s]{1,8}|[a-z]{2,4}|[gmskhlKMB]|[KMGT]i?B|°[CF]?|[a-z]?[^\x00-\x7f][^\d\s]{0,3})'
    || '|([A-Z]{3} |[A-Z]{0,3}\p{Sc} ?|(Rs|Rp|kr|Fr)\.? ?|zł ?)[-+]?\d[\d.,''’ \xa0]*[kKMB]?') THEN {{ x }} END
{%- endmacro %}

{# What can only be a date or a period, though no format reads it: 8. Januar 2024, 2024-Q1, 03/2024, Jan-24. #}
{% macro datelike(x) -%}
CASE WHEN regexp_matches({{ x }}, '^(\pL+[.,]* )?\d\d?([-./ ]+(de )?\pL{3,}[-./, ]+(de )?|[-./] ?\d\d?[-./] ?)(19|20)\d\d\b'
    || '|^(19|20)\d\d([-./]\d\d?[-./]\d\d?($|[ T])|[- /]?[QWMT]\d\d?$)|^([QW]\d\d?[- /]|(0[1-9]|1[0-2])[-/])(19|20)\d\d$'
    || '|^(?i:[jg][ae]n|ene|f[eé][bv]|m[aä]r|a[pvb]r|ma[iyg]|ju[nli]|a[uo][gû]|ago|se[pt]|o[ckut]t|nov|d[eéi][czs])\pL{0,6}\.?[- ](19|20)\d\d$'
    || '|^(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-\d\d$|\d ?[年년] ?\d|^\d{8}[ T]\d\d:?\d\d') THEN {{ x }} END
{%- endmacro %}
