"""Nested JSON events are flattened, cut into sessions and summed into a funnel."""

import datetime
import json
import tempfile
from typing import Any

from pyspark.sql import DataFrame, Row, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

spark = SparkSession.builder.config("spark.sql.execution.arrow.pyspark.enabled", "true").getOrCreate()
folder = tempfile.mkdtemp()
events = [
    {
        "user": {"id": n % 3, "geo": {"city": ["Pune", "Oslo", None][n % 3]}},
        "at": f"2024-05-0{1 + n // 6}T10:{n * 17 % 60:02}:00Z",
        "kind": ["view", "cart", "view", "buy"][n % 4],
        "items": [{"sku": f"s{k}", "price": k + 0.5} for k in range(n % 3)],
        "extra": json.dumps({"ab": "AB"[n % 2], "depth": n}),
    }
    for n in range(12)
]
with open(f"{folder}/events.json", "w") as file:
    file.write("\n".join(map(json.dumps, events)) + "\n{broken\n")
with open(f"{folder}/cities.json", "w") as file:
    json.dump([{"city": "Pune", "zone": "Asia/Kolkata"}, {"city": "Oslo", "zone": "Europe/Oslo"}], file, indent=2)

raw = spark.read.option("mode", "PERMISSIVE").json(f"{folder}/events.json").cache()
raw.printSchema()
print(raw.filter(F.col("_corrupt_record").isNotNull()).count())
raw = raw.filter("_corrupt_record IS NULL").drop("_corrupt_record")


def flatten(df: DataFrame) -> DataFrame:
    for field in df.schema.fields:
        if isinstance(field.dataType, T.StructType):
            parts = [F.col(f"{field.name}.{name}").alias(f"{field.name}_{name}") for name in field.dataType.names]
            return flatten(df.select("*", *parts).drop(field.name))
        if isinstance(field.dataType, T.ArrayType):
            return flatten(df.withColumn(field.name, F.explode_outer(field.name)))
    return df


flatten(raw).orderBy("at", "items_sku").show(4, truncate=False)
extra = F.schema_of_json(F.lit(raw.select("extra").collect()[0][0]))
cities = spark.read.json(f"{folder}/cities.json", multiLine=True)
clicks = (
    raw.withColumn("extra", F.from_json("extra", extra))
    .select("user.id", "user.geo.*", "kind", "extra.*", F.to_timestamp("at").alias("at"), "items")
    .join(F.broadcast(cities), "city", "left")
    .withColumn("local", F.from_utc_timestamp("at", F.coalesce("zone", F.lit("UTC"))))
    .withColumn("basket", F.aggregate("items", F.lit(0.0), lambda total, item: total + item.price))
)
by_user = Window.partitionBy("id").orderBy("at")
gap = F.col("at").cast("long") - F.lag("at").over(by_user).cast("long")
clicks = clicks.withColumn("session", F.sum((F.coalesce(gap, F.lit(9999)) > 1200).cast("int")).over(by_user))
sessions = clicks.groupBy("id", "session").agg(
    F.min("local"),
    (F.max("at") - F.min("at")).alias("length"),
    F.array_join(F.transform(F.array_sort(F.collect_list(F.struct("at", "kind"))), lambda e: e.kind), ">").alias(
        "path"
    ),
    F.max_by("ab", "at"),
    F.sum("basket"),
)
sessions.orderBy("id", "session").show(truncate=False)
print(sessions.schema, sessions.orderBy("id", "session").first())
clicks.groupBy("ab").pivot("kind").agg(F.countDistinct("id").alias("users"), F.avg("basket").alias("basket")).na.fill(
    0
).sort("ab").show()
clicks.groupBy(F.window("at", "30 minutes"), "ab").count().select("window.start", "ab", "count").sort(
    "start", "ab"
).show(5)
last_hour = Window.partitionBy("id").orderBy(F.unix_timestamp("at")).rangeBetween(-3600, 0)
filled = F.last(F.when(F.col("kind") == "buy", F.col("depth")), ignorenulls=True).over(by_user)
clicks.select("depth", F.count("*").over(last_hour), filled).sort("depth").show()

days = spark.range(1).select(
    F.explode(F.sequence(F.lit(datetime.date(2024, 4, 30)), F.lit("2024-05-03").cast("date"))).alias("day")
)
daily = (
    days.join(clicks, days.day == F.to_date(clicks.at), "left").groupBy(days.day).agg(F.count(clicks.kind).alias("n"))
)
daily.select(
    "*", F.date_format("day", "EEE, d MMM"), F.format_number(F.col("n") / F.sum("n").over(Window.partitionBy()), 2)
).sort("day").show()
print(
    clicks.filter(
        F.col("at").between(datetime.datetime(2024, 5, 2), "2024-05-03") & ~F.col("kind").isin({"view"})
    ).count()
)
table: Any = clicks.select("id", "at", "basket", "items").orderBy("at", "id").limit(2).toPandas()
print(table.to_dict("records"))
nested = clicks.groupBy("id").agg(
    F.map_from_entries(F.sort_array(F.collect_list(F.struct("depth", "kind")))).alias("steps")
)
nested.orderBy("id").write.json(f"{folder}/steps")
print(sorted(row[0] for row in spark.read.text(f"{folder}/steps").collect()))
spark.createDataFrame([Row(a=1, b=Row(c=[1.0], d={"x": None, "y": 2}))]).printSchema()
spark.createDataFrame([{"b": 1, "a": "x"}, {"a": "y", "c": datetime.timedelta(hours=5)}]).show(truncate=False)
