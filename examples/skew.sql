-- A million payments, 80% of them from three of 100 users.
--
--   gsql examples/skew.sql

CREATE TEMP VIEW payments AS
SELECT id AS txn_id,
       CAST(rand(2) * CASE WHEN rand(1) < 0.8 THEN 3 ELSE 100 END AS BIGINT) AS user_id,
       CAST(rand(3) * 1000 AS DECIMAL(6, 2)) AS amount
FROM range(1000000);

CREATE TEMP VIEW users AS
SELECT id AS user_id, CASE WHEN id < 3 THEN 'premium' ELSE 'standard' END AS tier
FROM range(100);

-- With no hint the users are broadcast. No payment moves, so the skew does no harm.
EXPLAIN
SELECT u.tier, count(*) AS payments, sum(p.amount) AS total
FROM payments p JOIN users u ON p.user_id = u.user_id
GROUP BY u.tier;

-- Force a shuffle. The join names the three hot keys, and its largest task is still small.
EXPLAIN ANALYZE
SELECT /*+ MERGE(u) */ u.tier, count(*) AS payments, sum(p.amount) AS total
FROM payments p JOIN users u ON p.user_id = u.user_id
GROUP BY u.tier;

SELECT u.tier, count(*) AS payments, sum(p.amount) AS total
FROM payments p JOIN users u ON p.user_id = u.user_id
GROUP BY u.tier ORDER BY u.tier;
