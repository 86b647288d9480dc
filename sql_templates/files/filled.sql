SELECT COUNT(c{{ place }}) FROM {{ table }}
