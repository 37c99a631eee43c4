"""Runs one task of the lake benchmarks in DuckDB or delta-rs, and prints the seconds it took and then its rows."""

import os
import sys
import time
from importlib import import_module


def duckdb(query: str) -> None:
    # Each read waits for the server, so more threads than cores and smaller blocks than s3fs's 50 MiB are faster.
    connection = import_module("duckdb").connect(config={"autoinstall_known_extensions": False, "threads": 16})
    files = import_module("s3fs").S3FileSystem(endpoint_url=os.environ["AWS_ENDPOINT_URL"], default_block_size=8 << 20)
    connection.register_filesystem(files)
    connection.sql("SET enable_progress_bar = false")  # it would be printed among the rows
    start = time.perf_counter()
    rows = connection.sql(query).fetchall()
    print(time.perf_counter() - start)
    for row in rows:
        print(*row, sep="\t")


def merge(target: str, source: str) -> None:
    deltalake, parquet = import_module("deltalake"), import_module("pyarrow.parquet")
    start = time.perf_counter()
    merger = deltalake.DeltaTable(target).merge(
        parquet.read_table(source), "t.txn_id = s.txn_id", source_alias="s", target_alias="t"
    )
    merger.when_matched_update_all().when_not_matched_insert_all().execute()
    print(time.perf_counter() - start)


if __name__ == "__main__":
    if sys.argv[1] == "duckdb":
        duckdb(sys.argv[2])
    else:
        merge(sys.argv[2], sys.argv[3])
