"""What ends a cache or fills it again when a definition changes, and a table that is saved over an earlier output."""

import random
import shutil
import tempfile
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.master("local[1]").getOrCreate()
folder = Path(tempfile.mkdtemp())
sql, catalog = spark.sql, spark.catalog


def rows(df: DataFrame) -> list[tuple[object, ...]]:
    return sorted(tuple(row) for row in df.collect())


spark.udf.register("shifted", lambda x: x + 1, "long")
sql("CACHE TABLE shifts AS SELECT shifted(id) AS n FROM range(2)")
frame = sql("SELECT shifted(id) AS n FROM range(3)").cache()
print(rows(spark.table("shifts")), rows(frame))
spark.udf.register("shifted", lambda x: x + 100, "long")
print("registered again", rows(spark.table("shifts")), rows(frame))

sql("CREATE TEMPORARY FUNCTION given(x INT DEFAULT 1) RETURNS INT RETURN x")
sql("CACHE TABLE defaults AS SELECT given() AS n")
sql("CREATE OR REPLACE TEMPORARY FUNCTION given(x INT DEFAULT 2) RETURNS INT RETURN x")
print("another default", rows(spark.table("defaults")))

epoch = "SELECT CAST(timestamp_seconds(0) AS STRING) AS at"
sql(f"CREATE VIEW epoch AS {epoch}")
sql("CREATE VIEW above AS SELECT at FROM epoch")
for change, zone in ("ALTER VIEW", "Asia/Tokyo"), ("CREATE OR REPLACE VIEW", "UTC"):
    sql("CACHE TABLE epoch")
    sql("CACHE TABLE above")
    sql(f"SET TIME ZONE '{zone}'")
    sql(f"{change} epoch AS {epoch}")
    print(change, rows(spark.table("above")), catalog.isCached("epoch"), catalog.isCached("above"))
sql("DROP VIEW above")
sql("DROP VIEW epoch")

(folder / "in").mkdir()
(folder / "in/1.json").write_text('{"id": 0}\n')
sql(f"CREATE TABLE ids (id BIGINT) USING json LOCATION '{folder}/in'")
sql("CACHE TABLE ids")
draw = F.udf(random.random, "double").asNondeterministic()
drawn = spark.range(1).withColumn("r", draw()).cache()
first = rows(drawn)
named = spark.table("ids").select("id", "_metadata.file_name")
print("beside a file's name", rows(drawn.join(named, "id").drop("file_name")) == first)
sql("ALTER TABLE ids ADD COLUMNS (more INT)")
print("wider", catalog.isCached("ids"))
sql("DROP TABLE ids")

spark.range(5).write.parquet(f"{folder}/out")
for k in 1, 2:
    out = spark.range(2).withColumn("k", F.lit(k)).write.mode("overwrite")
    out.partitionBy("k").option("path", f"{folder}/out").saveAsTable("saved")
    print("saved", rows(spark.table("saved")), rows(spark.read.parquet(f"{folder}/out")))
    sql("DROP TABLE saved")
shutil.rmtree(folder)
