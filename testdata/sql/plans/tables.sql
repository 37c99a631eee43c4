-- The tables of the golden plans in this folder. In the other files, what a statement
-- prints follows it on lines that start with "--|", with # for a time or a buffer's size.
-- To rewrite those lines: go test ./internal/session -run TestPlans -update

-- Half of the sales are in store 0.
CREATE TABLE sales USING parquet AS
SELECT id, if(id % 2 = 0, 0, id DIV 2 % 100) AS store, CAST(id % 1000 AS INT) AS amount, concat('channel ', id % 5) AS channel
FROM range(10000);

CREATE TABLE stores USING parquet AS SELECT id AS store, concat('Store ', id) AS name, id % 4 AS region FROM range(100);

CREATE TABLE regions USING parquet AS SELECT id AS region, concat('Region ', id) AS title FROM range(4);
