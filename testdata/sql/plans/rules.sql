-- Each rule has a plan where it fires, and then one where it must not.
-- "Rules" lists those that changed the plan.

-- ScaleCountedViews: an analyzed view's row count still counts after filters move into it.
CREATE TEMP VIEW sevens AS SELECT store FROM stores WHERE name LIKE '%77';
CREATE TEMP VIEW eights AS SELECT store FROM stores WHERE name LIKE '%88';
ANALYZE TABLE sevens COMPUTE STATISTICS;
SET spark.sql.autoBroadcastJoinThreshold = 50;
EXPLAIN SELECT id FROM sales JOIN sevens USING (store) WHERE store > 0;
--| BroadcastHashJoin [sales.store], [sevens.store], Inner, BuildRight
--| :- Scan parquet sales [id, store] PushedFilters: [(store > 0)]
--| +- BroadcastExchange
--|    +- Scan parquet stores [store, name] PushedFilters: [name LIKE '%77', (store > 0)]
--| Rules: [ScaleCountedViews FoldConstants PushFilters DropInferredTests PruneColumns]
EXPLAIN SELECT id FROM sales JOIN eights USING (store) WHERE store > 0;
--| SortMergeJoin [sales.store], [eights.store], Inner (provisional)
--| :- Sort [store ASC NULLS FIRST]
--| :  +- Exchange hashpartitioning(store)
--| :     +- Scan parquet sales [id, store] PushedFilters: [(store > 0)]
--| +- Sort [store ASC NULLS FIRST]
--|    +- Exchange hashpartitioning(store)
--|       +- Scan parquet stores [store, name] PushedFilters: [name LIKE '%88', (store > 0)]
--| Rules: [FoldConstants PushFilters DropInferredTests PruneColumns]
RESET spark.sql.autoBroadcastJoinThreshold;

-- FoldConstants: not a constant that fails, as no row may reach it.
EXPLAIN SELECT id FROM sales WHERE amount > 2 * 50L AND (1 = 1 OR store = 3);
--| Scan parquet sales [id, amount] PushedFilters: [(amount > 100)]
--| Rules: [FoldConstants PushFilters PruneColumns]
EXPLAIN SELECT CASE WHEN id < 0L THEN 1L DIV 0L END AS x FROM sales;
--| Project [CASE WHEN (id < 0) THEN (1 div 0) END AS x]
--| +- Scan parquet sales [id]
--| Rules: [PruneColumns]

-- PushFilters: through a join, to both sides and making it inner; not below a limit, nor into the padded side.
EXPLAIN SELECT amount FROM sales t LEFT JOIN stores s ON t.store = s.store WHERE s.store < 10;
--| BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--| :- Scan parquet sales [store, amount] PushedFilters: [(store < 10)]
--| +- BroadcastExchange
--|    +- Scan parquet stores [store] PushedFilters: [(store < 10)]
--| Rules: [FoldConstants PushFilters DropInferredTests PruneColumns]
EXPLAIN SELECT * FROM (SELECT id FROM sales LIMIT 10) WHERE id > 5;
--| Filter (id > 5)
--| +- Limit 10
--|    +- Scan parquet sales [id]
--| Rules: [FoldConstants PruneColumns]
EXPLAIN SELECT amount FROM sales t LEFT JOIN stores s ON t.store = s.store WHERE s.name IS NULL;
--| Filter isnull(name)
--| +- BroadcastHashJoin [t.store], [s.store], LeftOuter, BuildRight
--|    :- Scan parquet sales [store, amount]
--|    +- BroadcastExchange
--|       +- Scan parquet stores [store, name] PushedFilters: [isnotnull(store)]
--| Rules: [PushFilters PruneColumns]

-- Decorrelate: a subquery that reads no outer column needs no join.
EXPLAIN SELECT name FROM stores s WHERE 500 < (SELECT avg(amount) FROM sales t WHERE t.store = s.store);
--| BroadcastHashJoin [stores.store], [sales.store], Inner, BuildRight
--| :- Scan parquet stores [store, name] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- Filter (500.0 < avg(amount))
--|       +- HashAggregate keys=[store], functions=[avg(amount)]
--|          +- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| Rules: [FoldConstants Decorrelate PushFilters PruneColumns]
EXPLAIN SELECT name FROM stores WHERE region = (SELECT max(region) FROM regions);
--| Scan parquet stores [name, region] PushedFilters: [(region = subquery#1)]
--| Subquery subquery#1
--| +- HashAggregate keys=[], functions=[max(region)]
--|    +- Scan parquet regions [region]
--| Rules: [PushFilters PruneColumns]

-- SplitNotIn: one column needs no split.
EXPLAIN SELECT name FROM stores WHERE (store, region) NOT IN (SELECT store, id FROM sales);
--| BroadcastNestedLoopJoin LeftAnti, BuildRight, ((isnull(stores.store) OR isnull(stores.region)) AND ((stores.store = sales.store) OR isnull((stores.store = sales.store))) AND ((stores.region = sales.id) OR isnull((stores.region = sales.id))))
--| :- BroadcastNestedLoopJoin LeftAnti, BuildRight, (((stores.store = sales.store) OR isnull((stores.store = sales.store))) AND ((stores.region = sales.id) OR isnull((stores.region = sales.id))))
--| :  :- BroadcastHashJoin [stores.store, stores.region], [sales.store, sales.id], LeftAnti, BuildRight
--| :  :  :- Scan parquet stores [store, name, region]
--| :  :  +- BroadcastExchange
--| :  :     +- Scan parquet sales [id, store] PushedFilters: [isnotnull(store), isnotnull(id)]
--| :  +- BroadcastExchange
--| :     +- Scan parquet sales [id, store] PushedFilters: [(isnull(store) OR isnull(id))]
--| +- BroadcastExchange
--|    +- Scan parquet sales [id, store]
--| Rules: [SplitNotIn InlineSubplans PushFilters PruneColumns]
EXPLAIN SELECT name FROM stores WHERE store NOT IN (SELECT store FROM sales);
--| BroadcastHashJoin [stores.store], [sales.store], LeftAnti, BuildRight, null-aware
--| :- Scan parquet stores [store, name]
--| +- BroadcastExchange
--|    +- Scan parquet sales [store]
--| Rules: [PruneColumns]

-- InlineSubplans: not one that would give its readers different rows.
EXPLAIN WITH w AS (SELECT store FROM stores) SELECT * FROM w UNION ALL SELECT * FROM w;
--| Union
--| :- Scan parquet stores [store]
--| +- Scan parquet stores [store]
--| Rules: [InlineSubplans PruneColumns]
EXPLAIN WITH w AS (SELECT rand(1) AS x FROM stores) SELECT * FROM w UNION ALL SELECT * FROM w;
--| Union
--| :- CTEScan w#1 [x]
--| +- CTEScan w#1 [x]
--| CTE w#1, computed once
--| +- Project [rand(1) AS x]
--|    +- Scan parquet stores []
--| Rules: [PruneColumns]

-- RemoveSorts: not one that decides which rows a limit keeps.
EXPLAIN SELECT max(id) FROM (SELECT id FROM sales ORDER BY amount);
--| HashAggregate keys=[], functions=[max(id)]
--| +- Scan parquet sales [id]
--| Rules: [RemoveSorts PruneColumns]
EXPLAIN SELECT max(id) FROM (SELECT id FROM sales ORDER BY amount LIMIT 5);
--| HashAggregate keys=[], functions=[max(id)]
--| +- TakeOrderedAndProject limit=5, orderBy=[amount ASC NULLS FIRST]
--|    +- Scan parquet sales [id, amount]
--| Rules: [PruneColumns TopN]

-- PushLimits: not below an aggregate.
EXPLAIN SELECT upper(name) AS loud FROM stores LIMIT 3;
--| Project [upper(name) AS loud]
--| +- Limit 3
--|    +- Scan parquet stores [name]
--| Rules: [PushLimits PruneColumns]
EXPLAIN SELECT region, count(*) FROM stores GROUP BY region LIMIT 3;
--| Limit 3
--| +- HashAggregate keys=[region], functions=[count(1)]
--|    +- Scan parquet stores [region]
--| Rules: [PruneColumns]

-- PruneColumns: not a column that DISTINCT compares.
EXPLAIN SELECT store FROM (SELECT store, sum(amount), max(channel) FROM sales GROUP BY store);
--| HashAggregate keys=[store], functions=[]
--| +- Scan parquet sales [store]
--| Rules: [PruneColumns]
EXPLAIN SELECT region FROM (SELECT DISTINCT region, name FROM stores);
--| HashAggregate keys=[region, name], functions=[]
--| +- Scan parquet stores [name, region]
--| Rules: [PruneColumns]

-- ReorderJoins: no cross product is left; outer joins stay as written.
EXPLAIN SELECT amount FROM sales t, regions r, stores s WHERE t.store = s.store AND s.region = r.region AND title = 'Region 1';
--| BroadcastHashJoin [t.store], [s.store], Inner, BuildRight
--| :- Scan parquet sales [store, amount] PushedFilters: [isnotnull(store)]
--| +- BroadcastExchange
--|    +- BroadcastHashJoin [r.region], [s.region], Inner, BuildLeft
--|       :- BroadcastExchange
--|       :  +- Scan parquet regions [region, title] PushedFilters: [(title = 'Region 1'), isnotnull(region)]
--|       +- Scan parquet stores [store, region] PushedFilters: [isnotnull(store), isnotnull(region)]
--| Rules: [PushFilters PruneColumns ReorderJoins]
EXPLAIN SELECT amount, title FROM sales LEFT JOIN stores USING (store) FULL JOIN regions USING (region);
--| SortMergeJoin [stores.region], [regions.region], FullOuter (provisional)
--| :- Sort [region ASC NULLS FIRST]
--| :  +- Exchange hashpartitioning(region)
--| :     +- BroadcastHashJoin [sales.store], [stores.store], LeftOuter, BuildRight
--| :        :- Scan parquet sales [store, amount]
--| :        +- BroadcastExchange
--| :           +- Scan parquet stores [store, region] PushedFilters: [isnotnull(store)]
--| +- Sort [region ASC NULLS FIRST]
--|    +- Exchange hashpartitioning(region)
--|       +- Scan parquet regions [region, title]
--| Rules: [PushFilters PruneColumns]

-- AggregateBeforeRollup: a median cannot be put together from parts.
EXPLAIN SELECT store, channel, sum(amount) FROM sales GROUP BY ROLLUP (store, channel);
--| Project [sum(amount), store, channel]
--| +- Project [store, channel, sum(amount)]
--|    +- HashAggregate keys=[store, channel, grouping_id()], functions=[sum(sum(amount))]
--|       +- Expand [[store, channel, 0], [store, NULL, 1], [NULL, NULL, 3]], [store, channel, grouping_id()]
--|          +- HashAggregate keys=[store, channel], functions=[sum(amount)]
--|             +- Scan parquet sales [store, amount, channel]
--| Rules: [PruneColumns AggregateBeforeRollup]
EXPLAIN SELECT store, channel, median(amount) FROM sales GROUP BY ROLLUP (store, channel);
--| Project [median(amount), store, channel]
--| +- HashAggregate keys=[store, channel, grouping_id()], functions=[median(CAST(amount AS DOUBLE))]
--|    +- Expand [[store, channel, 0], [store, NULL, 1], [NULL, NULL, 3]], [store, channel, grouping_id()]
--|       +- Scan parquet sales [store, amount, channel]
--| Rules: [PruneColumns]

-- SplitDistinct: only for DISTINCT.
EXPLAIN SELECT channel, count(DISTINCT store), sum(amount) FROM sales GROUP BY channel;
--| Project [channel, count(DISTINCT store), sum(amount)]
--| +- HashAggregate keys=[channel], functions=[count(store), sum(sum(amount))]
--|    +- HashAggregate keys=[channel, store], functions=[sum(amount)]
--|       +- Scan parquet sales [store, amount, channel]
--| Rules: [PruneColumns SplitDistinct]
EXPLAIN SELECT channel, count(store), sum(amount) FROM sales GROUP BY channel;
--| HashAggregate keys=[channel], functions=[count(store), sum(amount)]
--| +- Scan parquet sales [store, amount, channel]
--| Rules: [PruneColumns]

-- WindowGroupLimit: not where the window computes more than ranks.
EXPLAIN SELECT id FROM (SELECT id, rank() OVER (PARTITION BY store ORDER BY amount) AS r FROM sales) WHERE r <= 3;
--| Filter (RANK() OVER (PARTITION BY store ORDER BY amount ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) <= 3)
--| +- Window [rank()], partitionBy=[store], orderBy=[amount ASC NULLS FIRST]
--|    +- WindowGroupLimit limit=3, partitionBy=[store], orderBy=[amount ASC NULLS FIRST]
--|       +- Scan parquet sales [id, store, amount]
--| Rules: [PushFilters PruneColumns WindowGroupLimit]
EXPLAIN SELECT id, n FROM (SELECT id, rank() OVER w AS r, lead(id) OVER w AS n FROM sales WINDOW w AS (ORDER BY amount)) WHERE r <= 3;
--| Project [id, lead(id, 1, NULL) OVER (ORDER BY amount ASC NULLS FIRST ROWS BETWEEN 1 FOLLOWING AND 1 FOLLOWING) AS n]
--| +- Filter (RANK() OVER (ORDER BY amount ASC NULLS FIRST ROWS BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW) <= 3)
--|    +- Window [rank(), lead(id)], partitionBy=[], orderBy=[amount ASC NULLS FIRST]
--|       +- Scan parquet sales [id, amount]
--| Rules: [PushFilters PruneColumns]

-- PlanScans: settles any filter on partition columns, but not one that fails for some partition.
CREATE TABLE parted PARTITIONED BY (day) AS SELECT id, CAST(id % 4 AS STRING) AS day FROM range(400) UNION ALL SELECT 0, 'none';
EXPLAIN SELECT id FROM parted WHERE length(day) = 1 AND day % 2 = 0 AND id > 5;
--| Scan parquet parted [id] PartitionFilters: [(length(day) = 1), ((CAST(day AS BIGINT) % 2) = 0)] keep 2 of 5 files PushedFilters: [(id > 5)]
--| Rules: [FoldConstants PushFilters PlanScans PruneColumns]
EXPLAIN SELECT id FROM parted WHERE id > 5 AND day % 2 = 0;
--| Scan parquet parted [id, day] PushedFilters: [(id > 5), ((CAST(day AS BIGINT) % 2) = 0)]
--| Rules: [FoldConstants PushFilters]

-- GatherJointCalls: not where every call is made for only some rows.
EXPLAIN SELECT get_json_object(channel, '$.a'), max(get_json_object(channel, '$.b')) FROM sales GROUP BY 1;
--| Project [max(get_json_object(channel, $.b)), get_json_object(channel, $.a)]
--| +- HashAggregate keys=[get_json_object(channel, $.a)], functions=[max(get_json_object(channel, '$.b'))]
--|    +- Project [get_json_object(channel, '$.b'), get_json_object(channel, '$.a') AS get_json_object(channel, $.a)]
--|       +- Project [get_json_object(channel, '$.a'), get_json_object(channel, '$.b')]
--|          +- Scan parquet sales [channel]
--| Rules: [PruneColumns GatherJointCalls]
EXPLAIN SELECT if(id = 1, get_json_object(channel, '$.a'), ''), if(id = 2, get_json_object(channel, '$.b'), '') FROM sales;
--| Project [CASE WHEN (id = 1) THEN get_json_object(channel, '$.a') ELSE '' END AS (IF((id = 1), get_json_object(channel, $.a), )), CASE WHEN (id = 2) THEN get_json_object(channel, '$.b') ELSE '' END AS (IF((id = 2), get_json_object(channel, $.b), ))]
--| +- Scan parquet sales [id, channel]
--| Rules: [FoldConstants PruneColumns]

-- ExtractFields and PruneFields: not where the whole value is needed.
CREATE TABLE orders AS SELECT id, named_struct('city', string(id % 7), 'zip', id) AS address, array(named_struct('sku', id, 'n', 2)) AS items FROM range(40000);
EXPLAIN SELECT address.city, item.sku, size(items) FROM orders LATERAL VIEW explode(items) AS item WHERE address.zip < 5;
--| Project [address.city AS city, item.sku AS sku, size(items)]
--| +- Generate explode(items), [item]
--|    +- Scan parquet orders [items, address.zip, address.city] ReadFields: [items.sku] PushedFilters: [(address.zip < 5)]
--| Rules: [FoldConstants PushFilters ExtractFields PruneColumns PruneFields]
EXPLAIN SELECT address.city, to_json(first(items)) FROM orders GROUP BY address;
--| Project [address.city AS city, to_json(first(items))]
--| +- HashAggregate keys=[address], functions=[first(items)]
--|    +- Scan parquet orders [address, items]
--| Rules: [PruneColumns]

-- FetchLate: only for few rows of many.
EXPLAIN SELECT upper(address.city), items FROM orders ORDER BY -id LIMIT 2;
--| Project [items, upper(address.city)]
--| +- Fetch orders [items, address.city]
--|    +- TakeOrderedAndProject limit=2, orderBy=[(- id) ASC NULLS FIRST]
--|       +- Project [position, (- id)]
--|          +- Scan parquet orders [id, position]
--| Rules: [ExtractFields PruneColumns TopN FetchLate]
EXPLAIN SELECT upper(address.city), items FROM orders ORDER BY -id LIMIT 200;
--| TakeOrderedAndProject limit=200, orderBy=[(- id) ASC NULLS FIRST]
--| +- Project [items, upper(address.city), (- id)]
--|    +- Project [id, items, upper(address.city)]
--|       +- Scan parquet orders [id, items, address.city]
--| Rules: [ExtractFields PruneColumns TopN]

-- IsolateSeeded: a call that only some rows reach moves together with what decides that.
EXPLAIN SELECT concat('c', CAST(rand(1) * 20 AS INT)), if(id > 3, rand(2), 0) + 1 FROM range(9) WHERE id > 0 AND rand(3) < 0.5;
--| Project [concat('c', CAST(CAST((drawn * 20.0) AS INT) AS STRING)) AS concat(c, CAST((rand(1) * 20) AS INT)), (drawn + 1.0) AS ((IF((id > 3), rand(2), 0)) + 1)]
--| +- Project [rand(1) AS drawn, CASE WHEN (id > 3) THEN rand(2) ELSE 0.0 END AS drawn]
--|    +- Filter (drawn < 0.5)
--|       +- Project [id, rand(3) AS drawn]
--|          +- Filter (id > 0)
--|             +- Range start=0, step=1, count=9
--| Rules: [FoldConstants PushFilters IsolateSeeded]
EXPLAIN SELECT rand(1), rand() * 2 > 1 FROM range(9) LIMIT 1;
--| Limit 1
--| +- Project [drawn AS rand(1), ((rand() * 2.0) > 1.0) AS ((rand() * 2) > 1)]
--|    +- Project [rand(1) AS drawn]
--|       +- Range start=0, step=1, count=9
--| Rules: [FoldConstants IsolateSeeded]
EXPLAIN SELECT rand(1) FROM range(9);
--| Project [rand(1)]
--| +- Range start=0, step=1, count=9
--| Rules: []

-- AggregateBeforeJoin: not for count(*) of a side that is padded with NULLs, nor for a value that may fail on a row without a match.
CREATE TABLE visits AS SELECT int(id % 60000) AS who, int(id) AS n FROM range(300000);
EXPLAIN SELECT u.id, count(v.n), avg(v.n) FROM range(50000) u LEFT JOIN visits v ON u.id = v.who GROUP BY u.id;
--| Project [id, coalesce(count(n), 0) AS count(n), try_divide(avg(n), CAST(avg(n) AS DOUBLE)) AS avg(n)]
--| +- HashAggregate keys=[id], functions=[sum(count(n)), sum(avg(n)), sum(avg(n))]
--|    +- BroadcastHashJoin [u.id], [CAST(v.who AS BIGINT)], LeftOuter, BuildRight
--|       :- Range start=0, step=1, count=50000
--|       +- BroadcastExchange
--|          +- Project [who, count(n), avg(n), avg(n), CAST(who AS BIGINT)]
--|             +- HashAggregate keys=[who], functions=[count(n), sum(CAST(n AS DOUBLE)), count(CAST(n AS DOUBLE))]
--|                +- Scan parquet visits [who, n] PushedFilters: [isnotnull(who)]
--| Rules: [PushFilters AggregateBeforeJoin]
EXPLAIN SELECT u.id, count(*) FROM range(50000) u LEFT JOIN visits v ON u.id = v.who GROUP BY u.id;
--| HashAggregate keys=[id], functions=[count(1)]
--| +- BroadcastHashJoin [u.id], [CAST(v.who AS BIGINT)], LeftOuter, BuildRight
--|    :- Range start=0, step=1, count=50000
--|    +- BroadcastExchange
--|       +- Project [who, CAST(who AS BIGINT)]
--|          +- Scan parquet visits [who] PushedFilters: [isnotnull(who)]
--| Rules: [PushFilters PruneColumns]
EXPLAIN SELECT u.id, sum(1 / v.n) FROM range(1, 60000) u JOIN visits v ON u.id = v.who GROUP BY u.id;
--| HashAggregate keys=[id], functions=[sum((1.0 / CAST(n AS DOUBLE)))]
--| +- BroadcastHashJoin [u.id], [CAST(v.who AS BIGINT)], Inner, BuildLeft
--|    :- BroadcastExchange
--|    :  +- Range start=1, step=1, count=59999
--|    +- Project [who, n, CAST(who AS BIGINT)]
--|       +- Scan parquet visits [who, n] PushedFilters: [isnotnull(who)]
--| Rules: [FoldConstants PushFilters DropInferredTests]

-- JoinWindowTotals: not for a running total, and not with broadcasts off.
EXPLAIN SELECT n / sum(n) OVER (PARTITION BY who % 7) FROM visits;
--| Project [(CAST(n AS DOUBLE) / CAST(sum(n) OVER (PARTITION BY (who % 7) ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING) AS DOUBLE))]
--| +- BroadcastHashJoin [(who % 7)], [(who % 7)], Inner, BuildRight
--|    :- Project [n, (who % 7)]
--|    :  +- Scan parquet visits [who, n]
--|    +- BroadcastExchange
--|       +- HashAggregate keys=[(who % 7)], functions=[sum(n)]
--|          +- Project [n, (who % 7)]
--|             +- Scan parquet visits [who, n]
--| Rules: [JoinWindowTotals]
EXPLAIN SELECT sum(n) OVER (PARTITION BY who % 7 ORDER BY n) FROM visits;
--| Project [sum(n) OVER (PARTITION BY (who % 7) ORDER BY n ASC NULLS FIRST RANGE BETWEEN UNBOUNDED PRECEDING AND CURRENT ROW)]
--| +- Window [sum(n)], partitionBy=[(who % 7)], orderBy=[n ASC NULLS FIRST]
--|    +- Project [n, (who % 7)]
--|       +- Scan parquet visits [who, n]
--| Rules: []
SET spark.sql.autoBroadcastJoinThreshold = -1;
EXPLAIN SELECT sum(n) OVER (PARTITION BY who % 7) FROM visits;
--| Project [sum(n) OVER (PARTITION BY (who % 7) ROWS BETWEEN UNBOUNDED PRECEDING AND UNBOUNDED FOLLOWING)]
--| +- Window [sum(n)], partitionBy=[(who % 7)], orderBy=[]
--|    +- Project [n, (who % 7)]
--|       +- Scan parquet visits [who, n]
--| Rules: []
RESET spark.sql.autoBroadcastJoinThreshold;

-- On one machine there is nothing to repartition.
EXPLAIN SELECT /*+ REPARTITION(4) */ id FROM range(10) DISTRIBUTE BY id % 2;
--| Range start=0, step=1, count=10
--|
--| == Hints ==
--| REPARTITION(4), line 1: understood: on one machine all workers already share the rows, so it changes nothing
--| Rules: [RemoveRepartitions FoldConstants PruneColumns]

-- Where the right side is missing the condition is false, so the join is inner. With >= it is not.
EXPLAIN SELECT a.id FROM range(10) a LEFT JOIN range(5) b ON a.id = b.id WHERE coalesce(b.id, 0) > 0;
--| BroadcastHashJoin [a.id], [b.id], Inner, BuildRight
--| :- Filter (coalesce(id, 0) > 0)
--| :  +- Range start=0, step=1, count=10
--| +- BroadcastExchange
--|    +- Filter (coalesce(id, 0) > 0)
--|       +- Range start=0, step=1, count=5
--| Rules: [FoldConstants PushFilters DropInferredTests]
EXPLAIN SELECT a.id FROM range(10) a LEFT JOIN range(5) b ON a.id = b.id WHERE coalesce(b.id, 0) >= 0;
--| Filter (coalesce(id, 0) >= 0)
--| +- BroadcastHashJoin [a.id], [b.id], LeftOuter, BuildRight
--|    :- Range start=0, step=1, count=10
--|    +- BroadcastExchange
--|       +- Range start=0, step=1, count=5
--| Rules: [FoldConstants PushFilters DropInferredTests]

-- AvoidRepeats: not where the rows are counted, and not against a hint.
CREATE TABLE stays AS SELECT int(id % 500) AS room, int(id) AS n FROM range(200000);
EXPLAIN SELECT DISTINCT a.n FROM stays a JOIN stays b ON a.room = b.room AND a.n < b.n;
--| HashAggregate keys=[n], functions=[]
--| +- BroadcastHashJoin [a.room], [b.room], LeftSemi, BuildRight, (a.n < b.n), range search on [b.n]
--|    :- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--|    +- BroadcastExchange
--|       +- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--| Rules: [PushFilters AvoidRepeats]
EXPLAIN SELECT count(a.n) FROM stays a JOIN stays b ON a.room = b.room AND a.n < b.n;
--| HashAggregate keys=[], functions=[count(n)]
--| +- BroadcastHashJoin [a.room], [b.room], Inner, BuildRight, (a.n < b.n), range search on [b.n]
--|    :- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--|    +- BroadcastExchange
--|       +- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--| Rules: [PushFilters]
EXPLAIN SELECT /*+ BROADCAST(a) */ DISTINCT a.n FROM stays a JOIN stays b ON a.room = b.room AND a.n < b.n;
--| HashAggregate keys=[n], functions=[]
--| +- BroadcastHashJoin [a.room], [b.room], Inner, BuildLeft, (a.n < b.n), range search on [a.n]
--|    :- BroadcastExchange
--|    :  +- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--|    +- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--| Rules: [PushFilters]
EXPLAIN SELECT room FROM stays WHERE n % 2 = 0 INTERSECT SELECT room FROM stays;
--| HashAggregate keys=[room], functions=[]
--| +- BroadcastHashJoin [stays.room], [stays.room], LeftSemi, BuildRight
--|    :- HashAggregate keys=[room], functions=[]
--|    :  +- Scan parquet stays [room, n] PushedFilters: [((n % 2) = 0)]
--|    +- BroadcastExchange
--|       +- HashAggregate keys=[room], functions=[]
--|          +- Scan parquet stays [room]
--| Rules: [PushFilters PruneColumns AvoidRepeats]
EXPLAIN SELECT count(*) FROM stays a WHERE room IN (SELECT room FROM stays WHERE n > 5);
--| HashAggregate keys=[], functions=[count(1)]
--| +- BroadcastHashJoin [stays.room], [stays.room], LeftSemi, BuildRight
--|    :- Scan parquet stays [room] PushedFilters: [isnotnull(room)]
--|    +- BroadcastExchange
--|       +- HashAggregate keys=[room], functions=[]
--|          +- Scan parquet stays [room, n] PushedFilters: [(n > 5), isnotnull(room)]
--| Rules: [PushFilters PruneColumns AvoidRepeats]
-- A side that a far smaller one filters stays as it is, except the one that NOT IN must build.
EXPLAIN SELECT id FROM range(10) WHERE int(id) IN (SELECT room FROM stays);
--| BroadcastHashJoin [int(CAST(id AS INT))], [stays.room], LeftSemi, BuildRight
--| :- Project [id, int(CAST(id AS INT))]
--| :  +- Range start=0, step=1, count=10
--| +- BroadcastExchange
--|    +- Scan parquet stays [room] PushedFilters: [isnotnull(room)]
--| Rules: [PushFilters DropInferredTests PruneColumns]
EXPLAIN SELECT id FROM range(10) WHERE int(id) NOT IN (SELECT room FROM stays);
--| BroadcastHashJoin [id], [stays.room], LeftAnti, BuildRight, null-aware
--| :- Project [id, int(CAST(id AS INT))]
--| :  +- Range start=0, step=1, count=10
--| +- BroadcastExchange
--|    +- HashAggregate keys=[room], functions=[]
--|       +- Scan parquet stays [room]
--| Rules: [PruneColumns AvoidRepeats]
-- So does one whose repeats went with its own join.
EXPLAIN SELECT a.n FROM stays a JOIN stays b ON a.room = b.room INTERSECT SELECT n FROM stays;
--| HashAggregate keys=[n], functions=[]
--| +- BroadcastHashJoin [a.n], [stays.n], LeftSemi, BuildRight
--|    :- BroadcastHashJoin [a.room], [b.room], LeftSemi, BuildRight
--|    :  :- Scan parquet stays [room, n] PushedFilters: [isnotnull(room)]
--|    :  +- BroadcastExchange
--|    :     +- HashAggregate keys=[room], functions=[]
--|    :        +- Scan parquet stays [room] PushedFilters: [isnotnull(room)]
--|    +- BroadcastExchange
--|       +- Scan parquet stays [n]
--| Rules: [PushFilters PruneColumns AvoidRepeats]
