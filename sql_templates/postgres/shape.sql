CREATE TABLE {{ name }} AS
{{ query }}
WITH NO DATA
