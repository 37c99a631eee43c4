-- Applied, by one of its aliases. The threshold is off, so only a hint can broadcast.
SET spark.sql.autoBroadcastJoinThreshold = -1;
EXPLAIN SELECT /*+ MAPJOIN(s) */ amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--| :- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: broadcast s, as hinted. s is 100 rows, 800 B (from the file); automatic broadcast is off.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == Hints ==
--| MAPJOIN(s), line 1: applied to join 1

-- A hint outranks the sizes.
RESET spark.sql.autoBroadcastJoinThreshold;
EXPLAIN SELECT /*+ SHUFFLE_HASH(t) */ amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| ShuffledHashJoin [t.store], [s.store], Inner, BuildLeft
--| :- Exchange hashpartitioning(store)
--| :  +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- Exchange hashpartitioning(store)
--|    +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: shuffle both and hash t, as hinted. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 800 B (from the file).
--| Exchanges: 2 shuffles, 0 broadcasts.
--|
--| == Hints ==
--| SHUFFLE_HASH(t), line 1: applied to join 1

EXPLAIN SELECT /*+ SHUFFLE_REPLICATE_NL(s) */ amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| CartesianProduct Inner, (t.store = s.store)
--| :- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: test every pair, as hinted. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 800 B (from the file).
--| Exchanges: 0 shuffles, 0 broadcasts.
--|
--| == Hints ==
--| SHUFFLE_REPLICATE_NL(s), line 1: applied to join 1

EXPLAIN SELECT /*+ NO_BROADCAST(s, t) */ amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| SortMergeJoin [t.store], [s.store], Inner
--| :- Sort [store ASC NULLS FIRST]
--| :  +- Exchange hashpartitioning(store)
--| :     +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- Sort [store ASC NULLS FIRST]
--|    +- Exchange hashpartitioning(store)
--|       +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: shuffle, sort and merge both: a hint forbids broadcasting s. t is 10,000 rows, 117 KiB (from the file); s is 100 rows, 800 B (from the file); the threshold is 10 MiB.
--| Exchanges: 2 shuffles, 0 broadcasts.
--|
--| == Hints ==
--| NO_BROADCAST(s, t) for s, line 1: applied to join 1
--| NO_BROADCAST(s, t) for t, line 1: applied to join 1
--|
--| == On Spark ==
--| t with s is a BroadcastHashJoin: broadcast s, which is under the threshold. s is 585 B to Spark, and in truth 100 rows, 800 B (from the file); the threshold is 10 MiB.
--| Spark's plan has 0 shuffles. EXPLAIN SPARK shows it.

-- A hint in a view applies wherever the view is used.
CREATE TEMP VIEW located AS SELECT /*+ MERGE(r) */ store, title FROM stores JOIN regions r USING (region);
EXPLAIN SELECT /*+ REPARTITION(8) */ title FROM sales JOIN located USING (store);
--| == Physical Plan ==
--| BroadcastHashJoin [sales.store], [located.store], Inner, BuildRight
--| :- Scan parquet sales [store] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- SortMergeJoin [stores.region], [r.region], Inner
--|       :- Sort [region ASC NULLS FIRST]
--|       :  +- Exchange hashpartitioning(region)
--|       :     +- Scan parquet stores [store, region] PushedFilters: [isnotnull(region), isnotnull(store)]
--|       +- Sort [region ASC NULLS FIRST]
--|          +- Exchange hashpartitioning(region)
--|             +- Scan parquet regions [region, title] PushedFilters: [isnotnull(region)]
--|
--| == Joins ==
--| 1. stores with r: shuffle, sort and merge both, as hinted. stores is 100 rows, 1.6 KiB (from the file); r is 4 rows, 109 B (from the file).
--| 2. sales with located: broadcast located, which is under the threshold. located is 100 rows, 2.7 KiB (estimated); the threshold is 10 MiB.
--| Exchanges: 2 shuffles, 1 broadcast.
--|
--| == Hints ==
--| REPARTITION(8), line 1: understood: on one machine all workers already share the rows, so it changes nothing
--| MERGE(r), line 1: applied to join 1
--|
--| == On Spark ==
--| sales with located is a BroadcastHashJoin: broadcast sales, which is under the threshold. sales is 16 KiB to Spark, and in truth 10,000 rows, 78 KiB (from the file); the threshold is 10 MiB.
--| Spark's plan has 3 shuffles, 2 of them for joins. EXPLAIN SPARK shows it.

-- A hint follows its table when the joins are reordered.
EXPLAIN SELECT /*+ SHUFFLE_HASH(r) */ amount FROM sales t, regions r, stores s WHERE t.store = s.store AND s.region = r.region;
--| == Physical Plan ==
--| BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--| :- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- ShuffledHashJoin [r.region], [s.region], Inner, BuildLeft
--|       :- Exchange hashpartitioning(region)
--|       :  +- Scan parquet regions [region] PushedFilters: [isnotnull(region)]
--|       +- Exchange hashpartitioning(region)
--|          +- Scan parquet stores [store, region] PushedFilters: [isnotnull(store), isnotnull(region)]
--|
--| == Joins ==
--| 1. r with s: shuffle both and hash r, as hinted. r is 4 rows, 32 B (from the file); s is 100 rows, 1.6 KiB (from the file).
--| 2. t with the result of join 1: broadcast the result of join 1, which is under the threshold. the result of join 1 is 100 rows, 800 B (estimated); the threshold is 10 MiB.
--| Exchanges: 2 shuffles, 1 broadcast.
--|
--| == Hints ==
--| SHUFFLE_HASH(r), line 1: applied to join 1
--|
--| == On Spark ==
--| t with r is a BroadcastNestedLoopJoin: no equality, so every pair is tested: broadcast r, which is under the threshold. r is 254 B to Spark, and in truth 4 rows, 32 B (from the file); the threshold is 10 MiB.
--| the result of join 1 with s is a BroadcastHashJoin: broadcast s, which is under the threshold. s is 878 B to Spark, and in truth 100 rows, 1.6 KiB (from the file); the threshold is 10 MiB.
--| Spark's plan has 0 shuffles. EXPLAIN SPARK shows it.

-- Not applied: the verdict and the warning say the same.
EXPLAIN SELECT /*+ BRODCAST(s), BROADCAST(stores), MERGE(tt) */ amount FROM sales t JOIN stores s USING (store);
--| == Physical Plan ==
--| BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--| :- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- Scan parquet stores [store] PushedFilters: [isnotnull(store)]
--|
--| == Joins ==
--| 1. t with s: broadcast s, which is under the threshold. s is 100 rows, 800 B (from the file); the threshold is 10 MiB.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == Hints ==
--| BRODCAST(s), line 1: not applied: there is no hint BRODCAST; did you mean BROADCAST?
--| BROADCAST(stores), line 1: not applied: stores has the alias s here, and a hint must use the alias
--| MERGE(tt), line 1: not applied: the FROM of its SELECT has no relation tt; did you mean t?
--| Warning: hint BRODCAST(s) not applied: there is no hint BRODCAST; did you mean BROADCAST?
--| Warning: hint BROADCAST(stores) not applied: stores has the alias s here, and a hint must use the alias
--| Warning: hint MERGE(tt) not applied: the FROM of its SELECT has no relation tt; did you mean t?

-- The other verdicts, as warnings alone.
SELECT /*+ BROADCAST(s) */ count(*) FROM stores s LEFT JOIN sales t USING (store);
--| [10000]
--| Warning: hint BROADCAST(s) not applied to join 1: s is the preserved side of a LeftOuter join; only the other side can be broadcast
SELECT /*+ BROADCAST(s) */ count(*) FROM stores s FULL JOIN sales t USING (store);
--| [10000]
--| Warning: hint BROADCAST(s) not applied to join 1: a FULL join keeps the unmatched rows of both sides, so neither can be broadcast
SELECT /*+ SHUFFLE_HASH(s) */ count(*) FROM stores s SEMI JOIN sales t USING (store);
--| [100]
--| Warning: hint SHUFFLE_HASH(s) not applied to join 1: s is the preserved side of a LeftSemi join; only the other side can be built
SELECT /*+ SHUFFLE_REPLICATE_NL(r) */ count(*) FROM stores s LEFT JOIN regions r USING (region);
--| [100]
--| Warning: hint SHUFFLE_REPLICATE_NL(r) not applied to join 1: only an inner join can be a cartesian product
SELECT /*+ MERGE(r) */ count(*) FROM stores s JOIN regions r ON s.region < r.region;
--| [150]
--| Warning: hint MERGE(r) not applied to join 1: the join has no equality to partition by
SELECT /*+ NO_BROADCAST(s, r) */ count(*) FROM stores s LEFT JOIN regions r ON s.region < r.region;
--| [175]
--| Warning: hint NO_BROADCAST(s, r), for s, not applied to join 1: this join cannot run without broadcasting one of its sides
SELECT /*+ BROADCAST(stores) */ count(*) FROM stores;
--| [100]
--| Warning: hint BROADCAST(stores) not applied: there is no join to apply it to
SELECT /*+ BROADCAST(regions) */ count(*) FROM sales JOIN (SELECT store FROM stores JOIN regions USING (region)) s USING (store);
--| [10000]
--| Warning: hint BROADCAST(regions) not applied: the FROM of its SELECT has no relation regions, only sales, s

-- Overridden.
SELECT /*+ MERGE(t), BROADCAST(s) */ count(*) FROM sales t JOIN stores s USING (store);
--| [10000]
--| Warning: hint MERGE(t) not applied to join 1: it is overridden by BROADCAST(s), which takes precedence
SELECT /*+ MERGE(s), BROADCAST(s) */ count(*) FROM sales t JOIN stores s USING (store);
--| [10000]
--| Warning: hint BROADCAST(s) not applied to join 1: it is overridden by MERGE(s), which comes first for s
SELECT /*+ BROADCAST(t, s) */ count(*) FROM sales t JOIN stores s USING (store);
--| [10000]
--| Warning: hint BROADCAST(t, s), for t, not applied to join 1: it is overridden by the same hint on s, the better side to hold
SELECT /*+ BROADCAST(s), NO_BROADCAST(s) */ count(*) FROM sales t JOIN stores s USING (store);
--| [10000]
--| Warning: hint BROADCAST(s) not applied to join 1: NO_BROADCAST overrides it

-- Joins without an equality keep Spark's names, and say how they search.
EXPLAIN SELECT /*+ RANGE_JOIN(b, 10) */ count(*) FROM range(900) a LEFT JOIN range(30) b ON a.id BETWEEN b.id * 5 AND b.id * 5 + 2;
--| == Physical Plan ==
--| HashAggregate keys=[], functions=[count(1)]
--| +- BroadcastNestedLoopJoin LeftOuter, BuildRight, ((a.id >= (b.id * 5)) AND (a.id <= ((b.id * 5) + 2))), range search on [(b.id * 5), ((b.id * 5) + 2)]
--|    :- Range start=0, step=1, count=900
--|    +- BroadcastExchange
--|       +- Range start=0, step=1, count=30
--|
--| == Joins ==
--| 1. a with b: no equality, so Spark would test every pair, and gsql searches a sorted index of the range: broadcast b, which is under the threshold. b is 30 rows, 240 B (exact); the threshold is 10 MiB.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == Hints ==
--| RANGE_JOIN(b, 10), line 1: applied to join 1
--|
--| == On Spark ==
--| Spark's plan has 1 shuffle, which no join hint can remove. EXPLAIN SPARK shows it.
EXPLAIN SELECT /*+ RANGE_JOIN(b, 10) */ count(*) FROM range(900) a JOIN range(30) b ON a.id = b.id OR a.id = b.id + 100;
--| == Physical Plan ==
--| HashAggregate keys=[], functions=[count(1)]
--| +- BroadcastNestedLoopJoin Inner, BuildRight, ((a.id = b.id) OR (a.id = (b.id + 100))), hash lookup for each of 2 alternatives
--|    :- Range start=0, step=1, count=900
--|    +- BroadcastExchange
--|       +- Range start=0, step=1, count=30
--|
--| == Joins ==
--| 1. a with b: no equality, so Spark would test every pair, and gsql looks up each branch of the OR by hash: broadcast b, which is under the threshold. b is 30 rows, 240 B (exact); the threshold is 10 MiB.
--| Exchanges: 0 shuffles, 1 broadcast.
--|
--| == Hints ==
--| RANGE_JOIN(b, 10), line 1: not applied to join 1: the join does not compare its sides by BETWEEN, <, <=, > or >=
--|
--| == On Spark ==
--| Spark's plan has 1 shuffle, which no join hint can remove. EXPLAIN SPARK shows it.
--| Warning: hint RANGE_JOIN(b, 10) not applied to join 1: the join does not compare its sides by BETWEEN, <, <=, > or >=
