-- This file runs with 4 MiB of memory, in which a table of 200,000 keys does not fit.
SET spark.sql.autoBroadcastJoinThreshold = 100;

EXPLAIN SELECT amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| SortMergeJoin [t.store], [s.store], Inner (provisional)
--| :- Sort [store ASC NULLS FIRST]
--| :  +- Exchange hashpartitioning(store)
--| :     +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- Sort [store ASC NULLS FIRST]
--|    +- Exchange hashpartitioning(store)
--|       +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: shuffle, sort and merge both: neither side is under the threshold. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 800 B (from the file); the threshold is 100 B. Provisional: s runs first, and becomes one shared hash table if it fits in memory.
--| Exchanges: 2 shuffles, 0 broadcasts.

-- The smaller side fits, so it is shared, even as the preserved side.
EXPLAIN ANALYZE SELECT amount FROM stores s LEFT JOIN sales t USING (store);
--| == Physical Plan ==
--| BroadcastHashJoin [s.store], [t.store], LeftOuter, BuildLeft
--| :    rows: 10,000 actual, 10,000 estimated; time: #; peak memory: #; exchanged: #; spilled: 0 B
--| :    busiest worker: 100% of the rows, with 1 worker; hottest keys: 0 (50%)
--| :- BroadcastExchange
--| :  :    rows: 100 actual, 100 estimated
--| :  +- Scan parquet stores [store]
--| :          rows: 100 actual, 100 estimated; time: #; peak memory: #; row groups skipped: 0 of 1
--| +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--|         rows: 10,000 actual, 10,000 estimated; time: #; peak memory: #; row groups skipped: 0 of 1
--|
--| == Joins ==
--| 1. s with t: shuffle, sort and merge both: neither side is under the threshold. s is 100 rows, 800 B (from the file); t is 10,000 rows, 117 KiB (from the file); the threshold is 100 B. Provisional: s runs first, and becomes one shared hash table if it fits in memory.
--|    Changed while running: s was 100 rows, 800 B, which fits in memory, so it became one shared hash table and nothing was shuffled.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: #.

-- It does not fit.
EXPLAIN ANALYZE SELECT a.id FROM range(300000) a FULL JOIN range(200000) b ON a.id = b.id;
--| == Physical Plan ==
--| ShuffledHashJoin [a.id], [b.id], FullOuter, BuildRight
--| :    rows: 300,000 actual, 300,000 estimated; time: #; peak memory: #; exchanged: #; spilled: #
--| :    busiest worker: 100% of the rows, with 1 worker; largest task: 3.2% of the rows, of 192 tasks
--| :- Exchange hashpartitioning(id, 14)
--| :  :    rows: 300,000 actual, 300,000 estimated
--| :  +- Range start=0, step=1, count=300000
--| :          rows: 300,000 actual, 300,000 estimated; time: #
--| +- Exchange hashpartitioning(id, 14)
--|    :    rows: 200,000 actual, 200,000 estimated
--|    +- Range start=0, step=1, count=200000
--|            rows: 200,000 actual, 200,000 estimated; time: #
--|
--| == Joins ==
--| 1. a with b: shuffle, sort and merge both: neither side is under the threshold. a is 300,000 rows, 2.3 MiB (exact); b is 200,000 rows, 1.5 MiB (exact); the threshold is 100 B. Provisional: b runs first, and becomes one shared hash table if it fits in memory.
--|    Changed while running: b was 200,000 rows, 1.5 MiB, too large for one hash table, so the join ran as a shuffled hash join.
--| Exchanges: 2 shuffles, 0 broadcasts.
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: #.

-- A broadcast that does not fit goes on partitioned.
SELECT /*+ BROADCAST(big) */ count(*) FROM range(200000) big JOIN regions r ON big.id = r.region;
--| [4]
--| Warning: BROADCAST(big) was given up: big reached 200,000 rows, 1.5 MiB, more than the join's 1.3 MiB of memory, so it ran as a shuffled hash join. The other side would have fitted: r is 4 rows, 32 B (from the file).

-- With the threshold off, the plan is kept. A partition count that is set is obeyed.
SET spark.sql.autoBroadcastJoinThreshold = -1;
SET spark.sql.shuffle.partitions = 7;
EXPLAIN ANALYZE SELECT name FROM stores FULL JOIN regions USING (region);
--| == Physical Plan ==
--| SortMergeJoin [stores.region], [regions.region], FullOuter
--| :    rows: 100 actual, 100 estimated; time: #; peak memory: #; exchanged: #; spilled: 0 B
--| :    busiest worker: 100% of the rows, with 1 worker; largest task: 48.1% of the rows, of 9 tasks
--| :- Sort [region ASC NULLS FIRST]
--| :  :    rows: 100 actual, 100 estimated
--| :  +- Exchange hashpartitioning(region, 7)
--| :     :    rows: 100 actual, 100 estimated
--| :     +- Scan parquet stores [name, region]
--| :             rows: 100 actual, 100 estimated; time: #; peak memory: #; row groups skipped: 0 of 1
--| +- Sort [region ASC NULLS FIRST]
--|    :    rows: 4 actual, 4 estimated
--|    +- Exchange hashpartitioning(region, 7)
--|       :    rows: 4 actual, 4 estimated
--|       +- Scan parquet regions [region]
--|               rows: 4 actual, 4 estimated; time: #; peak memory: #; row groups skipped: 0 of 1
--|
--| == Joins ==
--| 1. stores with regions: shuffle, sort and merge both: no hint asks for a broadcast. stores is 100 rows, 2 KiB (from the file); regions is 4 rows, 32 B (from the file); automatic broadcast is off.
--| Exchanges: 2 shuffles, 0 broadcasts.
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: #.

-- Without adaptive execution, nothing is provisional.
SET spark.sql.autoBroadcastJoinThreshold = 100;
SET spark.sql.adaptive.enabled = false;
EXPLAIN SELECT amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| SortMergeJoin [t.store], [s.store], Inner
--| :- Sort [store ASC NULLS FIRST]
--| :  +- Exchange hashpartitioning(store, 7)
--| :     +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- Sort [store ASC NULLS FIRST]
--|    +- Exchange hashpartitioning(store, 7)
--|       +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: shuffle, sort and merge both: neither side is under the threshold. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 800 B (from the file); the threshold is 100 B.
--| Exchanges: 2 shuffles, 0 broadcasts.

-- A side that turns out far larger than the other can be is not built after all.
RESET spark.sql.autoBroadcastJoinThreshold;
RESET spark.sql.adaptive.enabled;
EXPLAIN ANALYZE SELECT count(*) FROM range(20000) a JOIN (SELECT id FROM range(1000000) WHERE id DIV 2000000 = 0 AND id DIV 3000000 = 0) b USING (id);
--| == Physical Plan ==
--| HashAggregate keys=[], functions=[count(1)]
--| :    rows: 1 actual, 1 estimated; time: #; peak memory: #
--| +- BroadcastHashJoin [a.id], [b.id], Inner, BuildLeft
--|    :    rows: 20,000 actual, 2,500 estimated; time: #; peak memory: #; exchanged: #; spilled: #
--|    :    busiest worker: 100% of the rows, with 1 worker
--|    :- BroadcastExchange
--|    :  :    rows: 20,000 actual, 20,000 estimated
--|    :  +- Range start=0, step=1, count=20000
--|    :          rows: 20,000 actual, 20,000 estimated; time: #
--|    +- Filter (((id div 2000000) = 0) AND ((id div 3000000) = 0))
--|       :    rows: 1,266,240 actual, 2,500 estimated; time: #
--|       +- Range start=0, step=1, count=1000000
--|               rows: 1,266,240 actual, 1,000,000 estimated; time: #
--|
--| == Joins ==
--| 1. a with b: broadcast b, which is under the threshold. b is 2,500 rows, 20 KiB (estimated); the threshold is 10 MiB.
--|    Changed while running: b passed 262,144 rows, against an estimate of 2,500, so a was built in its place.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == On Spark ==
--| Spark's plan has 1 shuffle, which no join hint can remove. EXPLAIN SPARK shows it.
--|
--| == Run ==
--| Time: #. Parallel time: #. Peak memory of the operators: #.
