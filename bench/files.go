package main

import (
	"fmt"
	"path/filepath"
)

// The files suite reads a gigabyte of CSV and writes 20 million rows to Parquet.
var files = suite{
	generate: []string{
		`CREATE VIEW orders AS SELECT i AS order_id, 'c' || (hash(i, 1) % 2000000) AS customer_id, (1 + hash(i, 2) % 350)::INT AS store_id,
			DATE '2020-01-01' + (i // 15000)::INT AS day, ['card', 'cash', 'bank transfer', 'gift, voucher'][1 + (hash(i, 3) % 4)::INT] AS paid_by,
			(hash(i, 4) % 500000) / 100.0 AS amount FROM range(20000000) t(i)`,
		`CREATE VIEW orders_text AS FROM orders`,
	},
	layouts: map[string]layout{"orders_text": {"csv", "HEADER"}},
	listed: []query{
		{
			name: "csv-sum",
			sql: `SELECT count(*) AS n, sum(amount) AS total FROM read_csv('{data}/orders_text.csv', header = true, auto_detect = false,
				columns = {order_id: 'BIGINT', customer_id: 'VARCHAR', store_id: 'INT', day: 'DATE', paid_by: 'VARCHAR', amount: 'DOUBLE'})`,
			spark: `CREATE TEMP VIEW orders_text (order_id BIGINT, customer_id STRING, store_id INT, day DATE, paid_by STRING, amount DOUBLE)
				USING csv OPTIONS (path '{data}/orders_text.csv', header true);
				SELECT count(*) AS n, sum(amount) AS total FROM orders_text`,
		},
		{name: "csv-sum-inferred", sql: `SELECT count(*) AS n, sum(amount) AS total FROM '{data}/orders_text.csv'`},
		{
			name:    "parquet-write",
			sql:     `COPY orders TO '{scratch}/duckdb.parquet'`,
			spark:   `INSERT OVERWRITE DIRECTORY '{scratch}/gsql' USING parquet SELECT * FROM orders`,
			written: &outputs{duck: "duckdb.parquet", gsql: "gsql/*.parquet"},
		},
	},
}

// outputs are the files that each engine writes, within the scratch folder.
type outputs struct{ duck, gsql string }

// checksum is a DuckDB query whose row depends on every value in the files, but not on their order.
func checksum(scratch, pattern string) string {
	return fmt.Sprintf("SELECT count(*), any_value(typeof(t)), sum(hash(t))::VARCHAR FROM '%s' t", filepath.Join(scratch, pattern))
}
