"""Python values: read, inserted, and passed as parameters."""

import copy
import pickle
import re
from datetime import date, datetime, time, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from uuid import UUID
from zoneinfo import ZoneInfo

import pytest

import chnative
from binding.conftest import ANY_TYPE
from chnative import DataError, NanoDatetime, NanoTimedelta, Typed
from support.cases import each_case

UTC, BERLIN = timezone.utc, ZoneInfo("Europe/Berlin")
AN_ID = UUID("00112233-4455-6677-8899-aabbccddeeff")


def with_attribute(value, **attributes):
    vars(value).update(attributes)
    return value


FINE_MOMENT = with_attribute(NanoDatetime(2020, 1, 2, 3, 4, 5, 123456, UTC), nanosecond=789)
FINE_SPAN = with_attribute(NanoTimedelta(microseconds=-1), nanoseconds=999)

# A type, SQL for one of its values, and that value in Python.
VALUES = [
    ("Bool", "true", True),
    ("Int8", "-128", -128),
    ("UInt64", "18446744073709551615", 2**64 - 1),
    ("Int128", f"'{-(2**127)}'", -(2**127)),
    ("UInt256", f"'{2**256 - 1}'", 2**256 - 1),
    ("Float64", "-1.5e300", -1.5e300),
    ("Float32", "0.25", 0.25),
    ("BFloat16", "-3.5", -3.5),
    ("Decimal(9, 2)", "'-0.50'", Decimal("-0.50")),
    ("Decimal(76, 38)", f"'{'9' * 38}.{'1' * 38}'", Decimal(f"{'9' * 38}.{'1' * 38}")),
    ("String", r"'한\'\\\t\n\0'", "한'\\\t\n\0"),
    ("String", r"'\xFF'", b"\xff"),
    ("FixedString(3)", "'ab'", b"ab\0"),
    ("Date", "'2149-06-06'", date(2149, 6, 6)),
    ("Date32", "'1900-01-01'", date(1900, 1, 1)),
    ("DateTime('UTC')", "5", datetime(1970, 1, 1, 0, 0, 5, tzinfo=UTC)),
    ("DateTime('Europe/Berlin')", "1698539400", datetime(2023, 10, 29, 2, 30, tzinfo=BERLIN)),
    ("DateTime('Europe/Berlin')", "1698543000", datetime(2023, 10, 29, 2, 30, tzinfo=BERLIN, fold=1)),
    (
        "DateTime('Fixed/UTC-09:30:00')",
        "86400",
        datetime(1970, 1, 1, 14, 30, tzinfo=timezone(-timedelta(hours=9.5))),
    ),
    ("DateTime64(3, 'UTC')", "'1969-12-31 23:59:58.999'", datetime(1969, 12, 31, 23, 59, 58, 999000, UTC)),
    ("DateTime64(9, 'UTC')", "'2020-01-02 03:04:05.123456789'", FINE_MOMENT),
    ("Time", "'-999:59:59'", -timedelta(seconds=3_599_999)),
    ("Time64(3)", "'01:02:03.004'", timedelta(hours=1, minutes=2, seconds=3, milliseconds=4)),
    ("IntervalNanosecond", "-1", FINE_SPAN),
    ("IntervalWeek", "2", timedelta(weeks=2)),
    ("IntervalMonth", "3", 3),
    ("UUID", f"'{AN_ID}'", AN_ID),
    ("IPv4", "'1.2.3.4'", IPv4Address("1.2.3.4")),
    ("IPv6", "'2001:db8::1'", IPv6Address("2001:db8::1")),
    (r"Enum8('a' = -1, 'it\'s}' = 5)", "5", "it's}"),
    ("Nullable(Enum16('a' = 7))", "NULL", None),
    ("LowCardinality(Nullable(String))", "'NULL'", "NULL"),
    ("Array(Array(Nullable(String)))", r"[[], ['\'\\', NULL]]", [[], ["'\\", None]]),
    (
        "Array(DateTime64(1, 'UTC'))",
        "['1970-01-01 00:00:01.5']",
        [datetime(1970, 1, 1, 0, 0, 1, 500000, UTC)],
    ),
    ("Tuple(a Int8, b Tuple(UUID))", f"(1, tuple('{AN_ID}'))", (1, (AN_ID,))),
    ("Map(String, Array(Date))", "map('k', ['2020-01-01'])", {"k": [date(2020, 1, 1)]}),
    ("Map(Int8, Int8)", "map(1, 2, 1, 3)", [(1, 2), (1, 3)]),
    ("Map(Array(Int8), Int8)", "map([1], 2)", [([1], 2)]),
    ("Polygon", "[[(1, 2)]]", [[(1.0, 2.0)]]),
    ("QBit(Float32, 2)", "[1, 2]::Array(Float32)", [1.0, 2.0]),
    ("SimpleAggregateFunction(max, Date)", "'2020-01-01'", date(2020, 1, 1)),
    ("Variant(Date, String, UInt16)", "7::UInt16", 7),
    ("Variant(Array(Int8), String)", "NULL", None),
    ("Array(Dynamic)", "[1::Int64::Dynamic, NULL, 'a'::Dynamic]", [1, None, "a"]),
    ("JSON", """'{"a":{"b":1,"c":[{"d":"x"}]},"e":true}'""", {"a": {"b": 1, "c": [{"d": "x"}]}, "e": True}),
    (
        "JSON(max_dynamic_paths = 0, t.u UUID)",
        f"""'{{"t":{{"u":"{AN_ID}","v":1}}}}'""",
        {"t": {"u": AN_ID, "v": 1}},
    ),
    ("JSON", """'{"a":1,"a.b":2}'""", {"a": 1, "a.b": 2}),
]
each_value = pytest.mark.parametrize(("type_", "sql", "value"), VALUES, ids=[row[0] for row in VALUES])


@pytest.fixture(scope="module")
def session(server):
    """One connection for many small tests, which use temporary tables."""
    with chnative.connect(server.url(), settings=ANY_TYPE) as connection:
        yield connection


def one(conn, sql, params=None, **options):
    [(value,)] = conn.query(sql, params, **options)
    return value


def make_table(conn, type_):
    conn.execute("DROP TEMPORARY TABLE IF EXISTS t")
    conn.execute(f"CREATE TEMPORARY TABLE t (v {type_})")


def as_the_server_sees(conn, expression, source="", params=None):
    return one(conn, f"SELECT hex(formatRowNoNewline('RowBinary', {expression})) {source}", params)


@each_value
def test_reading(session, type_, sql, value):
    assert repr(one(session, f"SELECT CAST({sql} AS {type_})")) == repr(value)


@each_value
def test_inserting(session, type_, sql, value):
    make_table(session, type_)
    session.insert("t", [(value,)])
    assert as_the_server_sees(session, "v", "FROM t") == as_the_server_sees(
        session, f"CAST({sql} AS {type_})"
    )


@each_value
def test_parameters(session, type_, sql, value):
    assert repr(one(session, f"SELECT {{v:{type_}}}", {"v": value})) == repr(value)


@pytest.mark.parametrize(
    ("type_", "value", "text"),
    [
        ("UInt8", 7.0, "7"),
        ("Float32", 0.1, "0.1"),
        ("Decimal(9, 2)", 0.1, "0.1"),
        ("Decimal(9, 2)", " 1.250 ", "1.25"),
        ("Date", "2020-02-29", "2020-02-29"),
        ("DateTime('Asia/Tokyo')", datetime(2020, 1, 1, 9), "2020-01-01 09:00:00"),
        ("DateTime('Asia/Tokyo')", "2020-01-01T00:00:00Z", "2020-01-01 09:00:00"),
        ("DateTime64(9, 'UTC')", "2020-01-01 00:00:00.123456789", "2020-01-01 00:00:00.123456789"),
        ("Time", time(1, 2, 3), "01:02:03"),
        ("IPv6", "1.2.3.4", "::ffff:1.2.3.4"),
        ("Enum8('a' = 3)", 3, "a"),
        ("Tuple(a Int8, b String)", {"b": "x", "a": 1}, "(1,'x')"),
        ("Array(UInt8)", range(3), "[0,1,2]"),
        ("JSON", '{"a": 1}', '{"a":1}'),
    ],
)
def test_other_spellings(session, type_, value, text):
    make_table(session, type_)
    session.insert("t", [(value,)])
    assert one(session, "SELECT toString(v) FROM t") == text
    if not isinstance(value, str):
        assert one(session, f"SELECT toString({{v:{type_}}})", {"v": value}) == text


# A type, a value that it takes, one that it must refuse, and why.
REFUSED = [
    ("UInt8", 0, 256, "out of range"),
    ("UInt64", 0, -1, "out of range"),
    ("Int256", 0, 10**5000, "out of range"),
    ("Int32", 0, 1.5, "lose precision"),
    ("Int32", 0, None, "not Nullable"),
    ("Bool", True, 2, "out of range"),
    ("Float32", 0.0, 1e39, "out of range"),
    ("Float64", 0.0, 2**53 + 1, "lose precision"),
    ("BFloat16", 0.0, 257, "lose precision"),
    ("Decimal(4, 2)", 0, Decimal("100"), "out of range"),
    ("Decimal(4, 2)", 0, Decimal("0.001"), "lose precision"),
    ("Decimal(4, 2)", 0, Decimal("1e-999999999"), "lose precision"),
    ("Decimal(4, 2)", 0, float("nan"), "out of range"),
    ("String", "", None, "not Nullable"),
    ("FixedString(2)", "", "한", "too long"),
    ("Date", 0, date(1969, 12, 31), "out of range"),
    ("Date32", 0, 2**30, "out of range"),
    ("DateTime", 0, datetime(2107, 1, 1, tzinfo=UTC), "out of range"),
    ("DateTime64(9)", 0, datetime(2263, 1, 1), "out of range"),
    ("Time", 0, timedelta(hours=1000), "out of range"),
    ("Enum8('a' = 1)", "a", 2, "not a value of"),
    ("UUID", AN_ID, 5, "cannot take a number"),
    ("LowCardinality(Nullable(UInt8))", None, 300, "out of range"),
    ("Array(Array(Int8))", [[1, 2], []], [[1], [128]], "out of range"),
    ("Array(UInt8)", [], "ab", "not a valid"),
    ("Tuple(Int8, Int8)", (1, 2), (1, 2, 3), "too many values"),
    ("Map(String, UInt8)", {"a": 1}, {"a": -1}, "out of range"),
    ("QBit(Float32, 2)", [1, 2], [1], "takes 2 values"),
    ("Variant(Int8, String)", 1, 1000, "no type of Variant"),
    ("Dynamic", 1, object(), "no ClickHouse type suits"),
    ("JSON(a.b UInt8)", {}, {"a": {"b": 256}}, "at the path 'a.b'"),
]


@pytest.mark.parametrize(("type_", "good", "bad", "reason"), REFUSED, ids=[row[0] for row in REFUSED])
def test_nothing_is_wrapped_or_cut(session, type_, good, bad, reason):
    make_table(session, type_)
    with pytest.raises(DataError, match=f"^row 3, column 'v': .*{re.escape(reason)}") as caught:
        session.insert("t", [(good,)] * 3 + [(bad,), (good,), (bad,)])
    assert caught.value.connection_alive and caught.value.retry_safe
    assert one(session, "SELECT count() FROM t") == 0
    with pytest.raises(DataError, match=f"^parameter 'v': .*{re.escape(reason)}"):
        session.query(f"SELECT {{v:{type_}}}", {"v": bad})


def test_the_types_that_a_dynamic_and_a_variant_choose(session):
    chosen = {
        "Int64": 1,
        "UInt64": 2**63,
        "Bool": True,
        "Float64": 1.0,
        "String": "",
        "Decimal(38, 2)": Decimal("1.50"),
        "Date32": date(2020, 1, 1),
        "DateTime64(9, 'UTC')": FINE_MOMENT,
        "Array(Dynamic)": [1, "a"],
        "Tuple(Int64, String)": (1, "a"),
        "Map(Int64, UUID)": {1: AN_ID},
        "JSON": {"a": 1},
        "None": None,
    }
    make_table(session, "Dynamic")
    session.insert("t", {"v": [*chosen.values(), Typed(1, "UInt8")]})
    assert session.query("SELECT dynamicType(v), v FROM t").fetchall() == [*chosen.items(), ("UInt8", 1)]

    make_table(session, "Variant(Date, Float32, Int8, String, UInt16)")
    session.insert("t", {"v": [1, 1000, 1.0, "2020-01-01", date(2020, 1, 1), Typed(1, "UInt16")]})
    names = one(session, "SELECT groupArray(variantType(v)) FROM t")
    assert names == ["Int8", "UInt16", "Float32", "String", "Date", "UInt16"]


def test_parameters_stay_text(session):
    every_byte = bytes(range(256))
    params = {"s": every_byte, "a": [every_byte], "name": "a`b c"}
    result = session.query(
        "SELECT {s:String}, { a : Array(String) } AS {name:Identifier} -- {s:Int8}", params
    )
    assert result.fetchall() == [(every_byte, [every_byte])]
    assert result.names[1] == "a`b c"
    with pytest.raises(DataError, match="out of range"):
        session.query("SELECT {n:UInt8}", {"n": "300"})
    for type_, value in [
        ("Dynamic", [1, None]),
        ("DateTime64(1)", datetime(1969, 12, 31, 23, 59, 59, 500000, UTC)),
    ]:
        assert one(session, f"SELECT {{v:{type_}}}", {"v": value}) == value


def test_columns_without_a_zone_are_in_the_sessions(session):
    tokyo = {"settings": {"session_timezone": "Asia/Tokyo"}}
    make_table(session, "DateTime")
    session.insert("t", [(datetime(1970, 1, 2, 9),)], **tokyo)
    assert one(session, "SELECT toUInt32(v) FROM t") == 86400
    assert one(session, "SELECT v FROM t", **tokyo).isoformat() == "1970-01-02T09:00:00+09:00"
    assert one(session, "SELECT toUInt32({t:DateTime})", {"t": datetime(1970, 1, 2, 9)}, **tokyo) == 86400


def test_strings_as_bytes(session):
    assert one(session, "SELECT map('k', ['v'])", strings="bytes") == {b"k": [b"v"]}


def test_a_date_beyond_python_is_an_error_unless_it_lies_under_a_null(session):
    make_table(session, "Date32")
    session.insert("t", [(-719_500,), (0,)])
    with pytest.raises(DataError, match="column 'v': .*beyond Python's range"):
        session.query("SELECT v FROM t").fetchall()
    rows = session.query("SELECT if(toInt32(v) < 0, NULL, v) FROM t").fetchall()
    assert rows == [(None,), (date(1970, 1, 1),)]


@pytest.mark.parametrize("value", [FINE_MOMENT, FINE_SPAN])
def test_nanoseconds_survive_copying(value):
    assert repr(pickle.loads(pickle.dumps(value))) == repr(copy.deepcopy(value)) == repr(value)


@pytest.mark.slow
@each_case
def test_every_case_inserts_back_equal(conn, db, case):
    case.prepare(db)
    result = conn.query(case.query, settings=case.settings)
    rows = result.fetchall()
    settings = ANY_TYPE | case.settings | {"max_threads": 1}
    structure = ", ".join(f"c{i} {type_}" for i, type_ in enumerate(result.types))
    if "Nothing" in structure:  # no table can hold it
        assert len(rows) == case.answer(db).count(b"\n")
        return
    conn.execute(f"CREATE TEMPORARY TABLE copy ({structure})", settings=settings)
    conn.insert("copy", rows, settings=settings)
    copied = conn.query("SELECT * FROM copy", settings=settings).fetchall()
    if re.search("Dynamic|Variant|JSON|Geometry", structure):
        assert repr(copied) == repr(rows)
    else:
        assert len(copied) == len(rows)
        text = conn.query("SELECT formatRow('TabSeparated', *) FROM copy", settings=settings, strings="bytes")
        data, _, _totals = (
            case.answer(db).partition(b"\n\n") if result.totals else (case.answer(db), b"", b"")
        )
        assert b"".join(line for (line,) in text).strip(b"\n") == (data.strip(b"\n") if rows else b"")
