{# Which of each rule's conditions the rows fail. Neighbouring rules share most, so each is tested once.

   Takes:   rows, class (an expression), predicates, and rules: a table of rule, code (its class), and mask,
            which has a bit for each of its predicates
   Returns: one row per (rule, set of failed conditions as bits), with the weight and the rule's errors
#}
{% from "source/values.sql" import used_rows, weight %}
SELECT rule, failed & mask AS own_failed, SUM(w) AS weight, SUM(CASE WHEN class = code THEN 0 ELSE w END) AS errors
FROM (
    SELECT failed, class, {{ db.double("SUM(w)") }} AS w
    FROM (
        SELECT
            CAST(0 AS BIGINT){% for predicate in predicates %} + CASE WHEN {{ predicate }} THEN 0 ELSE {{ 2 ** loop.index0 }} END{% endfor %} AS failed,
            {{ class }} AS class,
            {{ weight(rows) }} AS w
        {{ used_rows(rows) }}
    ) AS tested
    GROUP BY failed, class
) AS patterns CROSS JOIN {{ rules }} AS rules
GROUP BY rule, failed & mask
