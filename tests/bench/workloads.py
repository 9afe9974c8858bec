"""What the contenders are asked to do, and the data behind it."""

import functools
from array import array
from dataclasses import dataclass
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple

from servers import Endpoint

INSERT_BLOCK_ROWS = 50_000
# Rows, or for `tiny` queries, at scale 1.
SIZES = {
    "numbers": 100_000_000,
    "strings": 20_000_000,
    "mixed": 10_000_000,
    "insert": 10_000_000,
    "tiny": 5_000,
}

# Not every contender can send settings. One thread keeps the order of the rows the same for all of them.
# Some give times with no zone, which are summed as UTC.
SERVER_CONFIG = "<timezone>UTC</timezone>"
SERVER_PROFILE = """
    <session_timezone>UTC</session_timezone>
    <max_threads>1</max_threads>
    <default_format>TabSeparated</default_format>
    <network_compression_method>lz4</network_compression_method>
    <min_insert_block_size_rows>0</min_insert_block_size_rows>
    <min_insert_block_size_bytes>0</min_insert_block_size_bytes>
    <async_insert>0</async_insert>
    <max_query_size>10000000</max_query_size>
    <max_ast_elements>10000000</max_ast_elements>
    <max_expanded_ast_elements>10000000</max_expanded_ast_elements>
    <max_parser_depth>10000</max_parser_depth>
"""

MIXED_COLUMNS = """
    id UInt64, time DateTime, country LowCardinality(String), url String, score Nullable(Float64),
    tags Array(UInt32), attrs Map(String, String)
"""
MIXED_VALUES = """
    SELECT
        intHash64(number) AS id,
        1700000000 + intHash64(id) % 31536000,
        concat('country-', toString(intHash32(id) % 200)),
        concat('https://example.com/catalog/', hex(bitOr(id, 0x8000000000000000)), '/item?page=',
               toString(10000 + id % 90000)),
        if(id % 11 = 0, NULL, intHash64(id + 1) % 1000000 / 8),
        arrayMap(i -> intHash32(id + i) % 100000, range(intHash32(id + 2) % 5)),
        mapFromArrays(arraySlice(['source', 'medium', 'campaign'], 1, intHash32(id + 3) % 4 AS pairs),
                      arrayMap(i -> toString(intHash32(id + 4 + i) % 1000000), range(pairs)))
    FROM system.numbers
"""
MIXED_SUM = """
    id + toUInt32(time) + length(country) + length(url) + toUInt64(ifNull(score, 0)) + arraySum(tags)
    + arraySum(s -> length(s), arrayConcat(mapKeys(attrs), mapValues(attrs)))
"""


class Generated(NamedTuple):
    """A table whose rows every contender can make from their number, for inserts as for reads."""

    columns: str
    values: str
    summand: str
    rows: int


def _either(type_: str) -> str:
    return f"if(number % 2, CAST(number, '{type_}'), CAST(concat('n', toString(number)), '{type_}'))"


GENERATED = {
    "events": Generated(
        "id UInt64, name String, score Float64, tags Array(UInt32)",
        "number, concat('event-', toString(number % 1000)), number / 8, [number % 7, 3]",
        "id + length(name) + toUInt64(score) + arraySum(tags)",
        4_000_000,
    ),
    "hard": Generated(
        "v Variant(String, UInt64), d Dynamic, j JSON",
        f"{_either('Variant(String, UInt64)')}, {_either('Dynamic')}, "
        """concat('{"a":', toString(number), ',"b":{"c":"n', toString(number), '"}}')""",
        "ifNull(v.UInt64, 0) + ifNull(length(v.String), 0) + ifNull(d.UInt64, 0) "
        "+ ifNull(length(d.String), 0) + toUInt64(j.a.:Int64) + length(j.b.c.:String)",
        1_000_000,
    ),
    "ten": Generated(
        "id UInt64, n Int32, f Float64, s String, c LowCardinality(String), maybe Nullable(Int64), "
        "t DateTime, p DateTime64(3), d Date, price Decimal(18, 2)",
        "number, number % 1000, number / 8, concat('name-', toString(number)), toString(number % 200), "
        "if(number % 11 = 0, NULL, number), 1700000000 + number, "
        "fromUnixTimestamp64Milli(toInt64(1700000000000 + 7 * number)), 19000 + number % 365, "
        "toDecimal64(number, 2) / 100",
        "id + n + toUInt64(f) + length(s) + length(c) + ifNull(maybe, 0) + toUInt32(t) "
        "+ toUInt32(toDateTime(p)) + toUInt16(d) + toUInt64(price)",
        1_000_000,
    ),
}


@dataclass(frozen=True)
class Job:
    """`count` queries, or for an insert `count` blocks. `oracle` has the server work out the sum of one."""

    workload: str
    sql: str
    oracle: str
    rows: int
    count: int = 1
    connections: int = 1

    @property
    def inserts(self) -> bool:
        return self.sql.startswith("INSERT")


def read_job(workload: str, sql: str, summand: str, rows: int, count: int = 1) -> Job:
    return Job(workload, sql, f"SELECT sum({summand}) FROM ({sql})", rows * count, count)


def counting_job(columns: str, summand: str, rows: int, settings: str = "") -> Job:
    """A read whose values come from `number`, and add up to `summand` in each row."""
    sql = f"SELECT {columns} FROM numbers({rows})" + (f" SETTINGS {settings}" if settings else "")
    return Job("read", sql, f"SELECT sum({summand}) FROM numbers({rows})", rows)


class Workloads:
    """Makes jobs, and on first use the tables and files that they need."""

    def __init__(self, server: Endpoint, scale: float, arrays: Path) -> None:
        self.server, self.scale, self.arrays = server, scale, arrays
        self._made: set[str] = set()
        server.sql("CREATE TABLE totals (total UInt64) ENGINE = Memory")

    def scaled(self, size: float) -> int:
        return max(1, round(size * self.scale))

    def job(self, workload: str, share: float = 1) -> Job:
        size = self.scaled(SIZES["insert" if workload == "rows" else workload] * share)
        if workload == "numbers":
            return read_job(workload, f"SELECT number FROM system.numbers LIMIT {size}", "number", size)
        if workload == "strings":
            sql = f"SELECT toString(number * 2654435761) AS s FROM system.numbers LIMIT {size}"
            return read_job(workload, sql, "length(s)", size)
        if workload == "mixed":
            return read_job(workload, f"SELECT * FROM {self._mixed} LIMIT {size}", MIXED_SUM, size)
        if workload == "tiny":
            return read_job(workload, "SELECT 1", "1", 1, size)
        blocks = max(1, size // INSERT_BLOCK_ROWS)
        oracle = f"SELECT sum({MIXED_SUM}) FROM {self._block}"
        return Job(workload, "INSERT INTO sink VALUES", oracle, blocks * INSERT_BLOCK_ROWS, blocks)

    def cells_job(self, share: float) -> Job:
        rows = self.scaled(SIZES["mixed"] * share)
        sql = f"SELECT id, time, country, url, score FROM {self._mixed} LIMIT {rows}"
        return read_job(
            "cells",
            sql,
            "id + toUInt32(time) + length(country) + length(url) + toUInt64(ifNull(score, 0))",
            rows,
        )

    def read_generated(self, name: str, share: float = 1) -> Job:
        table = self._generate(name)
        rows = self.scaled(table.rows * share)
        return read_job(name, f"SELECT * FROM {name} LIMIT {rows}", table.summand, rows)

    def insert_generated(self, name: str, share: float = 1) -> Job:
        blocks = max(1, self.scaled(GENERATED[name].rows * share) // INSERT_BLOCK_ROWS)
        return self._insert_first_rows(f"{name}_insert", name, INSERT_BLOCK_ROWS, blocks)

    def small_inserts(self) -> Job:
        return self._insert_first_rows("small_inserts", "events", 10, self.scaled(1000))

    def _insert_first_rows(self, workload: str, name: str, rows: int, count: int) -> Job:
        oracle = f"SELECT sum({self._generate(name).summand}) FROM (SELECT * FROM {name} LIMIT {rows})"
        return Job(workload, f"INSERT INTO {name}_sink VALUES", oracle, rows * count, count)

    def _generate(self, name: str) -> Generated:
        table = GENERATED[name]
        if name not in self._made:
            self._made.add(name)
            rows = max(self.scaled(table.rows), INSERT_BLOCK_ROWS)
            self.server.sql(f"CREATE TABLE {name} ({table.columns}) ENGINE = Memory")
            self.server.sql(f"INSERT INTO {name} SELECT {table.values} FROM numbers({rows})")
            self._make_sink(f"{name}_sink", table.columns, table.summand)
        return table

    def _make_sink(self, name: str, columns: str, summand: str) -> None:
        self.server.sql(f"CREATE TABLE {name} ({columns}) ENGINE = Null")
        self.server.sql(
            f"CREATE MATERIALIZED VIEW {name}_adder TO totals AS SELECT toUInt64(sum({summand})) AS "
            f"total FROM {name}"
        )

    def take_inserted_sum(self) -> int:
        """The sum of all that has reached a sink since the last call."""
        total = int(self.server.sql("SELECT sum(total) FROM totals"))
        self.server.sql("TRUNCATE TABLE totals")
        return total

    @functools.cached_property
    def _mixed(self) -> str:
        return self._fill("mixed", self.scaled(SIZES["mixed"]))

    @functools.cached_property
    def _block(self) -> str:
        table = self._fill("block", INSERT_BLOCK_ROWS)
        self._make_sink("sink", MIXED_COLUMNS, MIXED_SUM)
        self._write_arrays(table)
        return table

    def _fill(self, table: str, rows: int) -> str:
        self.server.sql(f"CREATE TABLE {table} ({MIXED_COLUMNS}) ENGINE = Memory")
        self.server.sql(f"INSERT INTO {table} {MIXED_VALUES} LIMIT {rows}")
        return table

    def _write_arrays(self, table: str) -> None:
        def raw(expression: str, form: str = "RowBinary") -> bytes:
            return self.server.http(f"SELECT {expression} FROM {table} FORMAT {form}")

        def offsets(expression: str) -> bytes:
            lengths = array("Q", raw(f"toUInt64(length({expression}))"))
            return array("Q", accumulate(lengths, initial=0)).tobytes()

        countries = ["", *self.server.sql(f"SELECT DISTINCT country FROM {table}").split()]
        files = {
            "id": raw("id"),
            "time": raw("time"),
            "country.keys": raw(f"toUInt8(indexOf({countries}, toString(country)) - 1)"),
            "country.offsets": array("Q", accumulate(map(len, countries), initial=0)).tobytes(),
            "country.bytes": "".join(countries).encode(),
            "score.nulls": raw("isNull(score)"),
            "score.values": raw("ifNull(score, 0.0)"),
            "tags.offsets": offsets("tags"),
            "tags.values": raw("arrayJoin(tags)"),
            "attrs.offsets": offsets("attrs"),
        }
        strings = {"url": "url", "keys": "arrayJoin(mapKeys(attrs))", "values": "arrayJoin(mapValues(attrs))"}
        for name, expression in strings.items():
            files |= {f"{name}.offsets": offsets(expression), f"{name}.bytes": raw(expression, "RawBLOB")}
        for name, content in files.items():
            (self.arrays / name).write_bytes(content)
