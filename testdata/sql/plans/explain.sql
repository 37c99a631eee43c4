CREATE TEMP VIEW revenue AS SELECT name, sum(amount) AS total FROM sales t JOIN stores s USING (store) WHERE amount < 100 GROUP BY name;

EXPLAIN SELECT * FROM revenue ORDER BY total DESC;
--| == Physical Plan ==
--| Sort [total DESC NULLS LAST]
--| +- HashAggregate keys=[name], functions=[sum(amount)]
--|    +- BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--|       :- Scan parquet sales [store, amount] PushedFilters: [(amount < 100), isnotnull(store)]
--|       +- BroadcastExchange
--|          +- Scan parquet stores [store, name] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: broadcast s, which is under the threshold. s is 100 rows, 2 KiB (from the file); the threshold is 10 MiB.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == On Spark ==
--| Spark's plan has 2 shuffles, which no join hint can remove. EXPLAIN SPARK shows it.

EXPLAIN EXTENDED SELECT name FROM stores WHERE region = 1 + 1;
--| == Parsed Logical Plan ==
--| SELECT name
--| FROM stores
--| WHERE (region = (1 + 1))
--|
--| == Analyzed Logical Plan ==
--| name: string
--| Filter (region = CAST((1 + 1) AS BIGINT))
--| +- Scan parquet stores [store, name, region]
--|
--| == Optimized Logical Plan ==
--| Scan parquet stores [name, region] PushedFilters: [(region = 2)]
--|
--| == Physical Plan ==
--| Scan parquet stores [name, region] PushedFilters: [(region = 2)]

EXPLAIN COST SELECT * FROM revenue;
--| == Optimized Logical Plan ==
--| Aggregate keys=[name], functions=[sum(amount)], Statistics(sizeInBytes=2 KiB, rowCount=100, estimated)
--| +- Join Inner, (store = store), Statistics(sizeInBytes=32 KiB, rowCount=1010, estimated)
--|    :- Scan parquet sales [store, amount] PushedFilters: [(amount < 100), isnotnull(store)], Statistics(sizeInBytes=12 KiB, rowCount=1010, estimated), tableFileBytes=#
--|    +- Scan parquet stores [store, name] PushedFilters: [isnotnull(store)], Statistics(sizeInBytes=2 KiB, rowCount=100, from the file), tableFileBytes=#
--|
--| == Physical Plan ==
--| HashAggregate keys=[name], functions=[sum(amount)] {100 rows, 2 KiB, estimated}
--| +- BroadcastHashJoin [t.store], [s.store], Inner, BuildRight {1,010 rows, 16 KiB, estimated}
--|    :- Scan parquet sales [store, amount] PushedFilters: [(amount < 100), isnotnull(store)] {1,010 rows, 12 KiB, estimated}
--|    +- BroadcastExchange {100 rows, 2 KiB, from the file}
--|       +- Scan parquet stores [store, name] PushedFilters: [isnotnull(store)] {100 rows, 2 KiB, from the file}
--|
--| == Joins ==
--| 1. t with s: broadcast s, which is under the threshold. s is 100 rows, 2 KiB (from the file); the threshold is 10 MiB.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == On Spark ==
--| Spark's plan has 1 shuffle, which no join hint can remove. EXPLAIN SPARK shows it.

EXPLAIN FORMATTED SELECT name FROM stores ORDER BY region;
--| == Physical Plan ==
--| Sort (2)
--| +- Scan (1)
--|
--| (1) Scan
--| Output [2]: [name, region]
--| Arguments: parquet stores [name, region]
--| Estimate: 100 rows, 2 KiB, from the file
--|
--| (2) Sort
--| Output [1]: [name]
--| Arguments: [region ASC NULLS FIRST]
--| Estimate: 100 rows, 1.2 KiB, from the file
--|
--| == On Spark ==
--| Spark's plan has 1 shuffle, which no join hint can remove. EXPLAIN SPARK shows it.

EXPLAIN ANALYZE SELECT /*+ SHUFFLE_HASH(s) */ amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| ShuffledHashJoin [t.store], [s.store], Inner, BuildRight
--| :    rows: 10,000 actual, 10,000 estimated; time: #; peak memory: #; exchanged: #; spilled: 0 B
--| :    busiest worker: 100% of the rows, with 1 worker; largest task: 72.8% of the rows, of 4 tasks; hottest keys: 0 (50%)
--| :- Exchange hashpartitioning(store, 2)
--| :  :    rows: 10,000 actual, 10,000 estimated
--| :  +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| :          rows: 10,000 actual, 10,000 estimated; time: #; peak memory: #; row groups skipped: 0 of 1
--| +- Exchange hashpartitioning(store, 2)
--|    :    rows: 100 actual, 100 estimated
--|    +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|            rows: 100 actual, 100 estimated; time: #; peak memory: #; row groups skipped: 0 of 1
--|
--| == Joins ==
--| 1. t with s: shuffle both and hash s, as hinted. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 800 B (from the file).
--| Exchanges: 2 shuffles, 0 broadcasts.
--|
--| == Hints ==
--| SHUFFLE_HASH(s), line 1: applied to join 1
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: #.

-- Each INSERT writes a file, and the footer of one rules it out.
INSERT INTO stores VALUES (500, 'Outlet', 0);
EXPLAIN ANALYZE SELECT name FROM stores WHERE store > 200;
--| == Physical Plan ==
--| Scan parquet stores [store, name] PushedFilters: [(store > 200)]
--|      rows: 1 actual, 61 estimated; time: #; peak memory: #; row groups skipped: 1 of 2
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: #.

-- A write is the top of its plan. Only EXPLAIN ANALYZE carries it out.
CREATE TABLE totals (code VARCHAR(3), n INT, note STRING DEFAULT 'new', day DATE, site INT) PARTITIONED BY (day, site);
EXPLAIN INSERT OVERWRITE totals PARTITION (day = '2024-01-01', site) (code, n, site) SELECT 'a', id, 1 FROM range(5) ORDER BY id DESC;
--| == Physical Plan ==
--| WriteFiles parquet default.totals, overwrite, partitions day=2024-01-01/site [code, n, note, 1]
--| +- Project [1, CAST(a AS VARCHAR(3)) AS code, CAST(id AS INT) AS n, 'new' AS note]
--|    +- Sort [id DESC NULLS LAST]
--|       +- Project [id, 'a', 1]
--|          +- Range start=0, step=1, count=5
EXPLAIN CREATE TABLE copied USING csv AS SELECT id FROM range(3);
--| == Physical Plan ==
--| WriteFiles csv default.copied, create [id]
--| +- Range start=0, step=1, count=3
EXPLAIN ANALYZE CREATE TABLE copied USING csv AS SELECT id FROM range(3);
--| == Physical Plan ==
--| WriteFiles csv default.copied, create [id]
--| :    rows: 3 actual, 3 estimated; time: #; written: 1 file, 6 B
--| +- Range start=0, step=1, count=3
--|         rows: 3 actual, 3 estimated; time: #
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: 0 B.
SELECT (SELECT count(*) FROM totals), (SELECT count(*) FROM copied);
--| [0,3]
