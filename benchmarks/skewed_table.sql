-- A table like a warehouse's, for DuckDB: skewed doubles, counts, NULLs, text of up to 120 categories, and
-- a two-class target. The same rows on every run. Change the row count in range() for other sizes.
CREATE OR REPLACE TEMP MACRO uniform(i, k) AS (hash(i * 64 + k) % 1000000007 + 0.5) / 1000000007;
CREATE OR REPLACE TEMP MACRO normal(i, k) AS
    sqrt(-2 * ln(uniform(i, k))) * cos(2 * pi() * uniform(i, k + 32));
CREATE OR REPLACE TEMP MACRO sometimes(i, k, share, x) AS CASE WHEN uniform(i, k) < share THEN x END;

CREATE OR REPLACE TABLE benchmark AS
WITH features AS (
    SELECT
        round(exp(3 + 1.2 * normal(i, 0)), 2) AS amount,
        sometimes(i, 20, 0.85, round(exp(10.5 + 0.7 * normal(i, 1)))) AS income,
        round(greatest(exp(6 + 1.5 * normal(i, 2)) - 200, 0), 2) AS balance,
        sometimes(i, 21, 0.7, pow(uniform(i, 3), 3)) AS utilisation,
        pow(uniform(i, 4), -0.7) AS distance,
        sometimes(i, 22, 0.95, 650 + 70 * normal(i, 5)) AS rating,
        exp(2 * normal(i, 6)) AS volume,
        sometimes(i, 23, 0.5, -30 * ln(uniform(i, 7))) AS wait,
        (18 + 62 * pow(uniform(i, 8), 1.4))::INTEGER AS age,
        floor(-24 * ln(uniform(i, 9)))::INTEGER AS tenure,
        floor(-1.5 * ln(uniform(i, 10)))::INTEGER AS calls,
        sometimes(i, 24, 0.9, floor(exp(1 + normal(i, 11)))::INTEGER) AS orders,
        floor(24 * uniform(i, 12))::INTEGER AS hour,
        floor(pow(uniform(i, 13), 2) * 120)::INTEGER AS city,
        sometimes(i, 25, 0.9, floor(pow(uniform(i, 14), 1.5) * 40)::INTEGER) AS product,
        floor(pow(uniform(i, 15), 1.5) * 12)::INTEGER AS channel,
        floor(uniform(i, 16) * 4)::INTEGER AS plan,
        sometimes(i, 26, 0.8, floor(uniform(i, 17) * 6)::INTEGER) AS device,
        floor(pow(uniform(i, 18), 3) * 60)::INTEGER AS campaign,
        uniform(i, 19) AS draw
    FROM range(2000000) AS numbers(i)
)
SELECT
    * EXCLUDE (draw) REPLACE (
        'city ' || city AS city, 'product ' || product AS product, 'channel ' || channel AS channel,
        'plan ' || plan AS plan, 'device ' || device AS device, 'campaign ' || campaign AS campaign
    ),
    (ln(draw / (1 - draw)) < 0.5 * ln(amount) - 0.7 * COALESCE(ln(income) - 10.5, -0.8) + 2 * COALESCE(utilisation, 0.1)
        - 0.008 * COALESCE(rating - 650, 0) + 0.3 * least(calls, 5) - 0.35 * ln(1 + tenure) * (plan % 2)
        + 0.6 * (balance = 0)::INTEGER + 0.3 * (city % 5) + 0.5 * COALESCE(product % 3, 0) * (age < 35)::INTEGER - 3.2)::INTEGER AS y
FROM features;
