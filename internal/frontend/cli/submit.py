"""Runs a PySpark program against the server of gsql submit. The arguments are a module or "", and then sys.argv."""

import atexit
import decimal
import functools
import itertools
import json
import os
import pickle
import runpy
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator
from types import FrameType, SimpleNamespace
from typing import Any, NoReturn

INSTALL = "gsql submit needs PySpark 4.1 and its Connect client in {}: pip install 'pyspark[connect]==4.1.*'\n({})"
KEEP_PARTITIONS = "Project Filter WithColumns WithColumnsRenamed Drop ToDF SubqueryAlias Sample NAFill NADrop".split()


def refuse(what: str) -> NoReturn:
    from pyspark.errors import PySparkNotImplementedError

    raise PySparkNotImplementedError(f"[UNSUPPORTED_FEATURE] gsql does not support {what}. Use DataFrames.")


class Context:
    """The part of a SparkContext that a program without RDDs uses."""

    master = "local[*]"
    defaultParallelism = os.cpu_count() or 1
    uiWebUrl = None

    def __init__(self, session: Any) -> None:
        self.stop = session.stop
        self.version = session.version
        self.applicationId = session.session_id
        self.appName = session.conf.get("spark.app.name", "pyspark-shell")
        self._settings = session.conf
        self._session = session

    def parallelize(self, c: Iterable[Any], numSlices: int | None = None) -> "Rows":
        values = pickle.dumps(list(c))  # as in Spark, a function that changes a value changes only its own copy
        return Rows(self._session, lambda: iter(pickle.loads(values)), numSlices or 1)

    def emptyRDD(self) -> "Rows":
        return Rows(self._session, lambda: iter(()), 0)

    def getConf(self) -> Any:
        from pyspark import SparkConf

        return SparkConf(loadDefaults=False).setMaster(self.master).setAll(list(self._settings.getAll.items()))

    def broadcast(self, value: object) -> SimpleNamespace:
        """The value travels with each function that uses it."""
        return SimpleNamespace(value=value, unpersist=lambda blocking=False: None, destroy=lambda blocking=False: None)

    def _tune(self, *args: object, **kwargs: object) -> None:
        """gsql has no log, and keeps checkpoints in memory."""

    setLogLevel = setCheckpointDir = setJobDescription = setJobGroup = setLocalProperty = _tune

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("__"):
            raise AttributeError(name)
        refuse(f"RDDs and the JVM (sparkContext.{name})")


class Rows:
    """The part of an RDD that moves rows between a program and its DataFrames. Its functions run here, row by row."""

    def __init__(self, session: Any, read: Callable[[], Iterator[Any]], partitions: int) -> None:
        self._session = session
        self._partitions = partitions
        self.toLocalIterator = read

    def _through(self, change: Callable[[Iterator[Any]], Iterator[Any]]) -> "Rows":
        return Rows(self._session, lambda: change(self.toLocalIterator()), self._partitions)

    def map(self, f: Callable[[Any], Any], preservesPartitioning: bool = False) -> "Rows":
        return self._through(lambda rows: (f(row) for row in rows))

    def flatMap(self, f: Callable[[Any], Iterable[Any]], preservesPartitioning: bool = False) -> "Rows":
        return self._through(lambda rows: (made for row in rows for made in f(row)))

    def filter(self, f: Callable[[Any], object]) -> "Rows":
        return self._through(lambda rows: (row for row in rows if f(row)))

    def toDF(self, schema: object = None, sampleRatio: float | None = None) -> Any:
        """Types are inferred from all rows, whatever the ratio."""
        return self._session.createDataFrame(self, schema)

    def collect(self) -> list[Any]:
        return list(self.toLocalIterator())

    def collectAsMap(self) -> dict[Any, Any]:
        return dict(self.toLocalIterator())

    def count(self) -> int:
        return sum(1 for _ in self.toLocalIterator())

    def take(self, num: int) -> list[Any]:
        return list(itertools.islice(self.toLocalIterator(), num))

    def first(self) -> Any:
        for row in self.take(1):
            return row
        raise ValueError("RDD is empty")

    def isEmpty(self) -> bool:
        return not self.take(1)

    def getNumPartitions(self) -> int:
        return self._partitions

    def __getattr__(self, name: str) -> NoReturn:
        if name.startswith("_"):
            raise AttributeError(name)
        refuse(f"RDDs (rdd.{name})")


def partitions_of(step: Any) -> int:
    """Returns the number that the program has asked for, if no later call would have changed it, and otherwise 1."""
    kind = type(step).__name__
    count: int | None = getattr(step, "_num_partitions", None) or getattr(step, "num_partitions", None)
    coalesces = kind == "Repartition" and not step._shuffle
    if kind == "Hint":
        name = step._name.upper()
        if name not in ("COALESCE", "REPARTITION", "REPARTITION_BY_RANGE", "REBALANCE"):
            return partitions_of(step._child)
        first = getattr(step._parameters[0]._expr, "_value", None) if step._parameters else None
        count = first if isinstance(first, int) and name != "REBALANCE" else None  # which merges small partitions
        coalesces = name == "COALESCE"
    if coalesces and count:
        return min(count, partitions_of(step._child))
    if kind == "SetOperation" and step.set_op == "union" and step.is_all:
        return partitions_of(step._child) + partitions_of(step.other)
    if step._child and (kind in KEEP_PARTITIONS or (kind == "Sort" and not step.is_global)):
        return partitions_of(step._child)
    return count or 1


def rows_of(df: Any) -> Rows:
    return Rows(df.sparkSession, df.toLocalIterator, partitions_of(df._plan))


def create_from_rows(sessions: Any) -> None:
    plain = sessions.createDataFrame

    @functools.wraps(plain)
    def create(self: Any, data: Any, *args: object, **kwargs: object) -> Any:
        return plain(self, data.collect() if isinstance(data, Rows) else data, *args, **kwargs)

    sessions.createDataFrame = create


def read_json_rows(reader: Any) -> None:
    """Lets spark.read.json take an RDD of documents, by way of a file that lasts as long as the program."""
    plain = reader.json

    @functools.wraps(plain)
    def read(self: Any, path: Any, *args: object, **kwargs: object) -> Any:
        if not isinstance(path, Rows):
            return plain(self, path, *args, **kwargs)
        with tempfile.NamedTemporaryFile("wb", prefix="gsql-", suffix=".json", delete=False) as file:
            atexit.register(os.remove, file.name)
            for document in path.toLocalIterator():
                text = document if isinstance(document, bytes) else str(document).encode()
                file.write(b" ".join(text.splitlines()) + b"\n")
        return plain(self, file.name, *args, **{**kwargs, "multiLine": False})

    reader.json = read


def size_decimals(literal: Any) -> None:
    """Without Connect, a Decimal has just the digits that are written. Asked for the fewest, the server finds them."""
    from pyspark.sql.types import DecimalType

    plain = literal._infer_type
    literal._infer_type = staticmethod(
        lambda value: DecimalType(1) if isinstance(value, decimal.Decimal) else plain(value)
    )


def as_json(df: Any, use_unicode: bool = True) -> Rows:
    texts = rows_of(df.selectExpr("to_json(struct(*))")).map(lambda row: row[0])
    return texts if use_unicode else texts.map(str.encode)


def call_site(library: str) -> str:
    """Returns the line of the program that has called PySpark."""
    frame: FrameType | None = sys._getframe(2)
    while frame and frame.f_code.co_filename.startswith((library, "<string>")):
        frame = frame.f_back
    return f"{frame.f_code.co_filename}:{frame.f_lineno}" if frame else ""


def send_lines(plan: Any, library: str) -> None:
    """PySpark names the line of a Column. This adds that of a DataFrame, for hints and joins."""
    construct, create = plan.__init__, plan._create_proto_relation

    def remember(self: Any, *args: object, **kwargs: object) -> None:
        construct(self, *args, **kwargs)
        self._gsql_site = call_site(library)

    def tell(self: Any) -> Any:
        relation = create(self)
        relation.common.origin.python_origin.call_site = getattr(self, "_gsql_site", "")
        return relation

    plan.__init__, plan._create_proto_relation = remember, tell


def bind_tables_early(reader: Any) -> None:
    """Without Connect, spark.table means the view that has the name at the time of the call."""
    from pyspark.errors import AnalysisException

    late = reader.table

    def table(self: Any, tableName: str) -> Any:
        try:
            is_temporary = not self._options and self._client.catalog.getTable(tableName).isTemporary
        except AnalysisException:  # it may be a path
            is_temporary = False
        return self._client.sql("TABLE IDENTIFIER(?)", [tableName]) if is_temporary else late(self, tableName)

    reader.table = table


class EarlyErrors:
    """Without Connect, a call fails at once for a missing file, table or column, which programs catch."""

    # Each check sends and binds the whole plan, so those of transformations are kept to small plans that read nothing.
    MOST_STEPS = 50
    TRANSFORMATIONS = (
        "select selectExpr filter where withColumn withColumns toDF to join sort orderBy dropDuplicates "
        "union unionAll unionByName intersect intersectAll subtract exceptAll fillna dropna unpivot melt"
    )

    def __init__(self) -> None:
        from pyspark.sql.connect import column, dataframe, group, plan, readwriter

        self.plans: Any = plan
        self.has_outer_columns = False
        self.follow(column.Column, "outer", self.note_outer_column)
        self.follow(readwriter.DataFrameReader, "_df", lambda read, *_: read.columns)
        self.follow(dataframe.DataFrame, "__getitem__", self.check_column)
        self.follow(group.GroupedData, "agg", self.check_transformation)
        for name in self.TRANSFORMATIONS.split():
            self.follow(dataframe.DataFrame, name, self.check_transformation)

    @staticmethod
    def follow(owner: type, name: str, check: Any) -> None:
        """Has a method's result, and its arguments, given to check."""
        plain = getattr(owner, name)

        @functools.wraps(plain)
        def checked(*args: object, **kwargs: object) -> Any:
            result = plain(*args, **kwargs)
            check(result, *args)
            return result

        setattr(owner, name, checked)

    def note_outer_column(self, *_: object) -> None:
        """A DataFrame that has one cannot be bound alone, and its plan does not show it."""
        self.has_outer_columns = True

    def check_transformation(self, df: Any, *_: object) -> None:
        if not self.has_outer_columns and self.is_small(df._plan):
            _ = df.columns

    def is_small(self, root: Any) -> bool:
        reads = (self.plans.Read, self.plans.DataSource, self.plans.CachedRelation)
        steps = [root]
        for step in steps:
            if isinstance(step, reads) or len(steps) > self.MOST_STEPS:
                return False
            steps.extend(part for part in vars(step).values() if isinstance(part, self.plans.LogicalPlan))
        return True

    def check_column(self, _column: Any, df: Any, name: object) -> None:
        if self.has_outer_columns or not isinstance(name, str) or name == "*":
            return
        step = df._plan
        while name not in vars(step).setdefault("_gsql_names", set()) and isinstance(
            step, (self.plans.WithColumns, self.plans.Filter)
        ):
            if name in getattr(step, "_columnNames", ()):
                return
            step = step._child
        if name not in step._gsql_names:
            if name not in df.columns:  # it may be qualified, or a field
                _ = df.select(name).columns
            df._plan._gsql_names.update(df.columns, [name])


def send_surroundings(udf: Any) -> None:
    """Gives the workers the import path, the folder and the variables that the program has when it uses a function."""
    plain = udf.to_plan

    def to_plan(self: Any, session: Any) -> Any:
        if not hasattr(self, "_gsql_surroundings"):  # a plan must stay the same, to be found in the cache
            variables = {name: value for name, value in os.environ.items() if not name.startswith("SPARK_")}
            self._gsql_surroundings = json.dumps([list(map(str, sys.path)), os.getcwd(), variables])
        plan = plain(self, session)
        plan.additional_includes.append("gsql:" + self._gsql_surroundings)
        return plan

    udf.to_plan = to_plan


def close_at_exit(client: Any) -> None:
    """gRPC's threads freeze when Python finalizes, perhaps with a lock that an open call then waits for."""
    leaving: list[Any] = []

    def close_all() -> None:
        for each in leaving:
            each.close()

    # Each client has this called at exit, where it would open one more call, for models that gsql does not have.
    client._cleanup_ml_cache = lambda self: leaving.append(self)
    atexit.register(close_all)  # the first to register runs last


def offer_new_sessions(sessions: Any) -> None:
    """As in Spark, newSession starts from the settings of the builder, and not from those made since."""
    plain = sessions.Builder.create

    def create(builder: Any) -> Any:
        session = plain(builder)
        session._gsql_options = dict(builder._options)
        return session

    sessions.Builder.create = create
    sessions.newSession = lambda self: sessions.builder.config(map=self._gsql_options).create()


def start_by_context(context: Any, sessions: Any) -> None:
    """Older programs make a SparkContext, and then a session of it."""

    def start(_: type, master: object = None, appName: str | None = None, *, conf: object = None) -> Any:
        builder = sessions.builder.config(conf=conf) if conf else sessions.builder
        return (builder.appName(appName) if appName else builder).getOrCreate().sparkContext

    context.__new__ = start
    context.getOrCreate = staticmethod(lambda conf=None: start(context, conf=conf))


def pass_for_classic(classic: Any, remote: type) -> type:
    """Returns a SparkSession of which a session of Connect is an instance too."""

    class Either(type):
        def __instancecheck__(cls, instance: object) -> bool:
            return isinstance(instance, (classic, remote))

        def __call__(cls, sparkContext: Context) -> Any:
            return sparkContext._session

    return Either("SparkSession", (classic,), {"__module__": classic.__module__, "__doc__": classic.__doc__})


def prepare() -> Any:
    """Sends every session to gsql, whatever master it names, and returns the class of sessions."""
    os.environ["SPARK_CONNECT_MODE_ENABLED"] = "1"
    os.environ["no_grpc_proxy"] = "localhost"
    try:
        import google.rpc  # type: ignore[import-untyped,unused-ignore]  # noqa: F401
        import grpc  # type: ignore[import-untyped,unused-ignore]  # noqa: F401
        import pyspark
        from pyspark.sql.connect import client, dataframe, expressions, plan, readwriter, session
    except ImportError as error:
        sys.exit(INSTALL.format(sys.executable, error))

    def stay_here(builder: Any) -> None:
        if str(builder._options.get("spark.remote")).startswith("local"):
            del builder._options["spark.remote"]

    classic: Any = pyspark.sql.SparkSession
    remote: Any = session.SparkSession
    classic.Builder._validate_startup_urls = stay_here
    remote.sparkContext = property(Context)
    offer_new_sessions(remote)
    frame: Any = dataframe.DataFrame
    frame.rdd, frame.toJSON = property(rows_of), as_json
    create_from_rows(remote)
    read_json_rows(readwriter.DataFrameReader)
    size_decimals(expressions.LiteralExpression)
    either = pass_for_classic(classic, remote)
    for module in "pyspark.sql", "pyspark.sql.session":
        vars(sys.modules[module])["SparkSession"] = either
    if context := getattr(pyspark, "SparkContext", None):  # the package pyspark-client has none
        start_by_context(context, classic)
    library = os.path.dirname(pyspark.__file__)
    send_lines(plan.LogicalPlan, library)
    bind_tables_early(readwriter.DataFrameReader)
    EarlyErrors()
    close_at_exit(client.SparkConnectClient)
    # PySpark would give a Column the line of one of the wrappers here.
    vars(sys.modules["pyspark.errors.utils"])["_capture_call_site"] = lambda *_: call_site(library)
    send_surroundings(expressions.PythonUDF)
    return classic


def follow_server(server: int) -> None:
    """A client whose server has been killed would retry for ten minutes."""
    while os.getppid() == server:
        time.sleep(1)
    os._exit(1)


def interact(spark: Any) -> None:
    import code
    import contextlib

    with contextlib.suppress(ImportError):
        import readline  # noqa: F401
    banner = f"PySpark {spark.version} on gsql. The session is `spark`."
    code.interact(banner, local={"__name__": "__main__", "spark": spark, "sql": spark.sql}, exitmsg="")


def main(module: str, argv: list[str]) -> None:
    if not module and argv and not os.path.exists(argv[0]):
        sys.exit(f"gsql submit: there is no file {argv[0]}")
    threading.Thread(target=follow_server, args=(os.getppid(),), daemon=True).start()
    sys.path[0] = os.path.dirname(os.path.realpath(argv[0])) if argv and not module else os.getcwd()
    sessions = prepare()
    sys.setrecursionlimit(5000)  # the client recurses once for each call in a chain
    sys.argv = [module, *argv] if module or not argv else argv
    try:
        if module:
            runpy.run_module(module, run_name="__main__", alter_sys=True)
        elif argv:
            runpy.run_path(argv[0], run_name="__main__")
        else:
            interact(sessions.builder.getOrCreate())
    except Exception as error:
        trace = error.__traceback__
        while trace and trace.tb_frame.f_code.co_filename in ("<string>", "<frozen runpy>", runpy.__file__):
            trace = trace.tb_next
        sys.excepthook(type(error), error.with_traceback(trace), trace)
        sys.exit(1)


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2:])
