-- Revenue by store: five sales joined to three stores, without and with a broadcast hint.
--
--   gsql examples/retail.sql

CREATE TEMP VIEW transactions AS
SELECT * FROM VALUES
  (101, 'c1', 1, 1450.0D),
  (102, 'c2', 2, 850.0D),
  (103, 'c1', 1, 320.0D),
  (104, 'c3', 3, 2100.0D),
  (105, 'c4', 2, 450.0D) AS t(txn_id, customer_id, store_id, amount);

CREATE TEMP VIEW stores AS
SELECT * FROM VALUES
  (1, 'Mumbai Central Store', 'West'),
  (2, 'Bengaluru Indiranagar', 'South'),
  (3, 'Delhi Connaught Place', 'North') AS s(store_id, store_name, region);

-- Tables this small are broadcast with no hint. Turn that off, to see what the hint changes.
SET spark.sql.autoBroadcastJoinThreshold = -1;

-- Without the hint, both sides are shuffled and sorted.
EXPLAIN
SELECT s.store_name, s.region, sum(t.amount) AS total_revenue
FROM transactions t JOIN stores s ON t.store_id = s.store_id
GROUP BY s.store_name, s.region ORDER BY total_revenue DESC;

-- With it, the stores become one hash table and the sales stay where they are.
EXPLAIN
SELECT /*+ BROADCAST(s) */ s.store_name, s.region, sum(t.amount) AS total_revenue
FROM transactions t JOIN stores s ON t.store_id = s.store_id
GROUP BY s.store_name, s.region ORDER BY total_revenue DESC;

SELECT /*+ BROADCAST(s) */ s.store_name, s.region, sum(t.amount) AS total_revenue
FROM transactions t JOIN stores s ON t.store_id = s.store_id
GROUP BY s.store_name, s.region ORDER BY total_revenue DESC;
