"""A value means the same as a row, in a frame and as a parameter, and keeps that meaning in a copy."""

import dataclasses
import enum
import io
import time
from collections import namedtuple
from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from ipaddress import IPv4Address
from uuid import UUID

import numpy
import pandas
import polars
import pyarrow
import pytest

import chnative
from binding.conftest import ANY_TYPE
from chnative import DataError, dbapi

pytestmark = pytest.mark.unsanitized

AN_ID = UUID("00112233-4455-6677-8899-aabbccddeeff")
NOON = datetime(2024, 6, 1, 12)


@pytest.fixture
def conn(db, url_of):
    with chnative.connect(
        url_of(db), settings=ANY_TYPE | {"async_insert": 0, "max_threads": 1}
    ) as connection:
        yield connection


@pytest.fixture
def cursor(conn):
    return dbapi.Connection(conn).cursor()


def create(conn, columns, name="t"):
    conn.execute(f"CREATE OR REPLACE TABLE {name} ({columns}) ENGINE = Memory")


def column(conn, expression="v"):
    return [value for (value,) in conn.query(f"SELECT {expression} FROM t")]


def test_values_bound_into_an_insert_get_their_columns_checks(conn, cursor):
    create(conn, "at DateTime, v Decimal(9, 2)")
    cursor.execute("INSERT INTO t VALUES (now(), %s)", [19.99])
    assert column(conn) == [Decimal("19.99")]
    create(conn, "v UInt8")
    for sql, values in [
        ("/* job */ INSERT INTO t VALUES (%s)", [300]),
        ("INSERT INTO t VALUES (%s), (%s)", [1, 300]),
    ]:
        with pytest.raises(DataError, match="300 is out of range"):
            cursor.execute(sql, values)
    assert column(conn) == []


def test_markers_stand_wherever_a_literal_does(conn, cursor):
    def rows(sql, *values):
        return cursor.execute(sql, values).fetchall()

    create(conn, "id UInt8, n Nullable(UInt8), ts DateTime, s String")
    conn.insert("t", [(1, None, NOON, str(AN_ID)), (2, 2, 0, "")])
    assert rows("SELECT %s # it's %s\n, %s // it's %s\n, $$it's %s$$", 1, 2) == [(1, 2, "it's %s")]
    assert rows("SELECT id FROM t ORDER BY %s DESC", 1) == [(2,), (1,)]
    assert rows("SELECT id FROM t WHERE ts IN %s", [NOON, datetime(2020, 1, 1)]) == [(1,)]
    assert rows("SELECT id FROM t WHERE (id, n) IN %s", [(1, None), (2, 2)]) == [(2,)]
    assert rows("SELECT id FROM t WHERE s = %s", AN_ID) == [(1,)]
    assert rows("SELECT toDecimal64(1, %s)", 2) == [(Decimal("1.00"),)]
    assert rows("SHOW TABLES LIKE %s", "t%") == [("t",)]
    cursor.execute("ALTER TABLE t COMMENT COLUMN id %s", ["it's"])
    assert rows("DESCRIBE t")[0][4] == "it's"
    with pytest.raises(chnative.ProgrammingError):
        rows("SELECT %s", 1, 2)
    with pytest.raises(DataError, match="seconds"):
        conn.query("SELECT {x:DateTime64(3)}", {"x": 1714557600})


def test_a_map_setting(conn):
    create(conn, "v String")
    conn.insert("t", {"v": ["a", "it's"]})
    filters = {"additional_table_filters": {"t": "v = 'it\\'s'"}}
    assert conn.query("SELECT v FROM t", settings=filters).fetchall() == [("it's",)]


@pytest.mark.parametrize(
    ("type_", "statement", "utc_hour"),
    [
        ("DateTime('Europe/Berlin')", "SET session_timezone = 'Asia/Tokyo'", 10),
        ("DateTime", "SET session_timezone = 'Asia/Tokyo'", 3),
        ("DateTime64(3)", "SELECT 1", 10),
    ],
)
def test_a_naive_time_is_one_instant(conn, cursor, type_, statement, utc_hour):
    conn.execute(statement)
    create(conn, f"v {type_}")
    frames = [pandas.DataFrame({"v": [NOON]}), polars.DataFrame({"v": [NOON]}), pyarrow.table({"v": [NOON]})]
    for data in ([(NOON,)], {"v": numpy.array([NOON], "M8[s]")}, *frames):
        conn.insert("t", data)
    cursor.execute("INSERT INTO t VALUES (%s)", [NOON])
    assert column(conn) == [datetime(2024, 6, 1, utc_hour, tzinfo=timezone.utc)] * 6
    assert cursor.execute("SELECT count() FROM t WHERE v = %s", [NOON]).fetchall() == [(6,)]


def test_a_fixed_offset_reaches_every_frame(conn):
    table = conn.query("SELECT toDateTime(86400, 'Fixed/UTC+05:30:00') AS v").read_all()
    moments = [table.to_polars()["v"][0], polars.DataFrame(table)["v"][0], table.to_pandas()["v"][0]]
    assert [moment.timestamp() for moment in moments] == [86400] * 3


COPIES = {
    "result": lambda result: result,
    "rows": list,
    "pandas": lambda result: result.to_pandas(),
    "polars": lambda result: result.to_polars(),
    "arrow": lambda result: result.to_arrow(),
}
SAME = [
    ("Dynamic", "arrayJoin([42::UInt8::Dynamic, [1, 2]::Array(UInt8)::Dynamic, NULL])"),
    ("JSON", """'{"a":1.0,"b":1e20}'"""),
    ("JSON", """'{"t":"2024-06-01 12:00:00.123456789"}'"""),
    ("JSON(t DateTime('Asia/Tokyo'))", """'{"t":"2024-06-01 12:00:00"}'"""),
    ("String", r"'\xFF'"),
    ("Geometry", "[[(0., 0.), (1., 1.), (0., 1.)]]::Polygon"),
    ("DateTime64(9)", "'2023-10-29 02:30:00.123456789'"),
    ("Nullable(Int64)", "arrayJoin([9007199254740993, NULL])"),
    ("Nullable(Float64)", "arrayJoin([nan, NULL])"),
]
CHANGED = [
    (f"toUUID('{AN_ID}')", "String", str(AN_ID)),
    ("toIPv6('::1')", "String", "::1"),
    ("toInt128(-5)", "String", "-5"),
    ("toInt128(-5)", "UInt128", None),
    ("toIntervalDay(3)", "IntervalSecond", "259200"),
    ("toDateTime('2024-04-30 20:00:00', 'America/New_York')", "Date", "2024-04-30"),
    ("toDate('2024-05-01')", "DateTime('America/New_York')", "2024-05-01 00:00:00"),
]


@pytest.mark.parametrize("way", COPIES)
def test_a_value_survives_a_copy(conn, db, way):
    with chnative.connect(db.url(), settings=ANY_TYPE) as source:
        for type_, sql in SAME:
            create(conn, f"v {type_}", "source")
            create(conn, f"v {type_}")
            conn.execute(f"INSERT INTO source SELECT CAST({sql} AS {type_})")
            conn.insert("t", COPIES[way](source.query("SELECT * FROM source")))
            as_bytes = "SELECT hex(formatRow('RowBinary', v)) FROM "
            assert db.sql(as_bytes + "t") == db.sql(as_bytes + "source"), type_


@pytest.mark.parametrize("read", [lambda result: result, pyarrow.table], ids=["result", "Arrow stream"])
def test_a_copy_into_another_type_keeps_the_meaning(conn, db, read):
    with chnative.connect(db.url()) as source:
        for sql, type_, text in CHANGED:
            create(conn, f"v {type_}")
            data = read(source.query(f"SELECT {sql} AS v"))
            if text is None:
                with pytest.raises(DataError, match="out of range"):
                    conn.insert("t", data)
            else:
                conn.insert("t", data)
                assert column(conn, "toString(v)") == [text]


class Colour(enum.Enum):
    red = 1
    green = "g"


def frame_of(*values, dtype=None):
    return pandas.DataFrame({"v": pandas.Series(values, dtype=dtype)})


# A type, data for it, and the stored texts; None if it is refused.
ORDINARY = [
    ("Variant(Int64, Float32, String)", [(True,)], ["1"]),
    ("JSON(a Decimal(9, 2))", [({"a": "1.239"},)], None),
    ("JSON(a DateTime)", [({"a": "2200-01-01 00:00:00"},)], None),
    ("JSON(a DateTime64(3, 'UTC'))", [({"a": 1700000000123},)], ['{"a":"2023-11-14 22:13:20.123"}']),
    ("Date32", {"v": numpy.array([2**30], "i4")}, None),
    ("String", frame_of(AN_ID), [str(AN_ID)]),
    ("Date", frame_of(*pandas.period_range("2024-05", periods=2, freq="M")), ["2024-05-01", "2024-06-01"]),
    ("Int64", frame_of(pandas.Interval(1, 2)), None),
    ("DateTime('UTC')", [("2024-06-01T12:00:00.123456Z",), ("1717243200",)], ["2024-06-01 12:00:00"] * 2),
    ("Float32", frame_of(0.1), ["0.1"]),
    ("Array(Float32)", frame_of([0.1], numpy.array([0.2])), ["[0.1]", "[0.2]"]),
    ("Decimal(9, 2)", [(0.1 + 0.2,)], ["0.3"]),
    ("Bool", [("t",), (numpy.False_,)], ["true", "false"]),
    ("Array(String)", [("['a','b']",)], ["['a','b']"]),
    ("Map(String, UInt8)", [("{'a':1}",)], ["{'a':1}"]),
    ("Float64", frame_of(float("nan")), ["nan"]),
    ("Nullable(Float64)", frame_of(float("nan"), 1), [None, "1"]),
    ("Nullable(Float64)", [(float("nan"),)], ["nan"]),
    ("Nullable(Int32)", frame_of(float("nan"), 1), [None, "1"]),
    ("Nullable(DateTime)", [(pandas.NaT,), (pandas.NA,), (numpy.datetime64("NaT", "s"),)], [None] * 3),
    ("Nullable(String)", pandas.read_csv(io.StringIO("a,v\n1,\n"))[["v"]], [None]),
    ("DateTime", pandas.read_csv(io.StringIO("v\n2024-06-01 12:00:00\n")), ["2024-06-01 12:00:00"]),
    ("DateTime64(3)", [(numpy.datetime64("2024-06-01T12:00:00.1239"),)], ["2024-06-01 12:00:00.123"]),
    ("Nullable(Int8)", {"v": numpy.ma.masked_array([1, 999], [False, True])}, ["1", None]),
    ("Nullable(Int8)", [(value,) for value in numpy.ma.masked_array([1, 999], [False, True])], ["1", None]),
    ("Enum8('red' = 5, 'g' = 6)", [(Colour.red,), (Colour.green,)], ["red", "g"]),
    ("JSON", [({"a": numpy.int64(1)},)], ['{"a":1}']),
    ("JSON", frame_of({"a": 1}, {"b": "x"}), ['{"a":1}', '{"b":"x"}']),
    ("Map(String, UInt8)", frame_of({"a": 1}, {"b": 2}), ["{'a':1}", "{'b':2}"]),
    ("Tuple(Int8, String)", frame_of((1, "a")), ["(1,'a')"]),
    ("Point", frame_of((1, 2)), ["(1,2)"]),
    ("IPv4", frame_of(IPv4Address("1.2.3.4")), ["1.2.3.4"]),
    ("UInt256", frame_of(2**200), [str(2**200)]),
    ("UInt8", frame_of(2**200), None),
    ("Dynamic", frame_of(1, "a", [1.5]), ["1", "a", "[1.5]"]),
    ("Int128", polars.Series("v", [-(2**100)], polars.Int128).to_frame(), [str(-(2**100))]),
    ("String", frame_of("a", "b", dtype="category"), ["a", "b"]),
    ("Time", frame_of(timedelta(hours=1)), ["01:00:00"]),
]


def test_ordinary_values(conn):
    wrong = []
    for type_, data, texts in ORDINARY:
        create(conn, f"v {type_}")
        try:
            conn.insert("t", data)
            outcome = column(conn, "if(v IS NULL, NULL, toString(v))")
        except (DataError, chnative.NotSupportedError) as error:
            outcome = str(error) if texts else None
        if outcome != texts:
            wrong.append((type_, data, outcome))
    assert not wrong


@pytest.mark.parametrize("type_", ["DateTime", "DateTime64(3)"])
def test_the_clock_fits(conn, type_):
    create(conn, f"v {type_}")
    before = int(time.time())
    conn.insert("t", {"v": [datetime.now().astimezone(), pandas.Timestamp.now("UTC"), time.time()]})
    assert [before <= moment.timestamp() <= time.time() for moment in column(conn)] == [True] * 3


@dataclasses.dataclass
class Fields:
    b: int
    a: int


def refilled(row, keys):
    for n in (1, 3):
        row[keys[0]], row[keys[1]] = n, n + 1
        yield row


def test_names_and_shapes(conn, db):
    frame, Pair = pandas.DataFrame({"b": [4, 2, 0], "a": [3, 1, 0]}), namedtuple("Pair", "b a")
    chosen = frame[frame.a > 0].sort_values("a")
    shapes = [
        chosen,
        chosen.set_index("a"),
        chosen.itertuples(),
        chosen.itertuples(index=False),
        chosen.to_records(index=False),
        numpy.array([[1, 2], [3, 4]]),
        [Pair(2, 1), Pair(4, 3)],
        [Fields(2, 1), Fields(4, 3)],
        [{"b": 2, "a": 1}, (3, 4)],
        iter([{"b": 2, "a": 1}, (3, 4)]),
        refilled({}, "ab"),
        refilled([0, 0], [0, 1]),
        [chosen[:1], chosen[1:]],
        pandas.read_csv(io.StringIO("b,a\n2,1\n4,3\n"), chunksize=1),
        pyarrow.table({"b": [2, 4], "a": [1, 3]}).to_batches(1),
        {"b": numpy.array([2, 4]), "a": [1, 3]},
    ]
    for data in shapes:
        create(conn, "a UInt8, b UInt8")
        assert conn.insert(f"{db.database}.t", data) == 2
        assert conn.query("SELECT * FROM t").fetchall() == [(1, 2), (3, 4)], data


def test_a_list_of_columns_selects(conn):
    create(conn, "a UInt8, b UInt8 DEFAULT 9")
    columns = {"other": ["x"], "a": [1]}
    shapes = [columns, pandas.DataFrame(columns), polars.DataFrame(columns), pyarrow.table(columns)]
    for data in (*shapes, shapes[-1].to_reader(), [{"other": "x", "a": 1}]):
        conn.insert("t", data, ["a"])
    assert conn.query("SELECT * FROM t").fetchall() == [(1, 9)] * 6


def test_defaults(conn):
    create(conn, "a UInt8, v UInt8 DEFAULT a + 1")
    asked = {"settings": {"input_format_null_as_default": 1}}
    with pytest.raises(DataError, match="not Nullable"):
        conn.insert("t", [(1, None)])
    conn.insert("t", [(1, chnative.DEFAULT)])
    conn.insert("t", [{"a": 2, "v": None}, {"a": 3}, {"a": 0, "v": 0}], **asked)
    conn.insert("t", pandas.DataFrame({"a": [4], "v": [float("nan")]}), **asked)
    conn.insert("t", pandas.DataFrame({"a": [5], "v": [None]}), **asked)
    conn.insert("t", pandas.DataFrame({"a": [6], "v": [chnative.DEFAULT]}))
    assert column(conn) == [2, 3, 4, 0, 5, 6, 7]


def test_a_null_enum_and_a_date(conn):
    create(conn, "v Nullable(Enum8('a' = 5)), d Date")
    conn.insert("t", [(None, date(2024, 5, 1))])
    assert conn.query("SELECT * FROM t").fetchall() == [(None, date(2024, 5, 1))]
