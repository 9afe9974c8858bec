"""A value means the same in Arrow as in a row, on its way in and on its way out."""

import datetime as dt
import errno
import json
import random
import uuid
from decimal import Decimal

import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

from conftest import own_database
from support import ChnError, chn, ffi, schema
from support.arrow import c_structs, export_reader, export_stream, import_batch, insert_arrow
from support.building import header_of, insert_blocks
from support.client import fails
from support.library import ROOT
from support.text import block_text

CASES = [json.loads(line) for line in (ROOT / "tests/data/values.jsonl").read_text().splitlines()]
UUID = "00112233-4455-6677-8899-aabbccddeeff"
NOON = dt.datetime(2024, 6, 1, 12)


def integer_array(number):
    for kind, bounds in [(pa.int64(), range(-(2**63), 2**63)), (pa.uint64(), range(2**64))]:
        if number in bounds:
            return pa.array([number], kind)
    digits = pa.py_buffer(number.to_bytes(32, "little", signed=True)) if number < 2**255 else None
    return pa.Array.from_buffers(pa.decimal256(76), 1, [None, digits]) if digits else pa.array([str(number)])


def time_array(text):
    time = dt.datetime.fromisoformat(text)
    return pa.array([time], pa.timestamp("us", text[-6:] if time.tzinfo else None))


def list_array(items):
    """Nulls take the type of the items beside them."""
    arrays = [arrow_of(item) for item in items] or [pa.nulls(0)]
    return pa.ListArray.from_arrays([0, len(items)], pa.concat_arrays(a.cast(arrays[0].type) for a in arrays))


def map_array(items):
    return pa.MapArray.from_arrays([0, len(items) // 2], *(list_array(items[i::2]).values for i in (0, 1)))


ARRAYS = {
    "int": lambda text: integer_array(int(text)),
    "float": lambda text: pa.array([float(text)]),
    "decimal": lambda text: pa.array([Decimal(text)]),
    "text": lambda text: pa.array([text]),
    "bytes": lambda text: pa.array([bytes.fromhex(text)]),
    "bool": lambda value: pa.array([value]),
    "null": lambda _: pa.nulls(1),
    "uuid": lambda text: pa.array([uuid.UUID(text).bytes], pa.uuid()),
    "date": lambda text: pa.array([dt.date.fromisoformat(text)]),
    "time": time_array,
    "duration": lambda text: pa.array([int(text)], pa.duration("ns")),
    "list": list_array,
    "map": map_array,
    "tuple": lambda items: pa.StructArray.from_arrays(
        [arrow_of(item) for item in items], [str(i + 1) for i in range(len(items))]
    ),
}


def arrow_of(value):
    return ARRAYS[value[0]](value[-1])


@pytest.fixture(scope="module")
def shared_db(server):
    with own_database(server) as db:
        yield db


def stored(db, columns, data, transport="url", shown="*", **settings):
    """The server's text of a table that has been given `data`."""
    db.sql(f"CREATE OR REPLACE TABLE t ({columns}) ENGINE = Memory", allow_suspicious_low_cardinality_types=1)
    insert_arrow(getattr(db, transport)(**settings), "t", data)
    return db.http(f"SELECT {shown} FROM t FORMAT TabSeparatedRaw", **settings).decode().removesuffix("\n")


def exported(db, sql, **options):
    with chn.connect(db.url(**options)) as conn:
        return export_reader(conn.query(sql)).read_all()


@pytest.mark.parametrize("transport", ["url", "http_url"])
def test_the_table_of_values(shared_db, transport):
    def outcome(case):
        zone = {"session_timezone": case["zone"]} if case["zone"] else {}
        try:
            return stored(
                shared_db, f"c {case['type']}", pa.table({"c": arrow_of(case["value"])}), transport, **zone
            )
        except ChnError as error:
            assert (error.status, str(error)[:19]) == (chn.ERR_VALUE, "row 0, column 'c': "), case
            return None

    assert [case | {"stored": outcome(case)} for case in CASES] == CASES


def random_arrays(rng):
    def integers(kind, bound):
        lowest = -bound if rng.random() < 0.3 else 0
        return pa.array([rng.choice([None, *[rng.randrange(lowest, bound)] * 5]) for _ in range(8)], kind)

    for bound in (2, 100, 70_000, 2**33, 2**62):
        yield integers(pa.int64(), bound)
        for unit in ("s", "ms", "ns"):
            yield integers(pa.duration(unit), bound)
            for zone in (None, "America/Sao_Paulo", "+05:30"):
                yield integers(pa.timestamp(unit, zone), bound)
        for scale in (0, 2, 3):
            decimals = [n and Decimal(n).scaleb(-scale) for n in integers(pa.int64(), bound).to_pylist()]
            yield pa.array(decimals, pa.decimal128(30, scale))
            for kind in (pa.float32(), pa.float64()):
                yield pa.array([n and float(n) for n in decimals], kind)
    yield pa.array(range(17_830, 17_850), pa.date32())  # Sao Paulo's clocks skipped a midnight then
    yield pa.array(range(1_541_289_600 - 7200, 1_541_289_600 + 7200, 900), pa.timestamp("s"))
    yield pa.array([True, None, False])


def test_whole_buffers_give_what_single_values_do():
    """The members of a union are converted one by one."""
    types = "Bool UInt8 Int32 UInt64 Int128 Float32 Float64 Decimal(9,2) Decimal(38,20) Date Date32 IPv4 Time"
    types += " DateTime('America/Sao_Paulo') DateTime64(3,'America/Sao_Paulo') DateTime64(9,'UTC') Time64(3)"
    headers = [header_of(c=f"Nullable({name})") for name in [*types.split(), "IntervalMinute", "Enum8(''=1)"]]

    def outcome(header, values):
        try:
            return block_text(import_batch(header, pa.record_batch({"c": values})))
        except ChnError as error:
            return str(error)

    accepted = 0
    for values in random_arrays(random.Random(1)):
        union = pa.UnionArray.from_sparse(pa.array([0] * len(values), pa.int8()), [values])
        for header in headers:
            expected = outcome(header, union)
            assert outcome(header, values) == expected, (values, schema(header))
            accepted += isinstance(expected, bytes)
    assert accepted > 400


@pytest.mark.parametrize(
    ("expression", "type_name", "text"),
    [
        ("-5::Int128", "Int8", "-5"),
        ("-5::Int128", "String", "-5"),
        ("[-5::Int128]", "Array(Int256)", "[-5]"),
        (f"'{UUID}'::UUID", "LowCardinality(String)", UUID),
        ("'::1'::IPv6", "Nullable(String)", "::1"),
        ("'1.2.3.4'::IPv4", "IPv6", "::ffff:1.2.3.4"),
        ("'1.2.3.4'::IPv4", "UInt32", "16909060"),
        ("toIntervalDay(3)", "IntervalSecond", "259200"),
        ("map('k', toIntervalYear(1))", "Map(String, IntervalMonth)", "{'k':12}"),
        ("toDateTime('2024-04-30 20:00:00', 'America/New_York')", "Date", "2024-04-30"),
        ("toDateTime('2024-05-01 01:00:00', 'Fixed/UTC+05:30:00')", "Date", "2024-05-01"),
        ("toDateTime('2024-05-01 01:00:00')", "Date", "2024-05-01"),
        ("toDate('2024-05-01')", "DateTime('America/New_York')", "2024-05-01 00:00:00"),
        ("toDateTime64('2024-05-01 01:00:00.25', 2)", "DateTime64(6)", "2024-05-01 01:00:00.250000"),
        ("'1.5'::Decimal(9, 1)", "Decimal(9, 3)", "1.5"),
        ("'b'::Enum8('a' = 1, 'b' = 2)", "Enum8('b' = 1, 'a' = 2)", "b"),
        ("'b'::Enum8('a' = 1, 'b' = 2)", "UInt8", "2"),
        ("7::UInt8::Variant(UInt8, String)", "Nullable(Int64)", "7"),
        ("""'{"a": 1, "b": 2}'::JSON(a UInt8)""", "JSON(b String)", '{"a":1,"b":"2"}'),
    ],
)
@pytest.mark.parametrize("lossless", [False, True])
def test_an_export_keeps_its_meaning_in_another_type(shared_db, expression, type_name, text, lossless):
    table = exported(shared_db, f"SELECT {expression} AS c", arrow_lossless=lossless)
    assert stored(shared_db, f"c {type_name}", table) == text


def test_an_exported_integer_keeps_its_sign(shared_db):
    with fails(chn.ERR_VALUE, "row 0, column 'c': -5 is out of range for UInt128"):
        stored(shared_db, "c UInt128", exported(shared_db, "SELECT -5::Int128 AS c"))


def test_metadata_that_a_cast_has_outdated_is_ignored(shared_db):
    field = pa.field("c", pa.float64(), metadata={"clickhouse.type": "Decimal(9, 1)"})
    assert stored(shared_db, "c Float64", pa.table([[1.25]], pa.schema([field]))) == "1.25"


def test_a_geometry_keeps_its_type(shared_db):
    table = exported(shared_db, "SELECT [[(0, 0), (1, 1), (1, 0)]]::Polygon AS c")
    assert stored(shared_db, "c Geometry", table, shown="variantType(c)") == "Polygon"


def test_a_dynamic_goes_back_only_with_its_types(shared_db):
    sql = "SELECT arrayJoin([42::UInt8::Dynamic, [1, 2]::Array(UInt8)::Dynamic]) AS c"
    with fails(chn.ERR_TYPE, "arrow_lossless=true"):
        stored(shared_db, "c Dynamic", exported(shared_db, sql))
    assert stored(shared_db, "c String", exported(shared_db, sql)) == "42\n[1,2]"
    table = exported(shared_db, sql, arrow_lossless=True)
    assert stored(shared_db, "c Dynamic", table, shown="dynamicType(c)") == "UInt8\nArray(UInt8)"


@pytest.mark.parametrize("transport", ["url", "http_url"])
@pytest.mark.parametrize("type_name", ["JSON", "JSON(t DateTime('Asia/Tokyo'), a Decimal(30, 20))"])
def test_json_goes_out_and_in_with_the_same_instants_and_numbers(modern_db, type_name, transport):
    document = """{"t": "2024-06-01 12:00:00", "u": ["2024-06-01 12:00:00.5"], "d": "2024-06-01",
        "a": 1.0, "b": 1e20, "n": 18446744073709551615, "o": [{"t": "2024-01-01 00:00:00"}]}"""
    sql, shown = f"SELECT '{document}'::{type_name} AS c", "c, JSONAllPathsWithTypes(c)"
    with chn.connect(getattr(modern_db, transport)()) as conn:
        table = export_reader(conn.query(sql)).read_all()
    expected = modern_db.sql(f"SELECT {shown} FROM ({sql})")
    assert stored(modern_db, f"c {type_name}", table, transport, shown) == expected


@pytest.mark.parametrize("offset", ["+05:30:00", "-03:00:00", "+14:00:00", "-13:00:00", "-00:15:00"])
def test_pyarrow_and_polars_take_a_fixed_zone(shared_db, offset):
    table = exported(shared_db, f"SELECT toDateTime(1717243200, 'Fixed/UTC{offset}') AS c")
    assert table["c"][0].as_py() == pl.DataFrame(table)["c"][0] == NOON.replace(tzinfo=dt.UTC)


def test_a_time_with_no_zone_waits_for_its_insert(db):
    db.sql("CREATE TABLE t (c Array(Nullable(DateTime)), k LowCardinality(Nullable(String))) ENGINE = Memory")
    batch = pa.record_batch({"c": [[None, NOON]], "k": ["a"]})
    header = header_of(c="Array(Nullable(DateTime))", k="String")
    insert_blocks(db.url(), "t", import_batch(None, batch), import_batch(header, batch))
    assert db.sql("SELECT c FROM t").split("\n") == ["[NULL,'2024-06-01 12:00:00']"] * 2


@pytest.mark.parametrize(
    ("columns", "frame", "text"),
    [
        ("id UInt8, n UInt8", pd.DataFrame({"id": [7, 3, 4], "n": 1}).set_index("id"), "7\t1\n3\t1\n4\t1"),
        ("id UInt8, n UInt8", pd.DataFrame({"n": [1, 2]}, pd.RangeIndex(9, 4, -3, name="id")), "9\t1\n6\t2"),
        ("n UInt8", pd.DataFrame({"n": [3, 1, 2, 5]}).sort_values("n"), "1\n2\n3\n5"),
        ("c Date", {"c": pd.period_range("2024-05", periods=2, freq="M")}, "2024-05-01\n2024-06-01"),
        ("c Date32", {"c": pd.period_range("1969Q4", periods=2, freq="Q")}, "1969-10-01\n1970-01-01"),
        (
            "c DateTime",
            {"c": pd.period_range("2024-05-01 13:00", periods=1, freq="h")},
            "2024-05-01 13:00:00",
        ),
        ("a Float64, b Float32, c Nullable(Float64)", dict.fromkeys("abc", (np.nan,)), "nan\tnan\t\\N"),
        ("a Nullable(String), b Nullable(Date), c Dynamic", dict.fromkeys("abc", (np.nan,)), "\\N\t\\N\t\\N"),
        ("c Nullable(UInt8)", {"c": [1, np.nan]}, "1\n\\N"),
        ("c Array(Nullable(Float32))", {"c": [np.array([0.1, np.nan])]}, "[0.1,NULL]"),
        ("c Array(Float32)", {"c": [[0.123456789012, np.nan]]}, "[0.12345679,nan]"),
        ("c Nullable(DateTime)", {"c": ["2024-06-01 12:00:00", None]}, "2024-06-01 12:00:00\n\\N"),
        ("c Nullable(DateTime)", {"c": [pd.NaT, NOON]}, "\\N\n2024-06-01 12:00:00"),
        ("a Map(String, UInt8), b JSON", dict.fromkeys("ab", ({"k": 1},)), "{'k':1}\t{\"k\":1}"),
        ("c Point", {"c": [(1.5, 2)]}, "(1.5,2)"),
    ],
)
def test_a_pandas_frame(shared_db, columns, frame, text):
    assert stored(shared_db, columns, pd.DataFrame(frame)) == text


def test_a_schema_tells_which_of_a_frames_indexes_are_columns():
    def names(index):
        c_schema, array = c_structs(pa.RecordBatch.from_pandas(pd.DataFrame({"n": [1, 2, 3]}, index)))
        array.release(array)
        return [name for name, _ in schema(chn.block_import_arrow_schema(c_schema))]

    assert names(None) == names([5, 1, 2]) == ["n"]
    assert names(pd.RangeIndex(3, name="id")) == names(pd.Index([5, 1, 2], name="id")) == ["n", "id"]


def test_a_range_index_is_refused_once_its_rows_have_changed(shared_db):
    table = pa.Table.from_pandas(pd.DataFrame({"n": [1, 2]}, pd.RangeIndex(2, name="id")))
    for changed in (table.slice(1), pa.concat_tables([table, table])):
        with fails(chn.ERR_VALUE, "the index 'id' describes a frame of 2 rows"):
            stored(shared_db, "id UInt8, n UInt8", changed)


def test_extension_types_that_are_known(shared_db):
    table = pa.table(
        {
            "j": pa.array(['{"a": "1.5"}'], pa.json_()),
            "b": pa.ExtensionArray.from_storage(pa.bool8(), pa.array([7], pa.int8())),
            "v": pa.FixedShapeTensorArray.from_numpy_ndarray(np.array([[1, 2]])),
        }
    )
    assert (
        stored(shared_db, "j JSON(a Decimal(9, 1)), b Bool, v Array(UInt8)", table)
        == '{"a":1.5}\ttrue\t[1,2]'
    )


@pytest.mark.parametrize(
    "values", [pd.period_range("2024-05-01", periods=1, freq="Q-MAR"), pd.interval_range(0, 1)]
)
def test_other_extension_types_are_refused(shared_db, values):
    with fails(chn.ERR_UNSUPPORTED, "field 'c' has the extension type 'pandas"):
        stored(shared_db, "c Date", pd.DataFrame({"c": values}))


def test_the_wide_integers_of_polars(shared_db):
    def frame(*values):
        return pl.DataFrame({"c": pl.Series(values, dtype=pl.Int128)})

    assert stored(shared_db, "c Int128", frame(-(2**100))) == str(-(2**100))
    assert stored(shared_db, "c Nullable(Int8)", frame(-5, None)) == "-5\n\\N"
    with fails(chn.ERR_VALUE, "row 1, column 'c': -5 is out of range"):
        stored(shared_db, "c UInt128", frame(5, -5))


@pytest.mark.parametrize("transport", ["url", "http_url"])
def test_a_null_takes_the_columns_default_when_that_is_asked_for(shared_db, transport):
    columns = (
        "n UInt8 DEFAULT 7, s LowCardinality(String) DEFAULT 'x', a Array(UInt8), k Nullable(UInt8) DEFAULT 1"
    )
    table = pa.table({"n": [None, 1], "s": ["a", None], "a": [None, [2]], "k": [None, None]})
    text = stored(shared_db, columns, table, transport, input_format_null_as_default=1)
    assert text == "7\ta\t[]\t\\N\n1\tx\t[2]\t\\N"
    with fails(chn.ERR_VALUE, "row 0, column 'n': UInt8 is not Nullable"):
        stored(shared_db, columns, table, transport)
    with fails(chn.ERR_VALUE, "row 0, column 'a': UInt8 is not Nullable"):
        stored(shared_db, "a Array(UInt8)", pa.table({"a": [[None, 1]]}), input_format_null_as_default=1)


def test_a_stream_keeps_the_servers_error(server):
    sql = "SELECT throwIf(number = 3) FROM numbers(10) SETTINGS max_block_size = 1"
    stream, array = export_stream(chn.connect(server.url()).query(sql)), ffi.new("struct ArrowArray *")
    chn.arrow_stream_error(stream)
    while (code := stream.get_next(stream, array)) == 0:
        array.release(array)
    with pytest.raises(ChnError) as failure:
        chn.arrow_stream_error(stream)
    assert (code, failure.value.status, failure.value.code) == (errno.EIO, chn.ERR_SERVER, 395)
    stream.release(stream)
    with fails(chn.ERR_MISUSE, "released"):
        chn.arrow_stream_error(stream)
