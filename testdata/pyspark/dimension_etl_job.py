"""A dimension with history is kept in a table, and its steps are tested as a suite would test them."""

import datetime
from decimal import Decimal

from pyspark.errors import AnalysisException
from pyspark.sql import DataFrame, SparkSession
from pyspark.sql import functions as F
from pyspark.sql import types as T
from pyspark.testing import assertSchemaEqual

spark = SparkSession.builder.getOrCreate()
spark.sql("DROP DATABASE IF EXISTS dim CASCADE")
spark.sql("CREATE DATABASE dim")
SCHEMA = (
    T.StructType()
    .add("id", "long", False)
    .add("name", "string")
    .add("limit", T.DecimalType(9, 2), metadata={"comment": "euros"})
)
TRACKED = ["name", "limit"]


def stamped(df: DataFrame, day: str) -> DataFrame:
    return df.select(
        "*",
        F.xxhash64(*TRACKED).alias("digest"),
        F.lit(day).cast("date").alias("since"),
        F.lit(None).cast("date").alias("until"),
        F.lit(True).alias("current"),
    )


def load(day: str, rows: list[tuple[int, str, Decimal | None]]) -> None:
    new = stamped(spark.createDataFrame(rows, SCHEMA), day)
    if spark.catalog.tableExists("dim.customer"):
        old = spark.table("dim.customer")
        changed = new.alias("n").join(old.filter("current").alias("o"), ["id", "digest"], "left_anti")
        closes = old.current & changed.id.isNotNull()
        kept = old.join(changed, old.id == changed.id, "left").select(
            *[old[name] for name in old.columns[:5]],
            F.when(closes, F.date_sub(changed.since, 1)).otherwise(old.until).alias("until"),
            (old.current & ~closes).alias("current"),
        )
        new = kept.unionByName(changed).localCheckpoint()
    new.write.mode("overwrite").saveAsTable("dim.customer")


load("2024-01-01", [(1, "Ana", Decimal("10.50")), (2, "Raj", None)])
load("2024-02-01", [(1, "Ana", Decimal("10.50")), (2, "Raj", Decimal(7)), (3, "Li", Decimal("0.1"))])
customer = spark.read.table("dim.customer")
customer.orderBy("id", "since").show()
print(customer.schema, [(c.name, c.nullable, c.description) for c in spark.catalog.listColumns("dim.customer")])
print(stamped(spark.createDataFrame([], SCHEMA), "2024-01-01").schema)
spark.sql("DESCRIBE dim.customer").show()
print(spark.sql("SHOW TABLES IN dim").collect())

sales = spark.createDataFrame(
    [(2, datetime.date(2024, 1, 9), 3), (2, datetime.date(2024, 3, 1), 4)], ["id", "day", "units"]
)
valid = [
    sales.id == customer.id,
    sales.day >= customer.since,
    sales.day <= F.coalesce(customer.until, F.lit("9999-12-31")),
]
facts = (
    sales.join(customer, valid)
    .drop(customer.id)
    .select("id", "day", (F.col("limit") * F.col("units") / 3).alias("share"))
)
expected = spark.createDataFrame(
    [(2, datetime.date(2024, 1, 9), None), (2, datetime.date(2024, 3, 1), Decimal("9.333333333"))], facts.schema
)
print(sorted(facts.collect()), expected.collect())
assertSchemaEqual(facts.schema, expected.schema, ignoreNullable=False)
print(facts.schema, facts.exceptAll(facts).count())
summary = customer.groupBy("id").agg(
    F.collect_list("name").alias("names"), F.count("*").alias("versions"), F.sum("limit")
)
print(summary.select("*", F.concat_ws("-", "names"), F.hash("id"), F.struct("id", "versions"), F.lit(1)).schema)

sales.withColumn("month", F.month("day")).write.partitionBy("month").saveAsTable("dim.sales")
late = sales.filter("units = 4").withColumn("units", F.lit(40).cast("long")).withColumn("month", F.lit(3))
late.write.insertInto("dim.sales")
late.write.mode("append").partitionBy("month").saveAsTable("dim.sales")
print(spark.sql("SHOW PARTITIONS dim.sales").collect(), spark.table("dim.sales").agg(F.sum("units")).first())
for attempt in (
    lambda: sales.write.saveAsTable("dim.sales"),
    lambda: sales.select("id", "id").write.saveAsTable("dim.twice"),
    lambda: sales.join(customer, sales.id == customer.id).select("id").collect(),
    lambda: sales.union(customer).collect(),
    lambda: sales.to(T.StructType().add("units", "integer", False)).collect(),
):
    try:
        attempt()
    except AnalysisException as error:
        print(type(error).__name__, error.getCondition())
spark.sql("DROP DATABASE dim CASCADE")
