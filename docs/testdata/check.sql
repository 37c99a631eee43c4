CREATE DATABASE retail;
CREATE TABLE retail.stores AS SELECT 1 AS store_id;
