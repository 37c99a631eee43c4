INSERT OVERWRITE DIRECTORY 'warehouse/sales' USING parquet SELECT 1 AS id;
INSERT OVERWRITE DIRECTORY 'sales/year=2024' USING parquet SELECT 9.5 AS amount;
INSERT OVERWRITE DIRECTORY 'logs' USING text SELECT 'ERROR' AS line;
INSERT OVERWRITE DIRECTORY 'events.parquet' USING parquet SELECT 1 AS id, 2L AS nanos, '3' AS wide;
INSERT OVERWRITE DIRECTORY 'orders' USING csv OPTIONS (sep ';', header true) SELECT 1 AS id, 'a' AS item;
