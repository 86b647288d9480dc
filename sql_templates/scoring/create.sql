CREATE {{ kind }} {{ name }} AS
{{ query }}
