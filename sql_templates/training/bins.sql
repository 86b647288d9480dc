{# The bin of the double x, from pieces that each divide a range evenly: see statistics/bins.py. #}
{% macro bin(x, pieces) -%}
{% if pieces | length > 1 %}
    {% set half = pieces | length // 2 %}
CASE WHEN {{ x }} <= {{ pieces[half - 1].greatest | double }} THEN {{ bin(x, pieces[:half]) }} ELSE {{ bin(x, pieces[half:]) }} END
{%- elif pieces[0].n_bins > 1 %}
    {% set piece = pieces[0] %}
floor({{ place(x, piece) }}){{ " + %d" % piece.first if piece.first }}
{%- else %}
{{ pieces[0].first }}
{%- endif %}
{%- endmacro %}

{% macro place(x, piece) %}({{ x }} - {{ piece.least | double }}) * {{ piece.scale | double }}{% endmacro %}

{# The code after the last bin means missing. #}
{% macro binned(x, bins, has_missing) -%}
CAST({{ "CASE WHEN %s IS NULL THEN %d ELSE " % (x, bins.count) if has_missing }}{{ bin(x, bins.pieces) }}
{{- " END" if has_missing }} AS {{ db.code_type(bins.count) }})
{%- endmacro %}
