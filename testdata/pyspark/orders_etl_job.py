"""A nightly load: dirty CSV files are cleaned, checked, enriched and written by day."""

import os
import tempfile
from functools import reduce

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql import types as T

spark = SparkSession.builder.appName("orders").enableHiveSupport().getOrCreate()
folder = tempfile.mkdtemp()
with open(f"{folder}/orders.csv", "w") as file:
    file.write(
        "Order ID;Customer;Placed At;Amount;Status;Tags\n"
        "1; ana ;03/01/2024 10:15;1,200.50;PAID;gift|rush\n"
        "2;Raj;03/01/2024 23:59;80;paid;\n"
        "2;Raj;04/01/2024 08:00;85;Refunded;late\n"
        "3;N/A;04/01/2024 12:00;abc;PAID;rush\n"
        "4;Li;not a date;15.25;open;gift\n"
        "5;Li;05/01/2024 00:00;;PAID;a|b|a\n"
    )
raw = spark.read.options(header=True, sep=";", nullValue="N/A").csv(f"{folder}/orders.csv")
raw = raw.toDF(*[name.strip().lower().replace(" ", "_") for name in raw.columns])
print(raw.dtypes, raw, raw.schema.simpleString(), raw.schema["amount"].jsonValue())


def tidy(df: DataFrame) -> DataFrame:
    return df.withColumns(
        {
            "order_id": F.col("order_id").cast(T.IntegerType()),
            "customer": F.initcap(F.trim("customer")),
            "placed_at": F.try_to_timestamp("placed_at", F.lit("dd/MM/yyyy HH:mm")),
            "amount": F.regexp_replace("amount", ",", "").try_cast("decimal(10,2)"),
            "status": F.upper("status"),
            "tags": F.array_distinct(F.split(F.coalesce("tags", F.lit("")), r"\|")),
        }
    )


orders = raw.transform(tidy).withColumn("source", F.element_at(F.split(F.input_file_name(), "/"), -1))
orders.printSchema()
orders.select([F.count(F.when(F.col(name).isNull(), name)).alias(name) for name in orders.columns]).show()
rules = {"no_time": F.col("placed_at").isNull(), "no_amount": F.col("amount").isNull() | (F.col("amount") <= 0)}
checked = orders.withColumn(
    "errors", F.array_compact(F.array(*[F.when(rule, F.lit(name)) for name, rule in rules.items()]))
)
checked.filter(F.size("errors") > 0).select("order_id", F.concat_ws(",", "errors")).orderBy("order_id").show()

latest = Window.partitionBy("order_id").orderBy(F.desc_nulls_last("placed_at"))
good = checked.where("size(errors) = 0").withColumn("n", F.row_number().over(latest)).where("n = 1").drop("n", "errors")
rates = {"PAID": 1.0, "REFUNDED": -1.0}
sign = F.create_map([F.lit(x) for pair in rates.items() for x in pair])
good = good.withColumn("net", F.round(F.col("amount") * sign[F.col("status")], 2)).withColumn(
    "day", F.to_date("placed_at")
)
good = good.withColumn(
    "key", F.sha2(F.concat_ws("||", *[F.col(c).cast("string") for c in ("order_id", "customer")]), 256)
)
good.orderBy("order_id").show(truncate=12, vertical=True)

out = f"{folder}/out"
good.repartition("day").write.partitionBy("day").option("compression", "snappy").parquet(out)
spark.conf.set("spark.sql.sources.partitionOverwriteMode", "dynamic")
good.filter(F.col("day") == "2024-01-04").withColumn("net", F.lit(0.0)).write.mode("overwrite").partitionBy(
    "day"
).parquet(out)
print(sorted(name for name in os.listdir(out) if name.startswith("day")))
back = spark.read.parquet(out)
print(back.schema)
back.groupBy("day").agg({"net": "sum"}).sort("day").show()
spark.read.option("basePath", out).parquet(f"{out}/day=2024-01-03").select("day", "order_id").show()

profiles = [
    orders.select(
        F.lit(c).alias("column"),
        F.countDistinct(c).alias("distinct"),
        F.max(F.length(F.col(c).cast("string"))).alias("widest"),
    )
    for c in orders.columns
]
reduce(DataFrame.unionByName, profiles).orderBy("column").show()
orders.select("order_id", "amount", "customer").summary("count", "min", "50%", "mean").show()
orders.select("order_id", F.posexplode_outer("tags").alias("place", "tag")).groupBy("tag").agg(
    F.sort_array(F.collect_set("order_id")), F.expr("percentile(place, 0.5)")
).orderBy("tag").show()
back.coalesce(1).select("order_id", "customer", "amount", "placed_at").sortWithinPartitions("order_id").write.csv(
    f"{folder}/report", header=True, timestampFormat="yyyy-MM-dd HH:mm", quoteAll=True
)
print([row.value for row in spark.read.text(f"{folder}/report").collect()])
print(back.isEmpty(), back.take(1)[0].asDict().keys(), back.agg(F.max("day")).collect()[0][0], back.count())
