-- Revenue by store at full size: writes 80 million sales and 350 stores as Parquet
-- tables in ./gsql-warehouse, and joins them. A second run finds the tables there.
--
--   gsql examples/retail_full.sql

CREATE DATABASE IF NOT EXISTS retail;
USE retail;

CREATE TABLE IF NOT EXISTS transactions USING parquet AS
SELECT id AS txn_id,
       concat('c', CAST(rand(1) * 2000000 AS INT)) AS customer_id,
       1 + CAST(rand(2) * 350 AS BIGINT) AS store_id,
       CAST(floor(rand(3) * 500000) * 0.01 AS DECIMAL(10, 2)) AS amount
FROM range(80000000);

CREATE TABLE IF NOT EXISTS stores USING parquet AS
SELECT id AS store_id,
       concat('Store ', id) AS store_name,
       element_at(array('North', 'South', 'East', 'West'), CAST(1 + id % 4 AS INT)) AS region
FROM range(1, 351);

EXPLAIN
SELECT /*+ BROADCAST(s) */ s.store_name, s.region, sum(t.amount) AS total_revenue
FROM transactions t JOIN stores s ON t.store_id = s.store_id
GROUP BY s.store_name, s.region ORDER BY total_revenue DESC LIMIT 10;

SELECT /*+ BROADCAST(s) */ s.store_name, s.region, sum(t.amount) AS total_revenue
FROM transactions t JOIN stores s ON t.store_id = s.store_id
GROUP BY s.store_name, s.region ORDER BY total_revenue DESC LIMIT 10;
