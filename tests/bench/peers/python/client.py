"""One Python client on one job. Prints the sum, and the CPU microseconds of the job alone.

Starting Python, importing, connecting, making the data to insert and adding up are all left out.
"""

import gc
import importlib
import os
import sys
import time
from array import array
from collections.abc import Callable
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from itertools import pairwise
from pathlib import Path
from typing import Any, NamedTuple

HOST, PORT, SQL = os.environ["BENCH_HOST"], int(os.environ["BENCH_PORT"]), os.environ["BENCH_SQL"]
LZ4 = os.environ["BENCH_COMPRESSION"] == "lz4"
COLUMNS = ["id", "time", "country", "url", "score", "tags", "attrs"]
TEN_COLUMNS = ["id", "n", "f", "s", "c", "maybe", "t", "p", "d", "price"]
EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


class Client(NamedTuple):
    read_arrow: Callable[[], Any]
    read_rows: Callable[[], Any]
    insert_arrow: Callable[[Any], Any]
    insert_rows: Callable[[Any], Any]
    read_pandas: Callable[[], Any] = list
    insert_pandas: Callable[[Any], Any] = len


def ours() -> Client:
    conn = importlib.import_module("chnative").connect(os.environ["BENCH_URL"])
    return Client(
        lambda: conn.query(SQL).to_arrow(),
        lambda: conn.query(SQL).fetchall(),
        lambda table: conn.insert("sink", table),
        lambda rows: conn.insert("ten_sink", rows),
        lambda: conn.query(SQL).to_pandas(),
        lambda frame: conn.insert("ten_sink", frame),
    )


def clickhouse_connect(codec: str = "python") -> Client:
    client = importlib.import_module("clickhouse_connect").get_client(
        host=HOST, port=PORT, compress="lz4" if LZ4 else False, native_codec=codec
    )
    # Compressed inside the Arrow format or not at all, and never twice.
    settings = {
        "output_format_arrow_compression_method": "lz4_frame" if LZ4 else "none",
        "enable_http_compression": 0,
    }
    return Client(
        lambda: client.query_arrow(SQL, settings=settings, use_strings=True),
        lambda: client.query(SQL).result_rows,
        lambda table: client.insert_arrow("sink", table),
        lambda rows: client.insert("ten_sink", rows, column_names=TEN_COLUMNS),
        lambda: client.query_df(SQL),
        lambda frame: client.insert_df("ten_sink", frame),
    )


def clickhouse_driver() -> Client:
    client = importlib.import_module("clickhouse_driver").Client(
        HOST, PORT, compression="lz4" if LZ4 else False
    )
    client.execute("SELECT 1")

    def insert_arrow(table: Any) -> None:
        # It takes no Arrow, so these are the cheapest Python values that it does take.
        columns = [
            (table[name].cast("int64") if name == "time" else table[name]).to_pylist() for name in COLUMNS
        ]
        client.execute(SQL, [*columns[:-1], list(map(dict, columns[-1]))], columnar=True)

    return Client(
        lambda: client.query_arrow(SQL),
        lambda: client.execute(SQL),
        insert_arrow,
        lambda rows: client.execute(SQL, rows),
    )


def adbc_client(conn: Any) -> Client:
    cursor = conn.cursor()

    def read_arrow() -> Any:
        cursor.execute(SQL)
        return cursor.fetch_arrow_table()

    return Client(read_arrow, list, lambda table: cursor.adbc_ingest("sink", table, mode="append"), len)


def official_adbc() -> Client:
    # It cannot read the server's default, ZSTD.
    url = f"http://{HOST}:{PORT}/?network_compression_method=lz4"
    url += f"&output_format_arrow_compression_method={'lz4_frame' if LZ4 else 'none'}"
    dbapi = importlib.import_module("adbc_driver_manager.dbapi")
    return adbc_client(dbapi.connect(os.environ["BENCH_ADBC_DRIVER"], url, autocommit=True))


CLIENTS: dict[str, Callable[[], Client]] = {
    "chnative": ours,
    "adbc": lambda: adbc_client(importlib.import_module("chnative.adbc").connect(os.environ["BENCH_URL"])),
    "official-adbc": official_adbc,
    "clickhouse-connect": clickhouse_connect,
    "clickhouse-connect-core": lambda: clickhouse_connect("rust_strict"),
    "clickhouse-driver": clickhouse_driver,
}


def block_columns() -> list[list[Any]]:
    folder = Path(os.environ["BENCH_ARRAYS"])

    def numbers(name: str, code: str) -> list[Any]:
        return array(code, (folder / name).read_bytes()).tolist()

    def split(whole: Any, name: str) -> list[Any]:
        return [whole[start:end] for start, end in pairwise(numbers(f"{name}.offsets", "Q"))]

    def strings(name: str) -> list[str]:
        return split((folder / f"{name}.bytes").read_text(), name)

    countries = strings("country")
    scores = zip(numbers("score.nulls", "B"), numbers("score.values", "d"), strict=True)
    return [
        numbers("id", "Q"),
        [datetime.fromtimestamp(seconds, timezone.utc) for seconds in numbers("time", "I")],
        [countries[key] for key in numbers("country.keys", "B")],
        strings("url"),
        [None if null else score for null, score in scores],
        split(numbers("tags.values", "I"), "tags"),
        list(map(dict, split(list(zip(strings("keys"), strings("values"), strict=True)), "attrs"))),
    ]


def make_table(count: int) -> Any:
    pa = sys.modules["pyarrow"]
    text = pa.string()
    types = [
        pa.uint64(),
        pa.timestamp("s", "UTC"),
        text,
        text,
        pa.float64(),
        pa.list_(pa.uint32()),
        pa.map_(text, text),
    ]
    arrays = [pa.array(values, type_) for values, type_ in zip(block_columns(), types, strict=True)]
    return pa.concat_tables([pa.table(arrays, names=COLUMNS)] * count)


def sum_of_table(table: Any) -> int:
    pa, compute = sys.modules["pyarrow"], importlib.import_module("pyarrow.compute")
    total = 0
    for batch in table.to_batches():
        key, moment, country, url, score, tags, attrs = batch.columns
        texts = (country.cast("large_string"), url, attrs.keys, attrs.items)
        seconds = moment.cast(pa.timestamp("s")) if pa.types.is_timestamp(moment.type) else moment
        parts = [key, seconds.cast("int64"), score.cast("uint64", safe=False), tags.flatten()]
        total += sum(compute.sum(part).as_py() or 0 for part in [*parts, *map(compute.binary_length, texts)])
    return total


def ten_columns(i: int) -> tuple[Any, ...]:
    times = (
        EPOCH + timedelta(seconds=1_700_000_000 + i),
        EPOCH + timedelta(milliseconds=1_700_000_000_000 + 7 * i),
    )
    day = EPOCH.date() + timedelta(19_000 + i % 365)
    return (
        i,
        i % 1000,
        i / 8,
        f"name-{i}",
        str(i % 200),
        i if i % 11 else None,
        *times,
        day,
        Decimal(i).scaleb(-2),
    )


def sum_of_rows(rows: Any) -> int:
    total = 0
    for *numbers, name, category, maybe, moment, precise, day, price in rows:
        total += sum(map(int, numbers)) + len(name) + len(category) + int(maybe or 0) + int(price)
        total += sum(int(t.replace(tzinfo=t.tzinfo or timezone.utc).timestamp()) for t in (moment, precise))
        total += date.toordinal(day) - EPOCH.toordinal()
    return total


def make_data(form: str, count: int) -> Any:
    if form == "arrow":
        return make_table(count)
    rows = list(map(ten_columns, range(50_000))) * count
    if form == "rows":
        return rows
    return (
        sys.modules["pandas"]
        .DataFrame(rows, columns=TEN_COLUMNS)
        .astype({"maybe": "Int64", "d": "datetime64[s]"})
    )


SUMS: dict[str, Callable[[Any], int]] = {
    "arrow": sum_of_table,
    "rows": sum_of_rows,
    "pandas": lambda frame: sum_of_rows(frame.fillna({"maybe": 0}).itertuples(index=False)),
    "tiny": lambda results: sum(rows[0][0] for rows in results),
}


def main(name: str, form: str) -> None:
    count = int(os.environ["BENCH_COUNT"])
    # pyarrow loads pandas when it is first used.
    for module in ("pyarrow", "pandas") if form in ("arrow", "pandas") else ():
        importlib.import_module(module)
    data = make_data(form, count) if SQL.startswith("INSERT") else None
    client = CLIENTS[name]()
    gc.collect()

    start = time.process_time()
    if form == "tiny":
        found = [client.read_rows() for _ in range(count)]
    elif data is None:
        found = getattr(client, f"read_{form}")()
    else:
        getattr(client, f"insert_{form}")(data)
    spent = time.process_time() - start

    total = SUMS[form](found) if data is None else len(data)
    print(total % 2**64, round(spent * 1e6), flush=True)
    os._exit(0)  # Freeing it all would only make the benchmark longer.


if __name__ == "__main__":
    main(*sys.argv[1:])
