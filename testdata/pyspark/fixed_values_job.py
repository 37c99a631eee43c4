from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.master("local[1]").getOrCreate()
rows = spark.range(50)
# docs/spark.md: Random values
for df in (
    rows.withColumn("a", F.expr("uuid()")).withColumn("b", F.expr("uuid()")),
    rows.selectExpr("id", "rand() AS a", "rand() AS b"),
    spark.sql(
        "SELECT id, randstr(20) AS a, concat_ws('', shuffle(split('abcdefghijklmnopqrst', ''))) AS b FROM range(50)"
    ),
):
    drawn = df.collect()
    print(
        drawn == df.collect(), drawn == df.filter("id >= 0").collect(), len({r.a for r in drawn} | {r.b for r in drawn})
    )
print(spark.sql("SELECT uuid()").first() == spark.sql("SELECT uuid()").first())
print(spark.sql("SELECT uuid(), rand(), rand(1), randn() + 1").columns)

spark.sql("DECLARE OR REPLACE bound INT DEFAULT 1")
before = spark.sql("SELECT bound AS n")
spark.sql("SET VAR bound = 2")
after = spark.sql("SELECT bound AS n")
spark.sql("DROP TEMPORARY VARIABLE bound")
print(before.collect(), after.collect())

pairs = spark.createDataFrame([(2, 1), (1, 3), (3, None)], "a int, b int")
print(pairs.orderBy(F.lit(1)).collect(), pairs.orderBy(F.lit(2).desc()).collect())
pairs.fillna(0).printSchema()
pairs.fillna({"a": 0, "b": 1}).printSchema()
