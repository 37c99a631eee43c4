"""What a cache serves while its files change behind its back, and what ends that."""

import shutil
import tempfile
from pathlib import Path

from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.master("local[1]").getOrCreate()
folder = Path(tempfile.mkdtemp())
sql, catalog = spark.sql, spark.catalog


def put(name: str, text: str) -> None:
    (folder / name).parent.mkdir(exist_ok=True)
    (folder / name).write_text(text + "\n")


def show(label: str, df: DataFrame) -> None:
    print(label, sorted(tuple(row) for row in df.collect()))


put("a/1.csv", "1")
sql(f"CREATE TABLE a (x INT) USING csv LOCATION '{folder}/a'")
sql("CACHE TABLE a")
put("a/2.csv", "2")
show("added", spark.table("a"))
show("by path", spark.read.csv(f"{folder}/a"))
show("file", sql("SELECT _metadata.file_name FROM a"))
sql("REFRESH TABLE a")
show("refreshed", spark.table("a"))
put("a/3.csv", "3")
sql("INSERT INTO a VALUES (4)")
show("inserted", spark.table("a"))
sql("CACHE TABLE total AS SELECT sum(x) AS s FROM a")
(folder / "a/1.csv").unlink()
sql("REFRESH TABLE total")
show("its table is still cached", spark.table("total"))
catalog.refreshTable("a")
show("refreshed with its table", spark.table("total"))
sql("ALTER TABLE a RENAME TO b")
print(catalog.isCached("b"), spark.table("b").storageLevel)
sql("CACHE TABLE twice AS SELECT 2 * x AS y FROM b")
catalog.uncacheTable("b")
print(catalog.isCached("b"), catalog.isCached("twice"))
spark.table("b").cache()
print(catalog.isCached("b"))
catalog.clearCache()
print(catalog.isCached("b"))
sql("DROP TABLE b")

spark.range(3).write.parquet(f"{folder}/p")
plain = spark.read.parquet(f"{folder}/p").cache()
odd = plain.where("id % 2 = 1").withColumn("square", F.col("id") * F.col("id")).cache()
print(plain.count(), odd.count())
spark.range(3, 6).write.mode("append").parquet(f"{folder}/p")
print("appended", plain.count(), odd.count())
shutil.rmtree(folder / "p")
show("deleted", plain)
show("joined", odd.join(plain, "id"))
odd.write.parquet(f"{folder}/p/copy")
show("copied", spark.read.parquet(f"{folder}/p/copy"))
catalog.clearCache()

put("v/1.csv", "1")
viewed = spark.read.schema("x INT").csv(f"{folder}/v")
viewed.createOrReplaceTempView("viewed")
viewed.cache()
print(catalog.isCached("viewed"), viewed.count())
put("v/1.csv", "7")
show("rewritten", sql("SELECT * FROM viewed"))
catalog.refreshByPath(str(folder))
show("refreshed by path", sql("SELECT * FROM viewed"))
catalog.dropTempView("viewed")
print(viewed.storageLevel)

spark.range(2).createOrReplaceTempView("inner")
sql("CACHE TABLE outer AS SELECT id + 1 AS n FROM inner")
spark.range(5, 7).createOrReplaceTempView("inner")
show("another view", spark.table("outer"))
shutil.rmtree(folder)
