"""Arrow data converted to a table's types, and inserted."""

import datetime as dt
import gc
import select
import struct
import uuid
from decimal import Decimal

import duckdb
import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.compute as pc
import pytest

from support import ChnError, block_rows, call_with_status, chn, ffi, schema
from support.arrow import address, c_stream, c_structs, export_reader, import_batch, insert_arrow
from support.building import header_of

SETTINGS = {
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "enable_nullable_tuple_type": 1,
}
UUID = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff")
ENUM = "Enum8('a' = -1, 'b' = 5)"
LONG = "a string too long to be inline"
STRINGS = [LONG, None, "", "é"]
LISTS = [[1, None], [], [3], [4, 5]]
MAP = pa.map_(pa.string(), pa.int64())


def dense(ids, offsets, *children):
    return pa.UnionArray.from_dense(pa.array(ids, pa.int8()), pa.array(offsets, pa.int32()), list(children))


def masked(values, arrow_type, mask):
    """Nulls with these very values under them."""
    plain = pa.array(values, arrow_type)
    validity = pa.array([not null for null in mask]).buffers()[1]
    return pa.Array.from_buffers(plain.type, len(plain), [validity, *plain.buffers()[1:]])


# A column's type, four values for it, and the server's text of them.
ACCEPTED = [
    ("UInt8", pa.array([0, 1, 2, 255]), "0 1 2 255"),
    ("Int256", pa.array([0, 1, 2, 2**64 - 1], pa.uint64()), f"0 1 2 {2**64 - 1}"),
    ("Int128", pa.array([0, -1, 2, 3], pa.int8()), "0 -1 2 3"),
    ("Nullable(Int8)", masked([1, 999, 3, 4], pa.int32(), [0, 1, 0, 0]), "1 \\N 3 4"),
    ("Nullable(Int8)", pa.nulls(4), "\\N \\N \\N \\N"),
    ("Int64", pa.array([1.0, -2.0, 2.0**60, 0.0]), f"1 -2 {2**60} 0"),
    ("Bool", pa.array([True, False, False, True]), "true false false true"),
    ("Float32", pa.array([0.1, -0.0, float("nan"), 1e30]), "0.1 -0 nan 1e30"),
    ("Float32", pa.array(np.array([0.5, -2, np.inf, 2**-24], np.float16)), "0.5 -2 inf 5.9604645e-8"),
    ("Float64", pa.array([1, -2, 2**53, 0]), f"1 -2 {2**53} 0"),
    ("BFloat16", pa.array([1.5, 2, -3, 0], pa.float32()), "1.5 2 -3 0"),
    (
        "Decimal(9, 2)",
        pa.array(map(Decimal, ["1.5", "-2", "0.010", "0"]), pa.decimal256(50, 3)),
        "1.5 -2 0.01 0",
    ),
    ("Decimal(76, 30)", pa.array([1, 2, -3, 10**30], pa.decimal128(38, 0)), f"1 2 -3 {10**30}"),
    ("Decimal(18, 4)", pa.array([1, 2, -3, 4], pa.decimal32(5, 1)), "1 2 -3 4"),
    ("Decimal(9, 2)", pa.array([0.1, 2, -3.25, 0], pa.float32()), "0.1 2 -3.25 0"),
    ("Date", pa.array([0, 1, 2, 65535], pa.date32()), "1970-01-01 1970-01-02 1970-01-03 2149-06-06"),
    ("Date32", pa.array([-86_400_000] * 4, pa.date64()), "1969-12-31 " * 3 + "1969-12-31"),
    (
        "DateTime('UTC')",
        pa.array([10**9] * 4, pa.timestamp("ns", "+09:00")),
        " ".join(["1970-01-01 00:00:01"] * 4),
    ),
    ("DateTime64(1, 'UTC')", pa.array([1] * 4, pa.date32()), " ".join(["1970-01-02 00:00:00.0"] * 4)),
    ("Time", pa.array([0, 1, 60, 3600], pa.time32("s")), "00:00:00 00:00:01 00:01:00 01:00:00"),
    ("IntervalMinute", pa.array([0, 60, -120, 600], pa.duration("s")), "0 1 -2 10"),
    ("IntervalYear", pa.array([(12 * n, 0, 0) for n in range(4)], pa.month_day_nano_interval()), "0 1 2 3"),
    ("UUID", pa.array([UUID.bytes] * 4, pa.uuid()), " ".join([str(UUID)] * 4)),
    ("IPv4", pa.array(["1.2.3.4"] * 4), "1.2.3.4 1.2.3.4 1.2.3.4 1.2.3.4"),
    (f"Nullable({ENUM})", pa.array(["b", None, "a", "b"]).dictionary_encode(), "b \\N a b"),
    (ENUM, pa.array([5, -1, 5, 5]), "b a b b"),
    ("FixedString(2)", pa.array(["ab", "c", "", "é"]), "ab c\\0 \\0\\0 é"),
    *[
        (type_name, values, f"{LONG} \\N  é")
        for type_name in ("Nullable(String)", "LowCardinality(Nullable(String))")
        for values in [
            *(pa.array(STRINGS, kind) for kind in (pa.string(), pa.large_binary(), pa.string_view())),
            pa.array(STRINGS).dictionary_encode(),
            pa.array(STRINGS, pa.large_string()).dictionary_encode(null_encoding="encode"),
            pc.run_end_encode(pa.array(STRINGS)),
        ]
    ],
    ("LowCardinality(UInt8)", pa.DictionaryArray.from_arrays([2, 0, 2, 2], [1, 999, 3]), "3 1 3 3"),
    ("UInt8", pc.run_end_encode(pa.array([7, 7, 7, 8])), "7 7 7 8"),
    *[
        ("Array(Nullable(UInt8))", pa.array(LISTS, kind(pa.int64())), "[1,NULL] [] [3] [4,5]")
        for kind in (pa.list_, pa.large_list, pa.list_view, pa.large_list_view)
    ],
    (
        "Array(UInt8)",
        pa.ListViewArray.from_arrays([2, 0, 1, 0], [1, 3, 0, 2], [1, 2, 3]),
        "[3] [1,2,3] [] [1,2]",
    ),
    ("Array(String)", pa.array([[]] * 4), "[] [] [] []"),
    ("QBit(Float32, 1)", pa.array([[1], [2], [3], [4]], pa.list_(pa.int8(), 1)), "[1] [2] [3] [4]"),
    (
        "Map(String, UInt8)",
        pa.array([[("k", 1), ("k", 2)], [], [("m", 3)], []], MAP),
        "{'k':1,'k':2} {} {'m':3} {}",
    ),
    (
        "Nullable(Tuple(b String, a UInt8))",
        pa.array([{"a": 1, "b": "x"}, None, {"a": 3, "b": "z"}, None]),
        "('x',1) \\N ('z',3) \\N",
    ),
    (
        "Variant(String, UInt8)",
        dense([0, 1, 0, 1], [0, 0, 1, 1], pa.array([1, None]), pa.array(["x", "y"])),
        "1 x \\N y",
    ),
    ("Variant(String, UInt8)", pa.array(["1", None, "x", "y"]), "1 \\N x y"),
    ("Variant(Float64, UInt8)", pa.array([1, None, 300, 2]), "1 \\N 300 2"),
    ("Array(UInt8)", pa.array(["[1]", "[]", "[2, 3]", "[4]"]), "[1] [] [2,3] [4]"),
    ("Dynamic", pa.array([[1], None, [], [None]]), "[1] \\N [] [NULL]"),
    ("Nullable(JSON)", pa.array(['{"a": 1}', None, "{}", "{}"]), '{"a":1} \\N {} {}'),
]

# A column's type, values of which only the last is bad, and what the error must say.
REFUSED = [
    ("UInt8", pa.array([1, 256]), "256 is out of range for UInt8"),
    ("UInt64", pa.array([1, -1]), "-1 is out of range"),
    ("UInt256", pa.array([1, -1]), "-1 is out of range"),
    ("Int64", pa.array([1, 2**63], pa.uint64()), "out of range"),
    ("Int64", pa.array([1, None]), "not Nullable"),
    ("Int64", pa.array([1, 1.5]), "1.5 would lose precision"),
    ("Int64", pa.array([1, float("nan")]), "nan is out of range"),
    ("Bool", pa.array([1, 2]), "out of range"),
    ("Float32", pa.array([0.1, 1e39]), "out of range"),
    ("Float64", pa.array([1, 2**53 + 1]), "would lose precision"),
    ("Decimal(4, 2)", pa.array([99, 100]), "100 is out of range"),
    ("Decimal(4, 2)", pa.array([Decimal("1.230"), Decimal("1.234")]), "1.234 would lose precision"),
    ("Decimal(20, 19)", pa.array([9, 10]), "10 is out of range"),
    ("Date", pa.array([0, -1], pa.date32()), "out of range for Date"),
    ("DateTime64(3)", pa.array([1, 1714557600]), "could be seconds or ticks"),
    ("IntervalSecond", pa.array([1000, 1001], pa.duration("ms")), "would lose precision"),
    ("DateTime", pa.array([1, 2**32], pa.timestamp("s")), "out of range"),
    ("DateTime64(9)", pa.array([1, 10**10], pa.timestamp("s")), "out of range"),
    ("Time", pa.array([1, 3_600_000], pa.duration("s")), "out of range"),
    ("IntervalDay", pa.array([(0, 1, 0), (1, 0, 0)], pa.month_day_nano_interval()), "no fixed length"),
    ("UUID", pa.array([UUID.bytes, b"short"]), "not a valid UUID"),
    ("UInt8", pa.array(["1", "x"]), "not a valid UInt8"),
    (ENUM, pa.array(["a", "c"]), "not a label"),
    (ENUM, pa.array([5, 0]), "not a value"),
    ("FixedString(1)", pa.array(["a", "é"]), "too long"),
    ("String", pa.array(["a", None], pa.string_view()), "not Nullable"),
    ("LowCardinality(String)", pa.array(["a", "a", None]).dictionary_encode(), "not Nullable"),
    ("LowCardinality(UInt8)", pa.array([1, 1, 1, 300]).dictionary_encode(), "300 is out of range"),
    ("Array(UInt8)", pa.array([[1], None]), "not Nullable"),
    ("Array(Array(UInt8))", pa.array([[[1, 2], [3]], [], [[], [4, None]]]), "not Nullable"),
    ("Map(String, UInt8)", pa.array([[("a", 1), ("b", 1)], [("c", -1)]], MAP), "out of range"),
    ("Tuple(a UInt8)", pa.array([{"a": 1}, None]), "not Nullable"),
    ("QBit(Float32, 2)", pa.array([[1, 2], [1]]), "takes 2 values, not 1"),
    (
        "Variant(String, UInt8)",
        dense([1, 1, 0], [0, 1, 0], pa.array([300]), pa.array(["x", "y"])),
        "out of range",
    ),
    ("Variant(String, UInt8)", pa.array([{"UInt8": 1}, {"UInt8": 1, "String": "x"}]), "more than one field"),
    ("JSON", pa.array(["{}", "{"]), "not a JSON object"),
    ("JSON", pa.array([b"\0\0", b"\0\1"]), "shorter than its type"),
    ("Nullable(String)", pa.array([None, 1]), "String cannot take an integer"),
    ("Nullable(Date)", pa.array([None, 1.0]), "cannot take a floating-point number"),
    ("Nullable(Int64)", pa.array([None, dt.date(2024, 1, 1)]), "cannot take a date"),
    ("Array(Array(UInt8))", pa.array([[], [1]]), "cannot take an integer"),
    ("Array(Tuple(a UInt8))", pa.array([[], [{"a": 1, "b": 1}]]), "no element for the key 'b'"),
    ("AggregateFunction(count)", pa.array([b"\1", b""]), "state"),
]


def convert(type_name, values, first_row=0):
    return import_batch(header_of(c=type_name), pa.record_batch({"c": values}), first_row)


def test_every_conversion_whole_and_in_slices(modern_db):
    db = modern_db
    columns = ", ".join(f"c{i} {type_name}" for i, (type_name, _, _) in enumerate(ACCEPTED))
    db.sql(f"CREATE TABLE t ({columns}) ENGINE = Memory", **SETTINGS)
    batch = pa.record_batch({f"c{i}": values for i, (_, values, _) in reversed(list(enumerate(ACCEPTED)))})
    parts = [batch, batch.slice(0, 1), batch.slice(1, 0), batch.slice(1, 2), batch.slice(3)]
    insert_arrow(db.url(), "t", pa.RecordBatchReader.from_batches(batch.schema, parts))
    shown = zip(
        *(line.split("\t") for line in db.sql("SELECT * FROM t", max_threads=1).split("\n")), strict=True
    )
    assert [" ".join(cells) for cells in shown] == [f"{text} {text}" for _, _, text in ACCEPTED]


@pytest.mark.parametrize(("type_name", "values", "reason"), REFUSED, ids=[f"{c[0]} {c[2]}" for c in REFUSED])
def test_a_bad_value_names_its_row_and_column(type_name, values, reason):
    with pytest.raises(ChnError, match=f"^row {1000 + len(values) - 1}, column 'c': .*{reason}") as failure:
        convert(type_name, values, first_row=1000)
    assert failure.value.status == chn.ERR_VALUE
    assert convert(type_name, values[:-1]).rows() == len(values) - 1


@pytest.mark.parametrize(
    ("columns", "data", "reason"),
    [
        ({"c": "UInt8"}, {"C": [1]}, "field 'C' has no column"),
        ({"c": "UInt8", "d": "UInt8"}, {"c": [1]}, "no field for the column 'd'"),
    ],
)
def test_data_of_the_wrong_shape_is_refused(columns, data, reason):
    with pytest.raises(ChnError, match=reason) as failure:
        import_batch(header_of(**columns), pa.record_batch(data))
    assert failure.value.status == chn.ERR_TYPE


def int32s(*numbers):
    return struct.pack(f"<{len(numbers)}i", *numbers)


@pytest.mark.parametrize(
    ("type_name", "values", "buffer", "replacement", "reason"),
    [
        ("String", pa.array(["a", "b"]), 1, int32s(0, 9, 2), "offsets that do not ascend"),
        ("UInt8", pa.array(["1", "2"]), 1, int32s(0, 9, 2), "offsets that do not ascend"),
        ("String", pa.array([LONG], pa.string_view()), 1, int32s(30, 0, 7, 0), "points outside"),
        ("String", pa.array([LONG], pa.string_view()), 1, int32s(31, 0, 0, 0), "points outside"),
        ("String", pa.array(["a"]).dictionary_encode(), 1, int32s(1), "the index 1, but 1 keys"),
        ("LowCardinality(String)", pa.array(["a"]).dictionary_encode(), 1, int32s(-1), "the index -1"),
        ("Array(UInt8)", pa.array([[1]]), 1, int32s(0, 2), "shorter than its parent needs"),
        ("Array(UInt8)", pa.array([[1]], pa.list_view(pa.int8())), 2, int32s(2), "outside its elements"),
        ("Dynamic", dense([0], [0], pa.array([1])), 0, b"\5", "type id"),
        ("Dynamic", dense([0], [0], pa.array([1])), 1, int32s(-1), "shorter than its parent needs"),
        ("UInt8", pa.array([1]), 1, None, "lacks a buffer"),
    ],
)
def test_a_malformed_array_is_refused_and_released(type_name, values, buffer, replacement, reason):
    c_schema, array = c_structs(pa.record_batch({"c": values}))
    damage = ffi.new("char[]", replacement) if replacement else ffi.NULL
    array.children[0].buffers[buffer] = damage
    with pytest.raises(ChnError, match=reason) as failure:
        chn.block_import_arrow(header_of(c=type_name), c_schema, array, 0)
    assert (failure.value.status, array.release) == (chn.ERR_FORMAT, ffi.NULL)


def test_buffers_are_shared_until_the_block_is_freed():
    gc.collect()
    before = pa.total_allocated_bytes()
    batch = pa.record_batch({"n": range(1000), "s": ["ab"] * 1000}).slice(10)
    expected = [batch["n"].buffers()[1].address + 80, batch["s"].buffers()[2].address + 20]
    block = import_batch(header_of(n="Int64", s="String"), batch)
    del batch
    assert [address(block.column(0).values(8)), address(block.column(1).strings()[1])] == expected
    assert block_rows(block)[-1] == (999, "ab") and pa.total_allocated_bytes() > before
    block.free()
    assert pa.total_allocated_bytes() == before


def test_nulls_at_every_bit_offset():
    values = [None if n % 3 == 0 else n % 2 == 0 for n in range(40)]
    for start in range(17):
        assert block_rows(convert("Nullable(Bool)", pa.array(values)[start:])) == [
            (v,) for v in values[start:]
        ]


def test_without_a_header_the_fields_give_the_types():
    fields = {
        "Int16": pa.field("a", pa.int16(), nullable=False),
        "Nullable(DateTime64(3, 'Fixed/UTC+01:00:00'))": pa.field("b", pa.timestamp("ms", "+01:00")),
        "LowCardinality(Nullable(String))": pa.field("c", pa.dictionary(pa.int8(), pa.string())),
        "Map(String, Nullable(Int64))": pa.field("d", MAP),
        "Array(Tuple(x Nullable(UUID)))": pa.field("e", pa.list_(pa.struct({"x": pa.uuid()}))),
        "IPv4": pa.field("f", pa.uint32(), metadata={"clickhouse.type": "IPv4"}),
    }
    arrays = [pa.nulls(0, field.type) for field in fields.values()]
    block = import_batch(None, pa.record_batch(arrays, schema=pa.schema(fields.values())))
    assert schema(block) == [(field.name, type_name) for type_name, field in fields.items()]


@pytest.mark.parametrize("producer", ["pyarrow", "polars", "duckdb"])
def test_a_large_table_from_each_producer(any_db, producer):
    rows = 150_000
    numbers = pa.array(np.arange(rows))
    table = pa.table({"n": numbers, "s": pc.binary_join_element_wise(LONG, numbers.cast(pa.string()), "")})
    source = {"pyarrow": lambda t: t, "polars": pl.DataFrame, "duckdb": duckdb.connect().from_arrow}[producer]
    any_db.sql("CREATE TABLE t (n UInt32, s String) ENGINE = Memory")
    insert_arrow(any_db.url(), "t", source(table))
    answer = any_db.sql(f"SELECT sum(n), countIf(s = concat('{LONG}', toString(n))) FROM t")
    assert answer == f"{sum(range(rows))}\t{rows}"


def test_rows_are_counted_through_a_whole_stream(db):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Null")
    chunks = pa.chunked_array([np.zeros(10), np.append(np.zeros(100_000), 256)])
    with pytest.raises(ChnError, match="row 100010, column 'n': 256 is out of range"):
        insert_arrow(db.url(), "t", pa.table({"n": chunks}))


def test_a_failing_producer_fails_the_insert(db):
    def batches():
        yield pa.record_batch({"n": [1]})
        raise RuntimeError("the disk is gone")

    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    with pytest.raises(ChnError, match="the disk is gone") as failure:
        insert_arrow(
            db.url(), "t", pa.RecordBatchReader.from_batches(pa.schema({"n": pa.int64()}), batches())
        )
    assert (failure.value.status, db.sql("SELECT count() FROM t")) == (chn.ERR_CALLBACK, "0")


def test_an_insert_that_never_blocks_loses_and_repeats_no_row(db):
    rows = 2_000_000
    db.sql("CREATE TABLE t (n Int64) ENGINE = Memory")
    stream = c_stream(pa.table({"n": np.arange(rows)}))
    with chn.connect(db.url()) as conn, conn.insert("t", None, 0) as insert:
        conn.set_wait(0)
        waits = 0
        while call_with_status("chn_insert_write_arrow", insert, stream)[0] == chn.AGAIN:
            waits += 1
            fd, wants, timeout_ms = conn.watch()
            if timeout_ms != 0:
                select.select([fd], [fd] if wants & chn.WANT_WRITE else [], [], 60)
        conn.set_wait(chn.WAIT_FOREVER)
        insert.finish()
    assert (waits > 0, db.sql("SELECT count(), sum(n) FROM t")) == (True, f"{rows}\t{rows * (rows - 1) // 2}")


def test_a_result_streams_into_an_insert_unchanged(modern_db):
    db = modern_db
    columns = "d Dynamic(max_types=1), j JSON(max_dynamic_paths=1), s String, x Decimal(9, 0), t Date32"
    for table in ("source", "copy"):
        db.sql(f"CREATE TABLE {table} ({columns}) ENGINE = MergeTree ORDER BY s")
    db.sql(
        """INSERT INTO source SELECT [1::Int8::Dynamic, 'x'::Dynamic, [today()]::Dynamic][number + 1],
        format('{{"a": {0}, "p{0}": [1.5], "z": "2024-01-01"}}', number), char(255 - number),
        toDecimal32(2, 0) * 1000000000, toDate32(0) + 9999999 FROM numbers(3)"""
    )
    with chn.connect(db.url(arrow_lossless=True)) as conn:
        insert_arrow(db.url(), "copy", export_reader(conn.query("SELECT * FROM source")))
    sql = "SELECT *, dynamicType(d), JSONAllPathsWithTypes(j), j.z, toInt32(t) FROM {} ORDER BY s"
    assert db.sql(sql.format("copy")) == db.sql(sql.format("source")) != ""
