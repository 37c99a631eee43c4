CREATE TABLE shops AS SELECT 1 AS shop, 'North' AS region;
CREATE TABLE sales AS SELECT 1 AS shop, 9.50 AS amount, DATE '2024-02-01' AS day;
CREATE TABLE staged AS TABLE sales;
CREATE TABLE loaded AS TABLE sales;
CREATE TABLE raw AS SELECT '{"user": {"id": 7}, "items": [{"sku": "a", "unit price": 2.5}]}' AS body;
