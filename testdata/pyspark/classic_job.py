"""What programs use that were not written for Spark Connect."""

from decimal import Decimal

from pyspark import SparkConf, SparkContext
from pyspark.sql import Row, SparkSession
from pyspark.sql import functions as F

sc = SparkContext.getOrCreate(SparkConf().setAppName("classic"))
spark = SparkSession(sc)
staff = spark.createDataFrame(
    [(1, "Ana", ["go"], 1.5), (2, "Raj", [], None), (2, "Li", None, 3.0), (None, "Bo", ["c", None], 0.0)],
    "id int, name string, skills array<string>, `pay.rate` double",
)

print(staff.toJSON().collect(), staff.toJSON().first(), staff.toJSON().take(1), staff.toJSON().count())
print(staff.rdd.map(lambda row: row.name).collect(), staff.select("id").rdd.flatMap(lambda row: row).collect())
print(staff.select("name", "id").rdd.collectAsMap(), staff.rdd.filter(lambda row: row.id == 2).count())
print(staff.rdd.isEmpty(), staff.filter("id > 5").rdd.isEmpty(), staff.rdd.first())

print(staff.join(staff, staff.id == staff.id).count(), staff.join(staff, staff.id.eqNullSafe(staff.id), "left").count())
print(
    staff.join(staff.filter("id > 1"), (staff.id == staff.id) & (staff["name"] == staff["name"]), "left_anti").count()
)

staff.createOrReplaceTempView("classic_staff")
spark.conf.set("spark.sql.session.timeZone", "Asia/Tokyo")
other = spark.newSession()
print(other.catalog.tableExists("classic_staff"), other.conf.get("spark.sql.session.timeZone"), other.range(3).count())
print(spark.table("classic_staff").count(), spark.newSession().newSession().sql("SELECT 1").first())

spark.sql("DECLARE least_id = 0")
steps = []
for least in 1, 2, 3:
    spark.sql(f"SET VAR least_id = {least}")
    steps.append(staff.filter("id >= least_id").withColumn("least", F.expr("least_id")))
steps[0].createOrReplaceTempView("classic_first")
steps[1].cache()
print([step.count() for step in steps], steps[0].union(steps[1]).groupBy("least").count().orderBy("least").collect())
spark.sql("DROP TEMPORARY VARIABLE least_id")
print(steps[0].count(), spark.table("classic_first").count())

sc.parallelize([(1, "a"), (2, None)], 2).toDF(["n", "s"]).show()
spark.createDataFrame(sc.parallelize(range(3)).map(lambda n: Row(n=n, half=n / 2))).show()
print(spark.createDataFrame(sc.emptyRDD(), "n int").collect(), spark.createDataFrame(staff.rdd, staff.schema).count())
spark.read.json(sc.parallelize(['{"a": 1,\n "b": {"c": "é"}}', '[{"a": 2}, {"a": 3}]'])).show()
spark.read.json(staff.select(F.to_json(F.struct("id")).alias("text")).rdd.map(lambda row: row.text)).printSchema()
prices = staff.select(F.lit(Decimal("1.10")), F.lit(Decimal("0.05")) / Decimal(3), F.col("id") * Decimal("12E+2"))
print(
    [field.dataType for field in prices.schema],
    [str(value) for value in prices.first() or ()],
    staff.describe("id").schema,
)

staff.write.format("noop").mode("overwrite").save()
staff.select("id", "name").write.format("com.databricks.spark.csv").mode("overwrite").save("classic_ids")
print(spark.read.format("com.databricks.spark.csv").load("classic_ids").count())

lists = sc.parallelize([[1], [2, 3]], 2).map(lambda values: values.pop(), preservesPartitioning=True)
print(lists.collect(), lists.collect(), lists.map(lambda n: Row(n=n)).toDF(sampleRatio=1.0).collect())
three = spark.range(0, 9, 1, 3)
kept = three.sample(0.5), three.union(three), three.sortWithinPartitions("id"), three.fillna(0).dropna()
print([df.rdd.getNumPartitions() for df in kept], sc.emptyRDD().getNumPartitions())
