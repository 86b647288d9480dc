{# The same, with low and high in place of cut. Between them the steps are few, unless the distance overflows. #}
{% extends "queries/histogram_around.sql" %}
{% block cell %}CAST(least(ceil((v - origin) * scale), 32767) AS SMALLINT) AS step, FALSE AS is_above{% endblock %}
{% block filter %}WHERE v BETWEEN low AND high{% endblock %}
