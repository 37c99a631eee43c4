"""Which folders of a LOCATION are partitions, and how many partitions a hint leaves."""

import shutil
import tempfile
from pathlib import Path

from pyspark.sql import SparkSession

spark = SparkSession.builder.master("local[1]").getOrCreate()
folder = Path(tempfile.mkdtemp())
sql = spark.sql


def put(k: int) -> None:
    (folder / f"k={k}").mkdir()
    (folder / f"k={k}/1.csv").write_text(f"{k}0\n")


def show(label: str, table: str = "t") -> None:
    sql(f"REFRESH TABLE {table}")
    print(label, sorted(tuple(row) for row in spark.table(table).collect()))


def partitions() -> None:
    print([row[0] for row in sql("SHOW PARTITIONS t").collect()])


for k in 1, 2, 3:
    put(k)
sql(f"CREATE TABLE t (x INT, k INT) USING csv PARTITIONED BY (k) LOCATION '{folder}'")
show("created")
sql("INSERT INTO t VALUES (11, 1)")
show("inserted")
sql("ALTER TABLE t ADD PARTITION (k = 2) PARTITION (k = 9)")
show("added")
partitions()
spark.catalog.recoverPartitions("t")
put(4)
show("recovered, and then one more folder")
shutil.rmtree(folder / "k=2")
sql("MSCK REPAIR TABLE t SYNC PARTITIONS")
show("in step")
sql("INSERT OVERWRITE t VALUES (55, 5)")
partitions()
put(6)
for table, definition in ("inferred", "USING csv"), ("declared", "(x INT, k INT) USING csv"), ("alike", "LIKE t"):
    sql(f"CREATE TABLE {table} {definition} LOCATION '{folder}'")
    show(table, table)
    sql(f"DROP TABLE {table}")
sql("DROP TABLE t")
shutil.rmtree(folder)

numbers = spark.range(0, 100, 1, 5)
print("broadcast", numbers.hint("broadcast").rdd.getNumPartitions())
print("repartition", numbers.hint("repartition", 2).rdd.getNumPartitions())
print("repartition_by_range", numbers.hint("repartition_by_range", 3, "id").rdd.getNumPartitions())
print("coalesce", numbers.hint("coalesce", 2).rdd.getNumPartitions())
print(numbers.hint("coalesce", 9).rdd.getNumPartitions())
