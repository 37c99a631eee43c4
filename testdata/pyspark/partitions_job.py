"""Partitions that the program itself settles, and the seeded values and row ids that follow them."""

from pyspark.sql import SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.getOrCreate()
part = F.spark_partition_id().alias("part")

for start, end, step, parts in (0, 11, 1, 4), (20, -3, -3, 3), (0, 2, 1, 5), (0, 0, 1, 2):
    numbers = spark.range(start, end, step, parts)
    numbers.select("id", part, F.monotonically_increasing_id(), F.rand(7), F.round(F.randn(7), 9)).show()
numbers = spark.range(0, 9000, 1, 7).select((F.col("id") % 5).alias("k"), F.col("id").cast("string").alias("name"))
print(numbers.sample(fraction=0.1, seed=3).count(), [half.count() for half in numbers.randomSplit([0.7, 0.3], seed=11)])
numbers.sampleBy("k", {0: 0.1, 3: 0.5}, seed=2).groupBy("k").count().orderBy("k").show()
numbers.filter("k = 1").select(F.uniform(0, 100, 5).alias("u")).agg(F.sum("u")).show()
spark.sql("SELECT count(*), sum(id) FROM (FROM range(0, 500, 1, 3)) TABLESAMPLE (20 PERCENT) REPEATABLE (4)").show()
spark.sql("SELECT spark_partition_id() p, count(*) FROM range(0, 10, 1, 3) GROUP BY p ORDER BY p").show()

for spread in (
    numbers.repartition(4, "k"),
    numbers.repartition(3, "name", F.col("k") + 1).filter("k > 0"),
    numbers.repartition(4, "k").cache(),
    numbers.repartitionById(3, F.when(F.col("k") > 0, F.col("k") - 3).cast("int")),
    numbers.coalesce(1),
    numbers.coalesce(9),
    numbers.repartition(1),
):
    print(spread.rdd.getNumPartitions(), spread.groupBy(part).count().orderBy("part").collect())
print(numbers.repartition(4, "k").withColumn("row", F.monotonically_increasing_id()).agg(F.sum("row")).first())

few = spark.createDataFrame([(x * x % 17 / 3,) for x in range(40)], "x double")
few.select(F.kurtosis("x"), F.skewness("x"), F.stddev("x"), F.var_pop("x")).show()
