-- A lookup that is derived from a table above the threshold is broadcast: its file tells of five channels.
SET spark.sql.autoBroadcastJoinThreshold = 1KB;
EXPLAIN SELECT id, n FROM sales JOIN (SELECT channel, count(*) AS n FROM sales GROUP BY channel) c USING (channel);
--| == Physical Plan ==
--| BroadcastHashJoin [sales.channel], [c.channel], Inner, BuildRight
--| :- Scan parquet sales [id, channel] PushedFilters: [isnotnull(channel)]
--| +- BroadcastExchange
--|    +- HashAggregate keys=[channel], functions=[count(1)]
--|       +- Scan parquet sales [channel] PushedFilters: [isnotnull(channel)]
--|
--| == Joins ==
--| 1. sales with c: broadcast c, which is under the threshold. c is 5 rows, 105 B (estimated); the threshold is 1 KiB.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == On Spark ==
--| sales with c is a SortMergeJoin: shuffle, sort and merge both: neither side is under the threshold. sales is 35 KiB to Spark, and in truth 10,000 rows, 205 KiB (from the file); c is 35 KiB to Spark, and in truth 5 rows, 105 B (estimated); the threshold is 1 KiB. Write /*+ BROADCAST(c) */ after SELECT.
--| Spark's plan has 2 shuffles, 1 of them for joins. EXPLAIN SPARK shows it.

-- Only the needed columns count against the threshold.
EXPLAIN SELECT amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--| :- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: broadcast s, which is under the threshold. s is 100 rows, 800 B (from the file); the threshold is 1 KiB.
--| Exchanges: 0 shuffles, 1 broadcast.
EXPLAIN SELECT amount, name FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| SortMergeJoin [t.store], [s.store], Inner (provisional)
--| :- Sort [store ASC NULLS FIRST]
--| :  +- Exchange hashpartitioning(store)
--| :     +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- Sort [store ASC NULLS FIRST]
--|    +- Exchange hashpartitioning(store)
--|       +- Scan parquet stores [store, name] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: shuffle, sort and merge both: neither side is under the threshold. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 2 KiB (from the file); the threshold is 1 KiB. Provisional: s runs first, and becomes one shared hash table if it fits in memory.
--| Exchanges: 2 shuffles, 0 broadcasts.

-- ANALYZE finds the common value: 5,050 rows are in store 0, and 50 in each other.
ANALYZE TABLE sales COMPUTE STATISTICS FOR COLUMNS store;
EXPLAIN COST SELECT id FROM sales WHERE store = 0;
--| == Optimized Logical Plan ==
--| Scan parquet sales [id, store] PushedFilters: [(store = 0)], Statistics(sizeInBytes=79 KiB, rowCount=5050, estimated), tableFileBytes=#
--|
--| == Physical Plan ==
--| Scan parquet sales [id, store] PushedFilters: [(store = 0)] {5,050 rows, 39 KiB, estimated}
EXPLAIN COST SELECT id FROM sales WHERE store = 77;
--| == Optimized Logical Plan ==
--| Scan parquet sales [id, store] PushedFilters: [(store = 77)], Statistics(sizeInBytes=799 B, rowCount=50, estimated), tableFileBytes=#
--|
--| == Physical Plan ==
--| Scan parquet sales [id, store] PushedFilters: [(store = 77)] {50 rows, 399 B, estimated}

-- Once the files change, those statistics are not used.
EXPLAIN COST SELECT id FROM sales;
--| == Optimized Logical Plan ==
--| Scan parquet sales [id], Statistics(sizeInBytes=78 KiB, rowCount=10000, from ANALYZE), tableFileBytes=#
--|
--| == Physical Plan ==
--| Scan parquet sales [id] {10,000 rows, 78 KiB, from ANALYZE}
INSERT INTO sales VALUES (10000, 1, 1, 'new');
EXPLAIN COST SELECT id FROM sales;
--| == Optimized Logical Plan ==
--| Scan parquet sales [id], Statistics(sizeInBytes=78 KiB, rowCount=10001, from the file), tableFileBytes=#
--|
--| == Physical Plan ==
--| Scan parquet sales [id] {10,001 rows, 78 KiB, from the file}

-- A view is counted too, and its statistics go stale with the files beneath it.
CREATE TEMP VIEW sevens AS SELECT store FROM stores WHERE reverse(name) LIKE '77%';
ANALYZE TABLE sevens COMPUTE STATISTICS;
EXPLAIN COST SELECT * FROM sevens;
--| == Optimized Logical Plan ==
--| Counted rows=1, Statistics(sizeInBytes=20 B, rowCount=1, from ANALYZE)
--| +- Scan parquet stores [store, name] PushedFilters: [reverse(name) LIKE '77%'], Statistics(sizeInBytes=202 B, rowCount=10, estimated), tableFileBytes=#
--|
--| == Physical Plan ==
--| Scan parquet stores [store, name] PushedFilters: [reverse(name) LIKE '77%'] {1 row, 8 B, from ANALYZE}
INSERT INTO stores VALUES (177, 'Store 177', 1);
EXPLAIN COST SELECT * FROM sevens;
--| == Optimized Logical Plan ==
--| Scan parquet stores [store, name] PushedFilters: [reverse(name) LIKE '77%'], Statistics(sizeInBytes=207 B, rowCount=10, estimated), tableFileBytes=#
--|
--| == Physical Plan ==
--| Scan parquet stores [store, name] PushedFilters: [reverse(name) LIKE '77%'] {10 rows, 80 B, estimated}
