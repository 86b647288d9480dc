{# The cell of a quantile sketch that the value x is in. #}
{% from "training/bins.sql" import bin, binned, place %}
{% macro single(bins) %}x IS NULL{% endmacro %}

{% macro by_bin(bins) %}{{ binned("x", bins, false) }}{% endmacro %}

{# A bin is divided again wherever the distance from the least value has grown by 1%. In a skewed column
   nearly all values are in the first bin, and this spares the scans that would find that out. #}
{% macro by_bin_and_logarithm(bins) -%}
CAST({{ bin("x", bins.pieces) }} + floor(100 * ln({{ place("x", bins.pieces[0]) }} * 1e6 + 1)) AS {{ db.code_type(bins.count + 3000) }})
{%- endmacro %}
