"""Which results may be NULL, at every depth: over columns that never are, and over columns that may be."""

from pyspark.sql import DataFrame, SparkSession, Window
from pyspark.sql import functions as F
from pyspark.sql.types import ArrayType, DataType, IntegerType, MapType, StringType, StructField, StructType

spark = SparkSession.builder.getOrCreate()

COLUMNS = {
    "i": "1",
    "l": "2L",
    "x": "0.5D",
    "n": "1.25",
    "s": "'a'",
    "y": "x'00'",
    "b": "true",
    "d": "DATE'2024-01-02'",
    "t": "TIMESTAMP'2024-01-02 03:04:05'",
    "z": "TIMESTAMP_NTZ'2024-01-02 03:04:05'",
    "iv": "INTERVAL 1 DAY",
    "v": "parse_json('1')",
    "a": "array(i)",
    "w": "array(s)",
    "m": "map('k', i)",
    "r": "struct(i, a)",
    "ar": "array(struct(i, s))",
}

# Each name on the left is called with each list of arguments on the right.
CALLS = """
abs negative positive sign signum ceil floor round bround hex bin string double bigint int decimal boolean: i | x | n
acos acosh asin asinh atan atanh cbrt cos cosh cot csc degrees exp expm1 ln log log10 log1p log2 radians rint sec: x
sin: x
sinh sqrt tan tanh isnan isnull isnotnull hash xxhash64 typeof zeroifnull nullifzero: x
atan2 hypot pow mod pmod nanvl log try_add try_divide try_multiply try_subtract try_mod equal_null nullif: x, x
greatest least coalesce nvl: i, 1 | i, l | a, array(1)
round bround ceil floor format_number: n, 1
shiftleft shiftright shiftrightunsigned bit_get: l, i
factorial bit_count char space timestamp_seconds timestamp_millis timestamp_micros date_from_unix_date from_unixtime: i
bitmap_bit_position bitmap_bucket_number make_ym_interval make_dt_interval make_interval: i
ascii bit_length octet_length length initcap lower upper ltrim rtrim trim btrim reverse soundex quote mask unhex: s
unbase64: s
url_encode url_decode luhn_check is_valid_utf8 make_valid_utf8 validate_utf8 sentences str_to_map to_binary binary: s
parse_json try_parse_json json_array_length json_object_keys to_date to_timestamp to_timestamp_ntz try_to_timestamp: s
unix_timestamp date int: s
base64 crc32 md5 sha1 hex length bitmap_count: y
contains startswith endswith instr locate find_in_set levenshtein like ilike rlike regexp_count regexp_instr: s, 'b'
concat: s, 'b'
regexp_substr regexp_extract regexp_extract_all split replace get_json_object parse_url concat_ws format_string: s, 'b'
concat_ws format_string: 'b', s
to_date to_timestamp to_timestamp_ntz to_timestamp_ltz try_to_timestamp unix_timestamp to_unix_timestamp: s, 'yyyy'
left right repeat substring lpad rpad: s, 2
regexp_replace translate: s, 'a', 'b'
split_part substring_index: s, ',', 1
year quarter month day dayofweek dayofyear weekday weekofyear last_day dayname monthname to_date to_timestamp: d | t
unix_timestamp string date timestamp: d | t | z
hour minute second unix_seconds unix_millis unix_micros bigint int double: t
date_add date_sub add_months: d, 1
datediff months_between: d, d
date_format to_char from_utc_timestamp to_utc_timestamp: t, 'Z'
trunc next_day: d, 'MO'
date_trunc date_part: 'YEAR', t
size array_size array_min array_max array_distinct array_compact array_sort sort_array shuffle reverse array to_json: a
explode explode_outer posexplode posexplode_outer: a | m
inline inline_outer map_from_entries: ar
array_contains array_position array_append array_prepend array_remove array_repeat get element_at try_element_at: a, 1
array_append array_prepend array_contains array_remove get element_at: array(1), i
array_union array_intersect array_except arrays_overlap arrays_zip concat map_from_arrays: a, array(1) | array(1), a
size map_keys map_values map_entries to_json to_variant_object: m
element_at try_element_at map_contains_key: m, 'k'
schema_of_variant is_variant_null to_json string: v
count sum avg min max first last any_value collect_list collect_set approx_count_distinct stddev median mode: i
collect_list collect_set first max: r
max_by min_by: r, i
percentile percentile_approx: i, 0.5 | i, array(0.5)
corr covar_pop regr_count: x, x
count_if bool_and bool_or: b
"""

EXPRESSIONS = """
i + l; i - x; n * n; n + 1; i / l; i % 2; i div 2; -i; i & 1; i | 1; i ^ 1; ~i; s || s; d + 1; d - d; t - t; t + iv
d + iv; iv * 2; iv / 2; d + INTERVAL 1 MONTH; i = l; i <=> l; i < x; i = s; NOT b; b AND true; i IN (1, 2)
i IN (1, NULL); i BETWEEN 1 AND 2; s LIKE 'a%'; b IS TRUE; CASE WHEN b THEN 1 END; CASE WHEN b THEN 1 ELSE 2 END
CASE i WHEN 1 THEN a ELSE array(1) END; if(b, r, NULL); if(b, array(), a); nvl2(s, 1, 2); elt(1, s, s)
decode(i, 1, 'a', 'b'); encode(s, 'utf-8'); decode(y, 'utf-8'); CAST(n AS DECIMAL(10, 2)); CAST(n AS DECIMAL(3, 1))
CAST(n AS DECIMAL(2, 1)); CAST(i AS DECIMAL(12, 2)); CAST(l AS INT); CAST(a AS ARRAY<BIGINT>)
CAST(r AS STRUCT<p: INT, q: ARRAY<INT>>); try_cast(i AS BIGINT); try_cast(l AS INT); try_cast(i AS STRING)
CAST(NULL AS ARRAY<INT>); array(); map(); array(i, x); array(a, array(x)); array(r, NULL); map(s, a)
map_concat(m, map('j', 1)); named_struct('k', 1, 'r', r); a[0]; m['k']; r.i; r.a; ar.s; ar[0].s; array(1, NULL)[0]
array(1, NULL)[1]; flatten(array(a)); slice(a, 1, 1); sequence(1, i); array_insert(a, 1, 1); array_join(w, ',')
overlay(s, 'b', 1); locate('a', 'b', i); sha2(s, 256); transform(a, e -> e + 1); transform(a, (e, k) -> k)
transform(ar, e -> struct(e.s, i)); filter(a, e -> e > 0); exists(a, e -> e > 0); forall(a, e -> e IS NULL)
aggregate(a, 0, (p, e) -> p + e); zip_with(a, a, (p, q) -> 1); zip_with(a, a, (p, q) -> p)
map_filter(m, (k, e) -> e > 0); transform_keys(m, (k, e) -> upper(k)); transform_values(m, (k, e) -> k)
map_zip_with(m, m, (k, p, q) -> p); array_sort(a, (p, q) -> 1); from_json(s, 'k ARRAY<INT>'); from_csv(s, 'k INT')
to_csv(struct(i)); json_tuple(s, 'k'); stack(2, i, 1); make_date(i, 1, 1); make_timestamp(i, 1, 1, 1, 1, 1)
extract(YEAR FROM d); to_number(s, '9'); timestampadd(DAY, 1, t); timestampdiff(DAY, t, t)
convert_timezone('UTC', 'UTC', z); conv(s, 2, 10); width_bucket(x, 0, 1, 2); current_date(); current_timestamp()
current_timezone(); current_user(); current_database(); rand(); randn(); uuid(); pi(); e()
monotonically_increasing_id(); spark_partition_id(); input_file_name(); variant_get(v, '$', 'int'); window(t, '1 day')
row_number() OVER (ORDER BY i); percent_rank() OVER (ORDER BY i); ntile(2) OVER (ORDER BY i); lag(i) OVER (ORDER BY i)
lag(i, 1, 0) OVER (ORDER BY i); lead(r) OVER (ORDER BY i); count(i) OVER (); sum(i) OVER (); collect_list(i) OVER ()
(SELECT array(1)); EXISTS (SELECT 1); i IN (SELECT 1); listagg(s); approx_top_k(i); histogram_numeric(i, 2)
count(DISTINCT i)
"""


def shape(of: DataType, nullable: bool) -> str:
    """? may be NULL, and ! never is."""
    inside = ""
    if isinstance(of, ArrayType):
        inside = f"[{shape(of.elementType, of.containsNull)}]"
    elif isinstance(of, MapType):
        inside = f"{{{shape(of.keyType, False)}{shape(of.valueType, of.valueContainsNull)}}}"
    elif isinstance(of, StructType):
        inside = "(" + "".join(shape(f.dataType, f.nullable) for f in of) + ")"
    return inside + ("?" if nullable else "!")


def shapes(df: DataFrame) -> str:
    return " ".join(shape(f.dataType, f.nullable) for f in df.schema)


def frame(template: str) -> DataFrame:
    values = ", ".join(f"{template.format(value)} AS {name}" for name, value in COLUMNS.items())
    return spark.sql(f"SELECT {values} FROM range(2)")


never, maybe = frame("{}"), frame("if(id > 0, {}, NULL)")
expressions = [e.strip() for line in EXPRESSIONS.strip().splitlines() for e in line.split(";")]
for line in CALLS.strip().splitlines():
    names, _, lists = line.partition(":")
    expressions += [f"{name}({arguments.strip()})" for name in names.split() for arguments in lists.split("|")]
for e in expressions:
    print(e, "=>", shapes(never.selectExpr(e)), "/", shapes(maybe.selectExpr(e)))

left, right = never.select("i", "a", "r"), maybe.select("i", "a", "r")
declared = StructType(
    [
        StructField("tags", ArrayType(StringType(), False), False),
        StructField("counts", MapType(StringType(), IntegerType(), False)),
        StructField("place", StructType([StructField("zip", IntegerType(), False)])),
    ]
)
local = spark.createDataFrame([(["a"], {"k": 1}, (7,)), ([], None, None)], declared)
local.write.mode("overwrite").parquet("nullability")
for name, df in {
    "union": left.union(left),
    "mixed union": left.union(right),
    "union by name": left.unionByName(left.drop("a"), allowMissingColumns=True),
    "intersect": right.intersect(left),
    "except": left.subtract(right),
    "left join": left.join(left, "i", "left"),
    "full join": left.join(left, "i", "full"),
    "rollup": left.rollup("i").agg(F.count("*"), F.grouping("i"), F.grouping_id()),
    "pivot": never.groupBy("i").pivot("s", ["a"]).count(),
    "unpivot": never.unpivot("s", ["i", "l"], "name", "value"),
    "distinct": left.dropDuplicates(["i"]),
    "fillna": maybe.select("i", "x", "s").fillna(0),
    "replace": never.select("i", "s").replace("a", "b"),
    "withField": left.select(F.col("r").withField("k", F.lit(1))),
    "withField of NULL": right.select(F.col("r").withField("k", F.lit(1)), F.col("r").dropFields("a")),
    "lit": left.select(F.lit([1, 2]), F.lit(None), F.lit("a")),
    "rank": left.select(F.dense_rank().over(Window.orderBy("i"))),
    "udf": left.select(F.udf(lambda i: [i], ArrayType(IntegerType(), False))("i")),
    "values": spark.sql("VALUES (array(struct(1, 2), NULL), 1), (array(), 2), (NULL, 3)"),
    "declared": local,
    "cached": local.localCheckpoint(),
    "cast": local.select(F.col("tags").cast(ArrayType(StringType(), False))),
    "files": spark.read.parquet("nullability"),
    "files with a schema": spark.read.schema(declared).parquet("nullability"),
}.items():
    print(name, "=>", shapes(df))
local.printSchema()
print(local.schema == declared, local.drop("place").toArrow().to_pylist(), len(local.toPandas()))
