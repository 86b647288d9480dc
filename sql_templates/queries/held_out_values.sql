{# Takes:   nominal features, and ordered ones that have NULLs
   Returns: one row per (feature, partition, category) among the held-out rows. NULL is the code after the last, which
            for an ordered feature is the only one given.
#}
{% for feature in nominal %}
SELECT DISTINCT {{ feature }} AS feature, partition_id, CAST(c{{ feature }} AS INTEGER) AS code FROM {{ table.name }} AS work WHERE held_out
{{ "UNION ALL" if ordered or not loop.last }}
{% endfor %}
{% for feature in ordered %}
SELECT DISTINCT {{ feature }} AS feature, partition_id, {{ table.n_codes(feature) }} AS code FROM {{ table.name }} AS work
WHERE held_out AND {{ "x%d IS NULL" % feature if table.encoding.values else "c%d = %d" % (feature, table.n_codes(feature)) }}
{{ "UNION ALL" if not loop.last }}
{% endfor %}
