"""Single cells as C values, and results that are copied by their blocks."""

import random
import uuid

import pytest

from support import ChnError, blocks, call_with_status, chn, ffi
from support.building import new_builder
from support.client import fails
from support.random_types import random_type


def only_cell(server, expression):
    return chn.connect(server.url()).query(f"SELECT {expression}").next_block().column(0)


@pytest.mark.parametrize("wrapper", ["{}", "toNullable({})", "toLowCardinality({})", "{}::Dynamic"])
def test_getters_see_through_wrappers(server, wrapper):
    assert chn.cell_int(only_cell(server, wrapper.format("toInt8(-5)")), 0) == -5
    assert chn.cell_uint(only_cell(server, wrapper.format("toUInt64(-1)")), 0) == 2**64 - 1
    assert chn.cell_double(only_cell(server, wrapper.format("toFloat32(0.5)")), 0) == 0.5
    assert chn.cell_text(only_cell(server, wrapper.format("toDateTime(0)")), 0) == "1970-01-01 01:00:00"


def test_a_getter_converts_exactly_or_refuses(server):
    assert chn.cell_double(only_cell(server, "toDecimal64('19.99', 2)"), 0) == 19.99
    assert chn.cell_int(only_cell(server, "'12'"), 0) == 12
    for expression in ("toUInt64(-1)", "1.5", "[1]", "toInt128(2) * toUInt64(-1)"):
        with fails(chn.ERR_VALUE):
            chn.cell_int(only_cell(server, expression), 0)
    with fails(chn.ERR_MISUSE, "no row 1"):
        chn.cell_int(only_cell(server, "1"), 1)
    assert call_with_status("chn_cell_int", only_cell(server, "NULL::Nullable(Enum8('a' = 5))"), 0) == (
        chn.NULL,
        [0],
    )


def test_times_and_uuids(server):
    before = only_cell(server, "toDateTime64('1970-01-01 05:29:59.75', 3, 'Fixed/UTC+05:30:00')")
    assert chn.cell_time(before, 0, chn.UNIT_SECOND) == (-1, 750_000_000, 19800)
    assert chn.cell_time(only_cell(server, "toDate(3)"), 0, chn.UNIT_HOUR) == (72, 0, chn.NO_ZONE)
    assert chn.cell_time(only_cell(server, "toIntervalDay(2)"), 0, chn.UNIT_HOUR) == (48, 0, 0)
    wanted, found = uuid.UUID("00112233-4455-6677-8899-aabbccddeeff"), ffi.new("char[16]")
    chn.cell_uuid(only_cell(server, f"toUUID('{wanted}')"), 0, found)
    assert ffi.buffer(found)[:] == wanted.bytes


def test_columns_by_name_and_labels(server):
    block = chn.connect(server.url()).query("SELECT 'a'::Enum8('a' = 5) AS e, now() AS t").next_block()
    assert [block.find_column(name) for name in ("t", "e", "x")] == [1, 0, 2**64 - 1]
    assert [block.column(0).type().enum_label(value) for value in (5, 0)] == ["a", None]
    assert block.column(1).time_zone() == "Europe/Berlin"
    assert [chn.exception_code_name(code) for code in (60, -7)] == ["UNKNOWN_TABLE", None]


def copy(url, select, table):
    with chn.connect(url).query(select) as result, chn.connect(url).insert(table, None, 0) as insert:
        for block in blocks(result):
            insert.write(block)
        insert.finish()


@pytest.mark.parametrize(
    ("expression", "type_", "stored"),
    [
        ("toInt128(-5)", "UInt128", None),
        ("toUInt16(300)", "UInt8", None),
        ("toInt128(-5)", "String", "-5"),
        ("toIPv6('::1')", "String", "::1"),
        ("toUUID('00112233-4455-6677-8899-aabbccddeeff')", "String", "00112233-4455-6677-8899-aabbccddeeff"),
        ("toIntervalDay(3)", "IntervalSecond", "259200"),
        ("toDateTime('2024-04-30 20:00:00', 'America/New_York')", "Date", "2024-04-30"),
        ("toDate('2024-05-01')", "DateTime('America/New_York')", "2024-05-01 00:00:00"),
        ("[toFloat64(19.99)]", "Array(Decimal(9, 2))", "[19.99]"),
        ("(2, 1)::Tuple(b UInt8, a UInt8)", "Tuple(a UInt16, b UInt16)", "(1,2)"),
        ("toLowCardinality('7')", "Nullable(UInt8)", "7"),
        ("[1, 2]::Array(UInt8)::Dynamic", "Array(UInt16)", "[1,2]"),
    ],
)
def test_a_copy_converts_as_rows_do(db, url_of, expression, type_, stored):
    db.sql(f"CREATE TABLE t (c {type_}) ENGINE = Memory")
    if stored is None:
        with fails(chn.ERR_VALUE, "row 0, column 'c'", alive=True):
            copy(url_of(db), f"SELECT {expression} AS c", "t")
    else:
        copy(url_of(db), f"SELECT {expression} AS c", "t")
    assert db.sql("SELECT c FROM t") == (stored or "")


@pytest.mark.parametrize("seed", range(12))
def test_random_values_survive_a_conversion(db, seed):
    """The tuple around a value changes its type, so the value itself is read and stored again."""
    rng = random.Random(seed)
    settings = {
        "allow_suspicious_low_cardinality_types": 1,
        "allow_suspicious_variant_types": 1,
        "enable_nullable_tuple_type": 1,
    }
    for depth in range(4):
        type_ = random_type(rng, depth)
        values = [type_.draw(rng) for _ in range(8)]
        source = new_builder(c=f"Tuple({type_.name}, UInt8)")
        for value in values:
            source.open()
            type_.put(source, value, rng)
            source.put_int(1)
            source.close()
            source.end_row()
        block = source.finish()
        for table, number in (("same", "UInt8"), ("converted", "UInt16")):
            db.sql(
                f"CREATE OR REPLACE TABLE {table} (c Tuple({type_.name}, {number})) ENGINE = Memory",
                **settings,
            )
            with chn.connect(db.url(async_insert=0)).insert(table, None, 0) as insert:
                insert.write(block)
                insert.finish()
        assert db.sql("SELECT c FROM converted") == db.sql("SELECT c FROM same"), type_.name


def test_buffers_get_the_checks_of_rows():
    for type_, value in (("Date32", 2**30), ("Time", 2**30), ("Decimal(4, 2)", 10_000)):
        builder = new_builder(c=type_)
        builder.slot(0).set_values(ffi.from_buffer(value.to_bytes(4, "little")), 1, 4, None, None)
        with fails(chn.ERR_VALUE, "row 0, column 'c'"):
            builder.finish()


def test_a_selection_of_columns_knows_their_session(server):
    with chn.connect(server.url(session_timezone="Asia/Tokyo")) as conn:
        block = conn.query("SELECT 1 AS a, toDateTime(0) AS b").next_block()
    selected = block.select(ffi.new("size_t[]", [1, 0, 1]), 3)
    assert block.select(None, 0).column_count() == 0
    with pytest.raises(ChnError, match="no column 2"):
        block.select(ffi.new("size_t[]", [2]), 1)
    block.free()
    assert selected.column_count() == 3
    assert [chn.cell_int(selected.column(i), 0) for i in range(3)] == [0, 1, 0]
    assert selected.column(0).time_zone() == "Asia/Tokyo"


def test_a_cell_is_put_with_its_own_type(server):
    builder = new_builder(kept="Dynamic", converted="String", small="UInt8")
    day, large = only_cell(server, "toDate('2024-05-01')"), only_cell(server, "300")
    with fails(chn.ERR_MISUSE, "row"):
        builder.put_cell(day, 1)
    builder.put_cell(day, 0)
    builder.put_cell(day, 0)
    with fails(chn.ERR_VALUE, "300"):
        builder.put_cell(large, 0)
    for column in (day, day, only_cell(server, "toNullable(7.0)")):
        builder.put_cell(column, 0)
    builder.end_row()
    block = builder.finish()
    assert [chn.cell_text(block.column(i), 0) for i in range(3)] == ["2024-05-01", "2024-05-01", "7"]
    assert chn.cell_int(block.column(0), 0) == 19_844


def test_bytes_are_the_elements_of_an_array_of_integers():
    builder = new_builder(c="Array(Int8)")
    with fails(chn.ERR_VALUE, "255"):
        builder.put_bytes(b"\xff")
    builder.put_bytes(b"[]")
    builder.end_row()
    assert chn.cell_text(builder.finish().column(0), 0) == "[91,93]"
