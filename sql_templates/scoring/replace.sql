CREATE OR REPLACE {{ kind }} {{ name }}{{ options | default("") }} AS
{{ query }}
