{# The best cut inside each of some intervals of ordered features. Only the winners leave the database.

   Takes:   intervals: a table of interval_id, partition_id, feature, low, high
            sides: a table of interval_id, min_side, and for each sum what lies before the interval (b<j>)
                and what there is in all (a<j>). An interval has a second row if NULLs may go either way.
            factors for the sums; min_gap; tie; and formulas: gain, over l<j>, r<j>, n_left and
                n_right, and is_admissible, over left_rows, all_rows and min_side
   Returns: one row per interval with an admissible cut: the values on its two sides, the number of
            admissible cuts, and the interval's sums up to the cut
#}
{% from "queries/picked.sql" import picked %}
{% from "training/sums.sql" import total %}
{% set js = range(table.target.n_sums) %}
WITH by_value AS (
    SELECT
        interval_id,
        v
{%- for j in js %},
        {{ total(table, table.target_sql.addend(j)) }} AS s{{ j }}
{%- endfor +%}
    FROM (
        {{ picked(table, intervals, groups, ["interval_id", "low", "high"]) }}
    ) AS searched
    WHERE v BETWEEN low AND high
    GROUP BY interval_id, v
), running AS (
    SELECT
        interval_id,
        v,
        LEAD(v) OVER (PARTITION BY interval_id ORDER BY v) AS next_v
{%- for j in js %},
        SUM(s{{ j }}) OVER (PARTITION BY interval_id ORDER BY v ROWS UNBOUNDED PRECEDING) AS s{{ j }}
{%- endfor +%}
    FROM by_value
), cuts AS (
    SELECT
        *
{%- for j in js %},
        (b{{ j }} + s{{ j }}) * {{ factors[j] | double }} AS l{{ j }}, (a{{ j }} - b{{ j }} - s{{ j }}) * {{ factors[j] | double }} AS r{{ j }}
{%- endfor %},
        {{ sum_of(["b", "s"]) }} AS left_rows,
        {{ sum_of(["a"]) }} AS all_rows
    FROM running JOIN {{ sides }} AS sides USING (interval_id)
    WHERE next_v > v + {{ min_gap | double }}
), scored AS (
    SELECT interval_id, v, next_v, {% for j in js %}s{{ j }}, {% endfor %}{{ gain }} AS gain
    FROM (
        SELECT *, {{ sum_of(["l"]) }} AS n_left, {{ sum_of(["r"]) }} AS n_right
        FROM cuts
        WHERE {{ is_admissible }}
    ) AS admissible
), best AS (
    SELECT interval_id, MAX(gain) AS best_gain, COUNT(*) AS n_cuts FROM scored GROUP BY interval_id
)
SELECT interval_id, v, next_v, n_cuts{% for j in js %}, s{{ j }}{% endfor +%}
FROM (
    SELECT *, ROW_NUMBER() OVER (PARTITION BY interval_id ORDER BY v) AS place
    FROM scored JOIN best USING (interval_id)
    WHERE gain >= best_gain - abs(best_gain) * {{ tie | double }}
) AS winners
WHERE place = 1
