{# The ways in which files spell values. Each macro reads the text x, and gives NULL if that is not so spelled. #}

{# What stands for a missing value among numbers or dates. Among text it may be a value: NA is Namibia.
   The first character rules out most text quickly. #}
{% macro is_placeholder(x) -%}
CASE WHEN strlen({{ x }}) <= 7 AND ({{ x }} < '0' OR {{ x }} >= '–' OR ord({{ x }}) IN (60, 63, 77, 78, 92, 109, 110)) THEN lower({{ x }}) IN (
    'na', 'n/a', 'n.a.', 'nan', 'nat', '<na>', 'null', 'none', 'nil', 'missing', '\n', '?', '.', '-', '--', '–', '—',
    '#n/a', '#na', '#div/0!', '#value!', '#num!', '#ref!', '#null!'
) ELSE FALSE END
{%- endmacro %}

{# Whether the text x, which a cast has made `number`, is a number as programs write them. #}
{% macro plain_double(x, number) %}NOT isnan({{ number }}) AND NOT contains({{ x }}, '_'){% endmacro %}

{# A number with thousands, a currency, a percent sign or an accountant's minus, as plain text. #}
{% macro number_text(x, mark, thousands) -%}
{% set signed -%}
regexp_replace(regexp_replace(replace({{ x }}, '−', '-'), '\s?[$€£¥₹]\s?', '', 'g'), '^\((.*)\)$|^([\d.,]+)-$', '-\1\2')
{%- endset %}
{% set separator = "[%s '’\u00a0\u202f]" % thousands %}
{% set pattern = "[-+]?([1-9][0-9]{0,2}(%s[0-9]{3})+|[0-9]+|([%s][0-9]+))([%s][0-9]*)?([eE][-+]?[0-9]+|[ \u00a0]?%%)?" % (separator, mark, mark) %}
CASE WHEN regexp_full_match({{ signed }}, {{ pattern | string }})
    THEN replace(replace(regexp_replace({{ signed }}, {{ separator | string }}, '', 'g'), ',', '.'), '%', 'e-2') END
{%- endmacro %}

{% macro time_of(x) -%}
CASE WHEN regexp_full_match({{ x }}, '\d\d?:\d\d(:\d\d(\.\d+)?)?') THEN TRY_CAST({{ x }} AS TIME)
    ELSE CAST(try_strptime(replace(upper({{ x }}), ' ', ''), ['%I:%M%p', '%I:%M:%S%p', '%I:%M:%S.%n%p']) AS TIME) END
{%- endmacro %}

{# The usual spelling of a date and time: without the name of the day or an ordinal's ending, and with colons in
   the time, whether Chinese, Japanese, Korean, Oracle, DB2, SQL Server or SAS wrote it. #}
{% macro regular(x) -%}
{% set changes = [
    ("^(?i:mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?|sun)(?i:day)?[., ]+", ""),
    ("(\\d)(?:st|nd|rd|th)\\b", "\\1"),
    ("^(\\d{4})(?: ?[年년]|\\.) ?(\\d\\d?)(?: ?[月월]|\\.) ?(\\d\\d?) ?[日일号.]? ?", "\\1-\\2-\\3 "),
    ("^(\\d{4}) ?[年년] ?(\\d\\d?) ?[月월]$", "\\1-\\2-1"),
    ("(\\d\\d?) ?[時时시] ?(\\d\\d?) ?[分분] ?(?:(\\d\\d?) ?[秒초])?$", "\\1:\\2:0\\3"),
    (":0(\\d\\d)$", ":\\1"),
    (":0$", ":00"),
    (":(\\d):", ":0\\1:"),
    ("^(\\d\\d)([A-Za-z]{3})(\\d{4}|\\d\\d)(?::|$)", "\\1-\\2-\\3 "),
    ("([\\dA-Za-z][-./]\\d+)[ -](\\d\\d)\\.(\\d\\d)\\.(\\d\\d)", "\\1 \\2:\\3:\\4"),
    ("(\\d:\\d\\d:\\d\\d):(\\d{3})", "\\1.\\2"),
    ("^([A-Za-z]{3} +\\d\\d?) (\\d\\d:[\\d:]+(?: UTC| GMT)?) (\\d{4})$", "\\1 \\3 \\2"),
] %}
CASE WHEN regexp_full_match({{ x }}, '\d+[-./]\d+[-./]\d+( \d+:\d\d(:\d\d)?)?') THEN {{ x }} ELSE
rtrim({{ "regexp_replace(" * changes | length }}replace({{ x }}, '{{ "\u202f" }}', ' ')
{%- for pattern, replacement in changes %}, {{ pattern | string }}, {{ replacement | string }}){% endfor %}) END
{%- endmacro %}

{# A date of one of these formats, whatever parts its fields, and then any time of day. #}
{% macro moment(x, pattern, formats) -%}
{% set clock = "'[ T,]+([0-9][0-9]?:[0-9][0-9].*)$'" %}
list_transform([{{ regular(x) }}], lambda t: CASE WHEN regexp_matches(t, {{ ("^(%s)($|[ T,])" % pattern) | string }}) THEN
    CAST(try_strptime(regexp_replace(regexp_replace(t, {{ clock }}, ''), '[-./, ]+', '/', 'g'), {{ formats }}) AS DATE)
    + CASE WHEN contains(t, ':') THEN {{ time_of("regexp_extract(t, %s, 1)" % clock) }} ELSE TIME '00:00' END
END)[1]
{%- endmacro %}

{% macro named_moment(x) -%}
{{ moment(
    x, "[0-9][0-9]?[-./ ]+[A-Za-z]{3,9}[-./, ]+[0-9]{2,4}|[A-Za-z]{3,9}[-. ]+[0-9][0-9]?[-, ]+[0-9]{4}|[A-Za-z]{3,9}[- ][0-9]{4}|(19|20)[0-9][0-9][- ][A-Za-z]{3,9}",
    ["%d/%b/%y", "%d/%b/%Y", "%d/%B/%Y", "%b/%d/%Y", "%B/%d/%Y", "%b/%Y", "%B/%Y", "%Y/%b", "%Y/%B"]) }}
{%- endmacro %}

{% macro zoned_moment(x) -%}
{% set offset = "' ?(Z|UTC|GMT|[-+]\\d\\d(:?\\d\\d)?)( \\d{4})?$'" %}
CASE
    WHEN regexp_matches({{ x }}, '^\d{4}-.*:[\d.]+ ?(Z|UTC|[-+]\d\d(:?\d\d)?)$')
        THEN TRY_CAST(regexp_replace({{ x }}, ' ([-+][\d:]+)$', '\1') AS TIMESTAMPTZ)
    WHEN regexp_matches({{ x }}, '[A-Za-z]{3} .*:\d\d (UTC|GMT|[-+]\d{4})( \d{4})?$')
        THEN TRY_CAST({{ named_moment("regexp_replace(%s, %s, '\\3')" % (x, offset)) }}
            || replace(regexp_extract({{ x }}, {{ offset }}, 0)[:6], ' ', '').regexp_replace('(UTC|GMT).*', 'Z') AS TIMESTAMPTZ)
END
{%- endmacro %}

{# A number with a unit or a currency that is not read: 5 kg, 100元, 1.5M, R$ 12, CHF 12. #}
{% set amount = "[-+]?\\d[\\d.,'’ \u00a0]*" %}
{% set measure = [
    amount ~ "( [^\\d\\s]{1,8}|[a-z]{2,4}|[gmskhlKMB]|[KMGT]i?B|°[CF]?|[a-z]?[^\\x00-\\x7f][^\\d\\s]{0,3})",
    "([A-Z]{3} |[A-Z]{0,3}\\p{Sc} ?|(Rs|Rp|kr|Fr)\\.? ?|zł ?)" ~ amount ~ "[kKMB]?",
] | join("|") %}

{# What can only be a date or a period, though no spelling reads it: 8. Januar 2024, 2024-Q1, 03/2024, Jan-24. #}
{% set year = "(19|20)\\d\\d" %}
{% set month = "(?i:[jg][ae]n|ene|f[eé][bv]|m[aä]r|a[pvb]r|ma[iyg]|ju[nli]|a[uo][gû]|ago|se[pt]|o[ckut]t|nov|d[eéi][czs])\\pL{0,6}\\.?" %}
{% set datelike = [
    "^(\\pL+[.,]* )?\\d\\d?[-./ ]+(de )?\\pL{3,}[-./, ]+(de )?" ~ year ~ "\\b",
    "^(\\pL+[.,]* )?\\d\\d?[-./] ?\\d\\d?[-./] ?" ~ year ~ "\\b",
    "^" ~ year ~ "[-./]\\d\\d?[-./]\\d\\d?($|[ T])",
    "^" ~ year ~ "[- /]?[QWMT]\\d\\d?$|^[QW]\\d\\d?[- /]" ~ year ~ "$|^(0[1-9]|1[0-2])[-/]" ~ year ~ "$",
    "^" ~ month ~ "[- ]" ~ year ~ "$|^(Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)-\\d\\d$",
    "\\d ?[年년] ?\\d|^\\d{8}[ T]\\d\\d:?\\d\\d",
] | join("|") %}

{% macro read(x, spelling) -%}
{# 1.2.10 is more likely a version than a date. #}
{% set two_then_year = "[0-9][0-9]?[-./][0-9][0-9]?[-./][0-9]{4}|[0-9][0-9]?/[0-9][0-9]?/[0-9][0-9]|[0-9][0-9][-.][0-9][0-9][-.][0-9][0-9]" %}
{% if spelling == "plain" %}{{ x }}
{%- elif spelling == "point" %}{{ number_text(x, ".", ",") }}
{%- elif spelling == "comma" %}{{ number_text(x, ",", ".") }}
{%- elif spelling == "boolean" %}CASE lower({{ x }}) WHEN 'true' THEN TRUE WHEN 'false' THEN FALSE END
{%- elif spelling == "season" %}CASE WHEN regexp_full_match({{ x }}, '\d{4}[-/]\d\d') AND (TRY_CAST({{ x }}[:4] AS INTEGER) + 1) % 100 = TRY_CAST({{ x }}[6:] AS INTEGER) THEN {{ x }} END
{%- elif spelling == "time" %}{{ time_of(x) }}
{%- elif spelling == "zoned" %}{{ zoned_moment(x) }}
{%- elif spelling == "ymd" %}CASE WHEN regexp_full_match({{ x }}, '\d{4}-\d\d-\d\d([ T]\d\d:[\d:.]+)?') THEN TRY_CAST({{ x }} AS TIMESTAMP)
    ELSE {{ moment(x, "[0-9]{4}[-./][0-9][0-9]?[-./][0-9][0-9]?|(19|20)[0-9][0-9][-/][0-9][0-9]$", ["%Y/%m/%d", "%Y/%m"]) }} END
{%- elif spelling == "dmy" %}{{ moment(x, two_then_year, ["%d/%m/%y", "%d/%m/%Y"]) }}
{%- elif spelling == "mdy" %}{{ moment(x, two_then_year, ["%m/%d/%y", "%m/%d/%Y"]) }}
{%- elif spelling == "named" %}{{ named_moment(x) }}
{%- elif spelling == "measure" %}CASE WHEN regexp_full_match({{ x }}, {{ measure | string }}) AND NOT regexp_matches({{ x }}, '\d(st|nd|rd|th)$') THEN {{ x }} END
{%- elif spelling == "duration" %}CASE WHEN regexp_full_match({{ x }}, '(-?\d+ (years?|mons?|months?|days?),? ?)*([-+]?\d+:\d\d:\d\d(\.\d+)?)?')
    THEN TRY_CAST(replace(replace({{ x }}, ',', ''), '+', '') AS INTERVAL) END
{%- elif spelling == "datelike" %}CASE WHEN regexp_matches({{ x }}, {{ datelike | string }}) THEN {{ x }} END
{%- else %}NULL
{%- endif %}
{%- endmacro %}
