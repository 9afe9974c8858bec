"""Blocks, results and files as Arrow, read by pyarrow, Polars and DuckDB."""

import datetime as dt
import errno
import uuid
from decimal import Decimal

import duckdb
import polars as pl
import pyarrow as pa
import pytest

from support import ChnError, blocks, chn, ffi, schema
from support.arrow import address, export_batch, export_reader, export_stream, import_batch, insert_arrow
from support.building import new_builder, put_row
from support.cases import NOT_STORABLE, STORAGE_SETTINGS, each_case
from support.streams import make_options, one_column
from support.text import block_text

UUID = "00112233-4455-6677-8899-aabbccddeeff"
STRINGS = pa.dictionary(pa.int32(), pa.large_string())
MOMENT = dt.datetime(2024, 2, 29, 1, 2, 3, tzinfo=dt.UTC)
VARIANTS = (
    "SELECT multiIf(n = 0, 7::UInt8::V, n = 1, 'x'::V, NULL::V) v FROM (SELECT number n FROM numbers(3))"
)
VARIANTS = VARIANTS.replace("::V", "::Variant(String, UInt8)")


def required(name, arrow_type):
    return pa.field(name, arrow_type, nullable=False)


# An expression, its Arrow type, and its value in Python.
MAPPINGS = [
    ("-128::Int8", pa.int8(), -128),
    ("18446744073709551615", pa.uint64(), 2**64 - 1),
    ("-2::Int128", pa.binary(16), (-2).to_bytes(16, "little", signed=True)),
    ("true", pa.bool_(), True),
    ("1.5::BFloat16", pa.float32(), 1.5),
    ("-0.25", pa.float64(), -0.25),
    ("'-1.25'::Decimal(9, 2)", pa.decimal128(9, 2), Decimal("-1.25")),
    ("'1.5'::Decimal(18, 4)", pa.decimal128(18, 4), Decimal("1.5")),
    ("'-7'::Decimal(38, 10)", pa.decimal128(38, 10), Decimal(-7)),
    ("'2149-06-06'::Date", pa.date32(), dt.date(2149, 6, 6)),
    ("'1900-01-01'::Date32", pa.date32(), dt.date(1900, 1, 1)),
    ("toDateTime(1709168523)", pa.timestamp("s", "UTC"), MOMENT),
    ("toDateTime64(1709168523, 2, 'Asia/Tokyo')", pa.timestamp("ms", "Asia/Tokyo"), MOMENT),
    ("toDateTime64(1709168523, 6, 'UTC')", pa.timestamp("us", "UTC"), MOMENT),
    ("'-100:00:01'::Time", pa.duration("s"), -dt.timedelta(hours=100, seconds=1)),
    ("'00:00:01.5'::Time64(1)", pa.duration("ms"), dt.timedelta(seconds=1.5)),
    ("toIntervalMillisecond(3)", pa.duration("ms"), dt.timedelta(milliseconds=3)),
    ("toIntervalMonth(3)", pa.int64(), 3),
    ("'1.2.3.4'::IPv4", pa.uint32(), 0x01020304),
    ("'::1'::IPv6", pa.binary(16), bytes(15) + b"\1"),
    ("'b'::Enum16('a' = -300, 'b' = 300)", STRINGS, "b"),
    ("'é\\0'", pa.large_string(), "é\0"),
    ("'a'::FixedString(2)", pa.binary(2), b"a\0"),
    ("NULL", pa.null(), None),
    ("nullIf(5, 5)", pa.uint8(), None),
    ("toLowCardinality('x')", STRINGS, "x"),
    ("NULL::LowCardinality(Nullable(String))", STRINGS, None),
    ("toLowCardinality(7)", pa.uint8(), 7),
    ("[1, NULL]", pa.large_list(pa.uint8()), [1, None]),
    ("[toLowCardinality('x')]", pa.large_list(required("item", STRINGS)), ["x"]),
    ("(1, NULL)", pa.struct([required("1", pa.uint8()), ("2", pa.null())]), {"1": 1, "2": None}),
    ("[1, 2]::Array(UInt8)::Dynamic", pa.large_string(), "[1,2]"),
    ("NULL::Dynamic", pa.large_string(), None),
    ("""'{"a": {"b": 1}}'::JSON""", pa.large_string(), '{"a":{"b":1}}'),
    ("sumState(1::UInt8)", pa.large_binary(), (1).to_bytes(8, "little")),
]
# Other consumers have these too, but show them in ways of their own.
OTHER_MAPPINGS = [
    (f"'{UUID}'::UUID", pa.uuid(), uuid.UUID(UUID)),
    ("'1.5'::Decimal(76, 2)", pa.decimal256(76, 2), Decimal("1.5")),
    ("toDateTime(1709168523, 'Fixed/UTC+05:00:00')", pa.timestamp("s", "+05:00"), MOMENT),
    (
        "map(toLowCardinality('k'), NULL::Nullable(UInt8))",
        pa.map_(pa.large_string(), pa.uint8()),
        [("k", None)],
    ),
    ("[1, 2]::QBit(BFloat16, 2)", pa.list_(required("item", pa.float32()), 2), [1, 2]),
]


def select_all(mappings):
    return "SELECT " + ", ".join(f"{expression} AS c{i}" for i, (expression, _, _) in enumerate(mappings))


@pytest.fixture
def conn(server):
    with chn.connect(server.url()) as connection:
        yield connection


def read(conn, sql, **options):
    table = export_reader(conn.query(sql), **options).read_all()
    table.validate(full=True)
    return table


def test_each_type_has_its_mapping_and_its_name(conn):
    mappings = MAPPINGS + OTHER_MAPPINGS
    table = read(conn, select_all(mappings))
    assert [(column.type, column[0].as_py()) for column in table.columns] == [m[1:] for m in mappings]
    names = [(field.name, field.metadata[b"clickhouse.type"].decode()) for field in table.schema]
    assert names == schema(conn.query(select_all(mappings)).header())


def test_polars_reads_the_types_that_it_has(conn):
    frame = pl.DataFrame(export_reader(conn.query(select_all(MAPPINGS))))
    assert list(frame.row(0)) == [value for _, _, value in MAPPINGS]
    others = f"SELECT map('k', 1), [1, 2]::QBit(Float32, 2), '{UUID}'::UUID"
    pairs, vector, identifier = pl.DataFrame(export_reader(conn.query(others))).row(0)
    assert pairs in ({"k": 1}, [{"key": "k", "value": 1}])
    assert (vector, identifier) == ([1, 2], uuid.UUID(UUID).bytes)
    variants = pl.DataFrame(export_reader(conn.query(VARIANTS), arrow_variant="struct"))["v"].to_list()
    assert variants == [{"String": None, "UInt8": 7}, {"String": "x", "UInt8": None}, None]


def test_duckdb_reads_the_types_that_it_has(conn):
    def fetch(sql, columns="*"):
        return duckdb.connect().from_arrow(export_reader(conn.query(sql))).select(columns).fetchall()

    plain = [mapping for mapping in MAPPINGS if not pa.types.is_timestamp(mapping[1])]
    assert fetch(select_all(plain)) == [tuple(value for _, _, value in plain)]
    assert fetch("SELECT toDateTime64(1.5, 1, 'Asia/Tokyo') t", "epoch_ms(t)") == [(1500,)]
    others = f"SELECT map('k', 1), [1, 2]::QBit(Float32, 2), '{UUID}'::UUID"
    assert fetch(others) == [({"k": 1}, (1, 2), uuid.UUID(UUID))]
    assert fetch(VARIANTS) == [(7,), ("x",), (None,)]


@pytest.mark.parametrize(
    ("form", "values"),
    [("sparse_union", [7, "x", None]), ("dense_union", [7, "x", None]), ("text", ["7", "x", None])],
)
def test_the_forms_of_a_variant(conn, form, values):
    column = read(conn, VARIANTS, arrow_variant=form)["v"]
    assert str(column.type).startswith(form.replace("text", "large_string"))
    assert column.to_pylist() == values


@each_case
def test_every_case_is_valid_under_its_headers_schema(cases_db, case):
    with chn.connect(cases_db.url()) as conn:
        result = case.start(conn)
        header, data = result.header(), list(blocks(result))
    for block in data:
        try:
            export_batch(block)
            strings = "utf8"
        except ChnError as error:
            assert "arrow_strings=binary" in str(error)
            strings = "binary"
        for variant in ("sparse_union", "dense_union", "struct", "text"):
            options = {"arrow_strings": strings, "arrow_variant": variant}
            batch = export_batch(block, **options)
            batch.validate(full=True)
            assert batch.schema.equals(export_batch(header, **options).schema, check_metadata=True)


@each_case
def test_every_case_inserts_back_equal_from_the_lossless_form(cases_db, case):
    settings = case.settings | STORAGE_SETTINGS | {"extremes": 0}
    with chn.connect(cases_db.url()) as conn:
        table = export_reader(case.start(conn), arrow_lossless=True).read_all()
    table.validate(full=True)
    expected = sorted(case.answer(cases_db).split(b"\n")[: table.num_rows])
    if case.name in NOT_STORABLE:
        text = b"".join(block_text(import_batch(None, batch)) for batch in table.to_batches())
    else:
        names = [f"c{i}" for i in range(table.num_columns)]
        types = [field.metadata[b"clickhouse.type"].decode() for field in table.schema]
        definition = ", ".join(map(" ".join, zip(names, types, strict=True)))
        cases_db.http(f"CREATE OR REPLACE TABLE copy ({definition}) ENGINE = Memory", **settings)
        renamed = pa.schema(field.with_name(name) for field, name in zip(table.schema, names, strict=True))
        insert_arrow(cases_db.url(**settings), "copy", pa.table(table.columns, schema=renamed))
        text = cases_db.http("SELECT * FROM copy", **settings)
    assert sorted(text.split(b"\n")[:-1]) == expected


def test_buffers_are_shared_and_outlive_the_block(conn):
    block = conn.query("SELECT number, toString(number), range(number) FROM numbers(100)").next_block()
    numbers, strings, lists = export_batch(block).columns
    offsets, text = block.column(1).strings()
    own = [block.column(0).values(8), offsets, text, block.column(2).offsets()]
    shared = [numbers.buffers()[1], *strings.buffers()[1:], lists.buffers()[1]]
    assert [buffer.address for buffer in shared] == [address(pointer) for pointer in own]
    block.free()
    assert (
        sum(block.rows() for block in blocks(conn.query("SELECT toString(rand()) FROM numbers(1000)")))
        == 1000
    )
    assert strings.to_pylist() == [str(number) for number in range(100)]


def test_blocks_that_differ_inside_share_one_schema(conn):
    sql = """SELECT
        toLowCardinality(if(number % 7 = 0, NULL, toString(if(number < 500, number % 2, number)))) k,
        if(number < 500, number::Dynamic, 'x'::Dynamic) d FROM numbers(1000) SETTINGS max_block_size = 500"""
    table = read(conn, sql)
    keys = [None if n % 7 == 0 else str(n % 2 if n < 500 else n) for n in range(1000)]
    assert table.to_pydict() == {"k": keys, "d": [*map(str, range(500)), *["x"] * 500]}
    assert sorted(table["k"].chunk(0).dictionary.to_pylist()) == ["0", "1"]


def test_results_with_no_rows_or_no_columns(conn):
    assert read(conn, "SELECT 1 AS n WHERE 0").shape == (0, 1)
    assert read(conn, "SET max_threads = 1").shape == (0, 0)
    assert export_reader(chn.reader_new_memory(None, b"", None, None)).read_all().shape == (0, 0)


@pytest.mark.parametrize(
    ("expression", "option", "value"),
    [
        ("['a', if(number = 7, unhex('C3'), 'é')]", "arrow_strings", "binary"),
        ("multiIf(number = 7, unhex('C3'), number = 8, unhex('A9'), 'a')", "arrow_strings", "binary"),
        ("toLowCardinality(if(number = 7, unhex('EDA080'), 'a'))", "arrow_strings", "binary"),
        ("if(number = 7, unhex('FF'), 'a')::Dynamic", "arrow_strings", "binary"),
        ("toDecimal32(if(number = 7, 2, 0), 0) * 1000000000", "arrow_numbers", "raw"),
        ("toDateTime64(if(number = 7, '2299-01-01', '2000-01-01'), 7)", "arrow_numbers", "raw"),
    ],
)
def test_a_value_that_arrow_cannot_hold_names_the_option_that_can(server, conn, expression, option, value):
    sql = f"SELECT {expression} AS c FROM numbers(10) SETTINGS max_block_size = 5"
    with pytest.raises(pa.ArrowInvalid, match=f"row 7, column 'c': .*{option}={value}"):
        read(conn, sql)
    assert read(conn, sql, **{option: value}).num_rows == 10
    assert read(chn.connect(server.url(**{option: value})), sql).num_rows == 10


def test_bytes_under_a_null_neither_fail_nor_show(conn):
    column = read(conn, "SELECT nullIf(materialize(unhex('FF')), unhex('FF')) c")["c"].chunk(0)
    assert (column.to_pylist(), column.buffers()[2].size) == ([None], 0)


def test_names_that_are_not_utf8_are_escaped_and_matched_again():
    builder = new_builder(**{"a\udcff\0": "Enum8('\\xFF' = 1)"})
    put_row(builder, 1)
    batch = export_batch(builder.finish(), arrow_strings="binary")
    assert (batch.schema.names, batch.column(0).to_pylist()) == (["a\\xFF\\x00"], [b"\xff"])
    assert import_batch(builder.finish(), batch).rows() == 1
    assert schema(import_batch(None, batch))[0][1] == "Enum8('\udcff' = 1)"


def test_an_exception_in_mid_stream_is_an_error_every_time(conn):
    sql = "SELECT throwIf(number = 3, 'the cause') FROM numbers(10) SETTINGS max_block_size = 1"
    stream, array = export_stream(conn.query(sql)), ffi.new("struct ArrowArray *")
    while (code := stream.get_next(stream, array)) == 0:
        array.release(array)
    assert code == stream.get_next(stream, array) == errno.EIO
    assert b"the cause" in ffi.string(stream.get_last_error(stream))
    stream.release(stream)
    for consume in (pa.table, pl.DataFrame, lambda reader: duckdb.connect().from_arrow(reader).fetchall()):
        with pytest.raises(Exception, match="the cause"):
            consume(export_reader(conn.query(sql)))


def test_a_failed_export_leaves_the_result_with_its_owner(conn):
    result = conn.query("SELECT no_such_column")
    with pytest.raises(ChnError) as failure:
        export_stream(result)
    assert failure.value.status == chn.ERR_SERVER
    result.free()
    assert read(conn, "SELECT 1").num_rows == 1


def test_releasing_a_stream_early_frees_the_connection(conn):
    reader = export_reader(conn.query("SELECT number FROM system.numbers"))
    first = reader.read_next_batch()
    reader.close()
    assert (read(conn, "SELECT 1").num_rows, first.column(0)[5].as_py()) == (1, 5)


def test_a_file_is_a_stream(server):
    data = server.http("SELECT toString(number) s FROM numbers(5) FORMAT Native", max_block_size=2)
    table = export_reader(
        chn.reader_new_memory(make_options(arrow_strings="binary"), data, None, None)
    ).read_all()
    assert [chunk.to_pylist() for chunk in table["s"].chunks] == [[b"0", b"1"], [b"2", b"3"], [b"4"]]
    for damaged, reason in [
        (data[:-1], "cut"),
        (data + one_column("UInt8", 1, b"\1"), "row 5 has the column 'c'"),
    ]:
        with pytest.raises((OSError, pa.ArrowInvalid), match=reason):
            export_reader(chn.reader_new_memory(None, damaged, None, None)).read_all()


def test_a_readers_data_is_released_with_its_stream(server):
    data = server.http("SELECT 7 AS n FORMAT Native")
    released = []
    release = ffi.callback("chn_release_fn", released.append)
    stream = export_reader(chn.reader_new_memory(None, data, release, None))
    assert not released
    assert stream.read_all().to_pydict() == {"n": [7]}
    assert len(released) == 1
