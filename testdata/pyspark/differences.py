"""Differences from Spark that need a program to show. Each case prints one line.

differences.out has Spark's lines, and differences.gsql.out has gsql's. No line may be the same in both.
"""

# The stubs of PySpark and PyArrow lack some of what is used here.
# mypy: disable-error-code="import-untyped, attr-defined, no-untyped-call, untyped-decorator, call-overload"

import contextlib
import datetime as dt
import io
import re
from collections.abc import Callable
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from pyspark import TaskContext
from pyspark.errors import PySparkException
from pyspark.sql import DataFrame, Observation, SparkSession
from pyspark.sql import functions as F

spark = SparkSession.builder.master("local[1]").getOrCreate()


def attempt(action: Callable[[], object]) -> object:
    """What an action returns, or else the class of its error, or the Python type of one that has none."""
    try:
        return action()
    except Exception as error:
        condition = error.getCondition() if isinstance(error, PySparkException) else None
        return condition if condition and not condition.startswith("_LEGACY") else type(error).__name__


def case(action: Callable[[], object]) -> None:
    print(f"{action.__name__}: {attempt(action)}")


def values(df: DataFrame) -> list[Any]:
    return [row[0] if len(row) == 1 else tuple(row) for row in df.collect()]


def sql(*statements: str) -> list[Any]:
    """The rows of the last statement."""
    return [values(spark.sql(statement)) for statement in statements][-1]


def put(name: str, text: str) -> Path:
    path = Path(name).resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


def folder_of(table: str) -> Path:
    return Path(next(row[1] for row in sql(f"DESCRIBE EXTENDED {table}") if row[0] == "Location").removeprefix("file:"))


def plan_of(df: DataFrame) -> str:
    with contextlib.redirect_stdout(io.StringIO()) as text:
        df.explain()
    return text.getvalue()


# docs/spark.md: A hint that cannot apply
@case
def verdict_on_a_hint() -> object:
    return "not applied" in plan_of(F.broadcast(spark.range(3)).join(spark.range(9), "id", "left"))


# docs/spark.md: Parquet columns that only some files have
@case
def conflicting_types() -> object:
    Path("mixed").mkdir()
    pq.write_table(pa.table({"x": [1]}), "mixed/1.parquet")
    pq.write_table(pa.table({"x": [[1]]}), "mixed/2.parquet")
    return values(spark.read.parquet("mixed"))


# docs/spark.md: Pushed-down filters can lose NaN rows
@case
def nan_above_the_statistics() -> object:
    pq.write_table(pa.table({"x": [1.0, float("nan")]}), "nan.parquet")
    return values(spark.read.parquet("nan.parquet").where("x > 5"))


# docs/spark.md: Data files in a subfolder that is no partition
@case
def subfolder() -> object:
    put("nested/1.csv", "1\n")
    put("nested/more/2.csv", "2\n")
    return values(spark.read.csv("nested"))


# docs/spark.md: Parquet timestamps are written as `INT96`
@case
def written_timestamp() -> object:
    spark.range(1).select(F.timestamp_seconds("id")).write.parquet("stamps")
    return pq.read_metadata(next(Path("stamps").glob("*.parquet"))).schema.column(0).physical_type


# docs/spark.md: A folder that another program puts in a managed table
@case
def foreign_partition() -> object:
    sql("CREATE TABLE managed (a INT, p INT) USING csv PARTITIONED BY (p)", "INSERT INTO managed VALUES (1, 1)")
    put(f"{folder_of('managed')}/p=2/1.csv", "2\n")
    return sql("REFRESH TABLE managed", "SELECT p FROM managed ORDER BY p")


# docs/spark.md: A relative `LOCATION`
@case
def relative_location_is_in_the_working_directory() -> object:
    sql("CREATE TABLE relative USING csv LOCATION 'beside' AS SELECT 1 AS a")
    return Path("beside").exists()


# docs/spark.md: `INSERT OVERWRITE` removes any file
@case
def overwritten_location() -> object:
    notes = put("located/notes.docx", "mine")
    sql(f"CREATE TABLE located (a INT) USING parquet LOCATION '{notes.parent}'")
    return attempt(lambda: sql("INSERT OVERWRITE located VALUES (1)")), notes.exists()


# docs/spark.md: `INSERT OVERWRITE DIRECTORY` empties any folder
@case
def overwritten_directory() -> object:
    notes = put("directory/notes.docx", "mine")
    return attempt(lambda: sql(f"INSERT OVERWRITE DIRECTORY '{notes.parent}' USING csv SELECT 1")), notes.exists()


# docs/spark.md: `INSERT` works on a temporary view
@case
def insert_into_a_view() -> object:
    spark.range(1).write.parquet("plain")
    sql("CREATE TEMP VIEW plain USING parquet OPTIONS (path 'plain')", "INSERT INTO plain VALUES (2)")
    return sql("SELECT id FROM plain ORDER BY id")


# docs/spark.md: CSV is written with
@case
def written_quote() -> object:
    spark.sql("""SELECT 'a"b'""").write.csv("quotes")
    return next(Path("quotes").glob("*.csv")).read_text().strip()


# docs/spark.md: `CLUSTERED BY` writes a file for each bucket
@case
def files_with_a_bucket_number() -> object:
    sql("CREATE TABLE buckets USING parquet CLUSTERED BY (id) INTO 2 BUCKETS AS SELECT id FROM range(20)")
    return sum(bool(re.search(r"_\d+\.", file.name)) for file in folder_of("buckets").glob("*.parquet"))


# docs/spark.md: A partition can have its own `LOCATION`
@case
def details_of_a_partition() -> object:
    sql("CREATE TABLE parts USING csv PARTITIONED BY (p) AS SELECT 1 AS a, 1 AS p")
    described = attempt(lambda: bool(sql("DESCRIBE EXTENDED parts PARTITION (p = 1)")))
    return described, attempt(lambda: sql(f"ALTER TABLE parts ADD PARTITION (p = 2) LOCATION '{Path.cwd()}/away'"))


# docs/spark.md: `DESCRIBE DATABASE` gives an owner
@case
def database_has_an_owner() -> object:
    return bool(dict(sql("CREATE DATABASE owned", "DESCRIBE DATABASE owned"))["Owner"])


# docs/spark.md: `DESCRIBE DATABASE` gives an owner
@case
def described_function() -> object:
    lines = sql("CREATE FUNCTION twice(x INT) RETURNS INT RETURN x * 2", "DESCRIBE FUNCTION twice")
    return [line.split(":")[0] for line in lines]


# docs/spark.md: `${name}` that is not defined
@case
def undefined_variable() -> object:
    return sql("SELECT 'a${undefined}'")


# docs/spark.md: An error that has no class in Spark
@case
def error_without_a_class() -> object:
    return sql("SELECT sequence(1, 5, -1)")


# docs/spark.md: The name of a column without an alias
@case
def generated_names() -> object:
    forms = "'a' LIKE ANY ('a', 'b'), 'a' COLLATE UTF8_BINARY, id > 1.5"
    return spark.sql(f"SELECT {forms} FROM range(1)").columns


# docs/spark.md: XPath 2.0's functions
@case
def later_xpath() -> object:
    return sql("SELECT xpath_string('<a>X</a>', 'lower-case(a)')")


# docs/spark.md: Spark also uses it for any other equal plan
@case
def equal_plan_sees_a_changed_file() -> object:
    put("cached/1.csv", "old\n")
    spark.read.csv("cached").cache().collect()
    put("cached/1.csv", "new\n")
    return values(spark.read.csv("cached"))


# docs/spark.md: Rows are never moved between partitions
@case
def ids_after_a_union() -> object:
    return values(spark.range(0, 2, 1, 2).union(spark.range(1)).select(F.monotonically_increasing_id()))


# docs/spark.md: Rows are never moved between partitions
@case
def partitions_that_are_not_settled() -> object:
    return sorted(values(spark.range(4).repartition(2).select(F.spark_partition_id())))


# docs/spark.md: are always nullable
@case
def nullable_columns_of_a_command() -> object:
    return [field.nullable for field in spark.sql("SHOW TABLES").schema]


# docs/spark.md: `__autoGeneratedAlias`
@case
def metadata_of_an_expression() -> object:
    return spark.range(1).groupBy().agg(F.sum("id")).schema[0].metadata


# docs/spark.md: The text of a plan
@case
def words_of_a_plan() -> object:
    plan = plan_of(spark.range(9).join(F.broadcast(spark.range(3)), "id"))
    return [word for word in ("Result", "AdaptiveSparkPlan", "Project", "BroadcastHashJoin") if word in plan]


# docs/spark.md: When names are resolved
@case
def missing_column_before_an_action() -> object:
    spark.range(1).write.parquet("lazy")
    return attempt(lambda: spark.read.parquet("lazy").select("missing") is not None)


# docs/spark.md: Files are listed for each action
@case
def file_added_after_the_read() -> object:
    put("growing/1.csv", "1\n")
    df = spark.read.csv("growing")
    put("growing/2.csv", "2\n")
    return df.count()


# docs/spark.md: As in Spark with Arrow enabled
@case
def conversions_of_pandas() -> object:
    nested = spark.sql("SELECT array(1) AS a, struct(1) AS s").toPandas()
    missing = values(spark.createDataFrame(pd.DataFrame({"x": [1.0, float("nan")]})))
    return missing, type(nested.a[0]).__name__, type(nested.s[0]).__name__


# docs/spark.md: `mode("overwrite")`
@case
def overwritten_folder() -> object:
    notes = put("folder/notes.docx", "mine")
    return attempt(lambda: spark.range(1).write.mode("overwrite").csv("folder")), notes.exists()


# docs/spark.md: once `withColumn` has replaced it
@case
def replaced_column() -> object:
    df = spark.range(3)
    return values(df.withColumn("id", df["id"] + 10).select(df["id"]))


# docs/spark.md: joined with itself without `alias`
@case
def self_join() -> object:
    df = spark.range(2)
    later = df.where("id > 0")
    with_itself = attempt(lambda: values(df.join(df, df.id < df.id + 1)))
    return with_itself, attempt(lambda: values(df.join(later, df.id < later.id)))


# docs/spark.md: give their rows in another order
@case
def order_of_unpivot() -> object:
    return values(spark.sql("VALUES (1, 2), (3, 4)").unpivot([], ["col1", "col2"], "name", "value").select("value"))


# docs/spark.md: sort all rows as one
@case
def sort_within_partitions() -> object:
    return values(spark.range(0, 4, 1, 2).sortWithinPartitions(F.desc("id")))


# docs/spark.md: The metrics come from a second query
@case
def rows_observed_under_a_limit() -> object:
    observation = Observation()
    spark.range(100).observe(observation, F.count("id").alias("rows")).limit(2).collect()
    return observation.get


# docs/spark.md: It has no false positives
@case
def frequent_items() -> object:
    return sorted(values(spark.sql("VALUES (1), (1), (1), (2)").freqItems(["col1"], 0.5))[0])


# docs/spark.md: It compares how two DataFrames were made
@case
def same_semantics() -> object:
    return spark.range(3).where("id > 1").sameSemantics(spark.range(3).where(F.col("id") > 1))


# docs/spark.md: no message parameters
@case
def parts_of_an_error() -> object:
    try:
        return sql("SELECT * FROM missing")
    except PySparkException as error:
        return type(error).__name__, error.getCondition(), error.getSqlState(), error.getMessageParameters()


# docs/spark.md: raise `PySparkTypeError`
@case
def sum_of_a_missing_column() -> object:
    try:
        return values(spark.range(1).groupBy().sum("missing"))
    except PySparkException as error:
        return type(error).__name__


# docs/spark.md: A function is called only for the rows that reach it
@case
def guarded_call() -> object:
    inverse = F.udf(lambda n: 1 / n, "double")
    return values(spark.range(2).select(F.when(F.col("id") > 0, inverse("id"))))


# docs/spark.md: A date, bytes or tuple for a `string`
@case
def objects_for_a_string() -> object:
    def text(value: object) -> object:
        return attempt(lambda: values(spark.range(1).select(F.udf(lambda: value, "string")()))[0][:3])

    return [text(value) for value in (dt.date(2024, 1, 1), b"a", (1, 2))]


# docs/spark.md: Where a call may stand
@case
def places_of_a_call() -> object:
    spark.udf.register("next", lambda n: n + 1, "int")
    in_lambda = attempt(lambda: sql("SELECT transform(array(1), x -> next(x))"))
    in_values = attempt(lambda: sql("VALUES (next(1))"))
    return in_lambda, in_values, attempt(lambda: sql("CREATE VIEW calls AS SELECT next(1) AS n", "TABLE calls"))


# docs/spark.md: a pandas aggregate in a pivot
@case
def places_of_an_aggregate() -> object:
    @F.pandas_udf("long")
    def total(column: pd.Series) -> int:
        return int(column.sum())

    groups = spark.range(3).groupBy()
    beside = attempt(lambda: values(groups.agg(total("id"), F.count("id"))))
    return beside, attempt(lambda: values(groups.pivot("id", [2]).agg(total("id"))))


# docs/spark.md: Every ID in it is 0
@case
def task_context() -> object:
    def ids() -> list[int]:
        task = TaskContext.get()
        assert task
        return [task.partitionId(), min(task.stageId(), 1), min(task.taskAttemptId(), 1)]

    return values(spark.range(0, 2, 1, 2).select(F.udf(ids, "array<int>")()))
