"""Markers and placeholders: where they are found, and what their values become."""

from datetime import date, datetime, timedelta, timezone
from decimal import Decimal
from uuid import UUID

import pytest

from servers import Server
from support import block_rows, chn
from support.building import header_of
from support.client import fails, run
from support.value_cases import DEFAULT, bound_query, cell_texts, insert_values, run_bound, typed

ID = UUID("00112233-4455-6677-8899-aabbccddeeff")
NOON = datetime(2024, 6, 1, 12)


@pytest.fixture
def conn(db, url_of):
    return chn.connect(url_of(db, async_insert=0))


def marker_names(sql, style="plain"):
    query = chn.query_new(sql)
    query.set("markers", style)
    return [query.marker(i) for i in range(query.number(chn.QUERY_MARKERS))]


@pytest.mark.parametrize(
    "hidden",
    [
        "-- it's ? {a:UInt8}\n",
        "// it's ?\n",
        "# it's ?\n",
        "#! it's ?\n",
        "/* it's /* ? */ ? */",
        "'?', 'it''s ?', 'it\\'s ?',",
        "$$it's ? $1$$, $tag$ $$ ? $tag$,",
        "‘it's ?’,",
        '1 AS `?`, 2 AS "it\'s ?", 3 AS “@a”,',
        "1 AS a$b$,",
        "\ufeff\u00a0",
        "1 ? 2 : 3, (1) ? 'a' : 'b', dummy ? 1 : 0,",
    ],
)
def test_markers_are_found_only_where_the_server_sees_code(server, hidden):
    sql = f"SELECT {hidden} ?, {{n:UInt8}}"
    assert marker_names(sql) == ["1", "n"]
    assert run_bound(chn.connect(server.url()), sql, "'", n=7)[0][-2:] == ("'", "7")


def test_each_style_of_marker():
    assert marker_names("SELECT ?, $2, @a, @@version, u@h, x ? ? : ?, ? ? 1 : 2") == [
        "1",
        "2",
        "a",
        "2",
        "3",
        "4",
    ]
    assert marker_names("SELECT %s, %(a b)s, 5 %% 2, %%s, 7 %size, '%s', ?", "pyformat") == ["1", "a b"]
    assert marker_names("INSERT INTO t FORMAT CSV\n?,{a:UInt8}") == []


def test_percent_signs_are_undoubled(conn):
    query = bound_query("SELECT 5 %% 3, '100%%', %s, %(a)s", "%%s", a=1)
    query.set("markers", "pyformat")
    assert cell_texts(conn.start_query(query, None)) == [("2", "100%", "%%s", "1")]


@pytest.mark.parametrize("text", ["'; DROP TABLE t; --", "\\", "$a$, 2 --", "?", "{x:String}", "a\0b\n", "’"])
def test_text_stays_text(conn, text):
    assert run_bound(conn, "SELECT 1 AS $a$, ?, {x:String}", text, x=text) == [("1", text, text)]


@pytest.mark.parametrize(
    ("sql", "values", "rows"),
    [
        ("SELECT number FROM numbers(3) ORDER BY ? DESC", [1], ["2", "1", "0"]),
        ("SELECT number FROM numbers(9) LIMIT ? OFFSET ?", [1, 3], ["3"]),
        ("SELECT 1-?", [-1], ["2"]),
        ("SELECT toDecimal64(1, ?)", [2], ["1"]),
        ("SELECT toTypeName(?)", [1.0], ["Float64"]),
        ("SELECT ? + 1", [2**100], [str(2**100 + 1)]),
        ("SELECT ? * 3", [Decimal("0.1")], ["0.3"]),
        ("SELECT ?::Decimal(9, 2)", [19.99], ["19.99"]),
        ("SELECT 'abc' LIKE ?", ["a%"], ["1"]),
        ("SELECT 2 IN ?", [[1, 2]], ["1"]),
        ("SELECT 2 IN ?", [(2,)], ["1"]),
        ("SELECT 2 IN (?)", [[1, 2]], ["1"]),
        ("SELECT 2 NOT IN ?", [[]], ["1"]),
        ("SELECT (1, 2) IN ?", [[(1, 2)]], ["1"]),
        ("SELECT (number, toNullable(2)) IN ? FROM numbers(1)", [[(1, None), (0, 2)]], ["1"]),
        (f"SELECT '{ID}' = ? AND toUUID('{ID}') IN ?", [ID, [ID]], ["1"]),
        ("SELECT toTypeName(?)", [ID], ["UUID"]),
        ("SELECT '10.0.0.1' = ? AND toTypeName(?) = 'IPv4'", [typed("IPv4", "10.0.0.1")] * 2, ["1"]),
        ("SELECT toYear(?)", [date(1901, 2, 3)], ["1901"]),
        ("SELECT toDateTime(?, 'Asia/Tokyo')", [NOON], ["2024-06-01 12:00:00"]),
        ("SELECT ? - ?", [NOON, timedelta(hours=1)], ["2024-06-01 11:00:00"]),
        (
            "SELECT ?",
            [datetime(1969, 12, 31, 23, 59, 59, 750000, timezone.utc)],
            ["1969-12-31 23:59:59.750000"],
        ),
        ("SELECT ?['a']", [{"a": [1]}], ["[1]"]),
        ("SELECT toDate('2024-01-01') + INTERVAL ? DAY", [2], ["2024-01-03"]),
        ("SELECT getSetting('max_threads') SETTINGS max_threads = ?", [3], ["3"]),
        (
            "SELECT number FROM system.numbers LIMIT 1 SETTINGS additional_table_filters = ?",
            [{"system.numbers": "number > 4"}],
            ["5"],
        ),
        ("SELECT {p1:UInt8} + $1", [2], ["4"]),
    ],
)
def test_a_marker_works_where_a_literal_would(conn, sql, values, rows):
    assert run_bound(conn, sql, *values) == [(row,) for row in rows]


def test_markers_work_in_statements_that_take_only_literals(any_db, url_of):
    conn = chn.connect(url_of(any_db))
    conn.execute("CREATE TABLE t (d Date, n UInt8) ENGINE = MergeTree PARTITION BY d ORDER BY n")
    run_bound(conn, "INSERT INTO t VALUES (?, ?), (?, ?)", date(2024, 1, 1), True, date(2024, 1, 2), 2)
    run_bound(conn, "ALTER TABLE t DROP PARTITION ?", date(2024, 1, 2))
    run_bound(conn, "ALTER TABLE t COMMENT COLUMN n ?", "it's")
    assert run_bound(conn, "SHOW TABLES LIKE ?", "t%") == [("t",)]
    assert run_bound(conn, "SELECT n FROM t WHERE d < ?", date(2025, 1, 1)) == [("1",)]


@pytest.mark.parametrize(
    "type_", ["DateTime", "DateTime('Asia/Tokyo')", "Nullable(DateTime64(3, 'America/Lima'))"]
)
@pytest.mark.parametrize(
    "time", [NOON, NOON.replace(microsecond=123456), NOON.replace(microsecond=5, tzinfo=timezone.utc)]
)
def test_a_time_finds_the_row_that_it_was_stored_as(modern_db, type_, time):
    conn = chn.connect(modern_db.url(session_timezone="Asia/Kolkata"))
    modern_db.sql(f"CREATE TABLE t (ts {type_}) ENGINE = Memory")
    insert_values(conn, "t", [[time], [time - timedelta(hours=1)]])
    second = timedelta(seconds=1)
    for condition, values in {
        "ts = ?": [time],
        "? = t.ts": [time],
        "ts IN ?": [[time, time + second]],
        "ts IN (?, ?)": [time, time + second],
        "ts > ? AND ts <= ?": [time - second, time],
        "ts BETWEEN ? AND ?": [time - second, time],
        "arrayExists(x -> x > ?, [ts])": [time - second],
    }.items():
        assert run_bound(conn, f"SELECT count() FROM t WHERE {condition}", *values) == [("1",)], condition


def test_a_time_is_compared_with_a_date_or_a_string(conn):
    sql = "SELECT d < ?, d = ?, s >= ? FROM (SELECT toDate('2024-06-01') AS d, '2024-06-01 12:00:00' AS s)"
    assert run_bound(conn, sql, NOON, NOON, NOON) == [("1", "1", "1")]


def test_long_values_do_not_meet_the_limit_on_sql(server):
    conn = chn.connect(server.url())
    sql = "SELECT length(?), 99999 IN ?"
    assert run_bound(conn, sql, "x" * 1_000_000, list(range(100_000))) == [("1000000", "1")]


def test_a_placeholder_keeps_a_variant_and_may_have_two_types(conn):
    sql = "SELECT variantType({v:Variant(String, UInt8)}), dynamicType({d:Dynamic}), {t:Date}, {t:DateTime}"
    assert run_bound(conn, sql, v="1", d=[1], t=NOON) == [
        ("String", "Array(Int64)", "2024-06-01", "2024-06-01 12:00:00")
    ]


@pytest.mark.parametrize(
    ("sql", "values", "status", "text"),
    [
        ("SELECT {p1:UInt8}", [300], chn.ERR_VALUE, "300 is out of range"),
        ("SELECT ?", [1, 2], chn.ERR_MISUSE, "more values than"),
        ("SELECT ?, ?", [1], chn.ERR_MISUSE, "parameter 2: there is no value"),
        ("SELECT ?", [DEFAULT], chn.ERR_VALUE, "DEFAULT"),
        (
            "INSERT INTO t VALUES (?, ?), (?, ?)",
            [1, [], 300, []],
            chn.ERR_VALUE,
            "parameter 3: row 1, column 'n'",
        ),
        ("INSERT INTO t VALUES (1, []), (?, [])", [300], chn.ERR_VALUE, "parameter 1: column 'n'"),
        ("INSERT INTO t FORMAT Values (1, [(1, ?)])", [300], chn.ERR_VALUE, "column 'a'"),
        (
            "INSERT INTO t (a, n) SETTINGS async_insert = 0 VALUES ([tuple(?, 1)], 1)",
            [-1],
            chn.ERR_VALUE,
            "column 'a'",
        ),
        ("INSERT INTO t (n) VALUES ({p1:UInt16})", [300], chn.ERR_VALUE, "out of range for UInt8"),
        ("INSERT INTO FUNCTION null(?) VALUES (?)", ["n Int8", 200], chn.ERR_VALUE, "out of range for Int8"),
        ("INSERT INTO t VALUES (?)", [1], chn.ERR_MISUSE, "1 markers, but the insert takes 2"),
    ],
)
def test_a_refusal_names_the_parameter_and_harms_nothing(db, conn, sql, values, status, text):
    db.sql("CREATE TABLE t (n UInt8, a Array(Tuple(UInt8, UInt8))) ENGINE = Memory")
    with fails(status, text, alive=True, retry_safe=True):
        run_bound(conn, sql, *values)
    assert run_bound(conn, "SELECT count() FROM t") == [("0",)]


def test_a_parameter_takes_one_whole_value(conn):
    query = chn.query_new("SELECT ?")
    builder = query.param(None)
    builder.open_shape(chn.SHAPE_LIST)
    with fails(chn.ERR_MISUSE, "not closed"):
        conn.start_query(query, None)
    builder.close()
    with fails(chn.ERR_MISUSE, "one value"):
        builder.put_int(1)


def test_blocks_stand_in_for_a_row_of_markers(db, conn):
    db.sql("CREATE TABLE t (a UInt8, b String) ENGINE = Memory")
    takes = {
        "INSERT INTO t": 1,
        "INSERT INTO t VALUES (?, ?);": 1,
        "INSERT INTO t VALUES (?, 'a')": 0,
        "SELECT ?": 0,
    }
    assert {sql: chn.query_new(sql).number(chn.QUERY_TAKES_BLOCKS) for sql in takes} == takes
    with conn.start_insert(chn.query_new("INSERT INTO t (b, a) VALUES (@x, @y)"), None) as insert:
        builder = chn.builder_new(insert.result().header())
        builder.put_text("one")
        builder.put_int(1)
        builder.end_row()
        insert.write(builder.finish())
        insert.finish()
    assert db.sql("SELECT * FROM t") == "1\tone"
    with fails(chn.ERR_MISUSE, "1 markers", alive=True):
        conn.start_insert(chn.query_new("INSERT INTO t VALUES (?)"), None).write(
            header_of(a="UInt8", b="String")
        )


DEFAULTS = """CREATE TABLE t (n UInt8, twice UInt16 DEFAULT n * 2 + hidden, e Enum8('a' = 5),
    hidden UInt8 DEFAULT 1, s Nullable(String) DEFAULT 'it''s') ENGINE = MergeTree ORDER BY n"""
DEFAULT_COLUMNS = ["n", "twice", "e", "s"]


def test_single_cells_take_their_defaults(db, url_of):
    db.sql(DEFAULTS)
    conn = chn.connect(url_of(db, async_insert=0, limit=1))
    with conn.insert("t", DEFAULT_COLUMNS, 4) as insert:
        builder = chn.builder_new(insert.result().header())
        for n, twice in enumerate([0, None, 0, None]):
            builder.put_int(n)
            builder.put_default() if twice is None else builder.put_int(twice)
            builder.put_text("a")
            builder.put_null()
            builder.end_row()
            insert.write(builder.finish())
        insert.finish()
    run_bound(conn, "INSERT INTO t (n, twice, e, s) VALUES (?, ?, ?, ?)", 4, DEFAULT, DEFAULT, DEFAULT)
    run_bound(conn, "INSERT INTO t (n, twice, e, s) VALUES (2 + 3, ?, ?, ?)", DEFAULT, DEFAULT, DEFAULT)
    assert db.sql("SELECT groupArray((twice, e, s)) FROM (SELECT * FROM t ORDER BY n)") == (
        r"[(0,'a',NULL),(3,'a',NULL),(0,'a',NULL),(7,'a',NULL),(9,'a','it\'s'),(11,'a','it\'s')]"
    )


def test_null_stands_for_the_default_only_on_request(db, conn):
    db.sql(DEFAULTS)
    with fails(chn.ERR_VALUE, "column 'twice'"):
        insert_values(conn, "t", [[1, None, "a", None]], DEFAULT_COLUMNS)
    conn.execute("SET input_format_null_as_default = 1")
    insert_values(conn, "t", [[1, None, "a", None]], DEFAULT_COLUMNS)
    assert db.sql("SELECT twice, s FROM t") == "3\t\\N"


@pytest.mark.server
def test_a_zone_that_a_profile_sets_is_followed(url_of):
    tokyo = "<tokyo><session_timezone>Asia/Tokyo</session_timezone></tokyo>"
    with Server(access={"profiles": tokyo}) as server:
        server.sql("CREATE TABLE t (ts DateTime) ENGINE = Memory")
        changed = chn.connect(url_of(server))
        changed.execute("SET profile = 'tokyo'")
        for conn in (changed, chn.connect(server.http_url(profile="tokyo"))):
            insert_values(conn, "t", [[NOON]])
            assert run_bound(conn, "SELECT max(ts) = {t:DateTime}, min(ts) FROM t", t=NOON) == [
                ("1", "2024-06-01 12:00:00")
            ]
        changed.execute("SET session_timezone = ''")
        assert run_bound(changed, "SELECT min(ts) FROM t") == [("2024-05-31 23:00:00",)]


@pytest.mark.parametrize("name", ["{db}.t", "`{db}`.`t`", '"{db}".t', "t"])
def test_a_table_may_be_named_with_its_database(db, name):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    insert_values(chn.connect(db.url()), name.format(db=db.database), [[1]])
    assert db.sql("SELECT n FROM t") == "1"


def test_a_script_is_cut_at_its_own_semicolons():
    script = (
        "\ufeff-- a;\nSELECT ';', $$;$$;;\n/* ; */ INSERT INTO t FORMAT CSV\n1,it's;\n2\n\n"
        "INSERT INTO t VALUES (';');\nSELECT 2 # c;"
    )
    assert block_rows(chn.split_script(script)) == [
        ("SELECT ';', $$;$$", 2),
        ("INSERT INTO t FORMAT CSV\n1,it's;\n2\n", 3),
        ("INSERT INTO t VALUES (';')", 7),
        ("SELECT 2", 8),
    ]


@pytest.mark.parametrize(
    "sql", ["?", "{p1:DateTime64(6)}", "{p1:DateTime64(7)}", "{p1:Nullable(DateTime64(9))}"]
)
@pytest.mark.parametrize("fraction", [1_000, 500_000_000])
def test_a_time_with_no_zone_keeps_its_clock_in_an_expression(modern_server, url_of, sql, fraction):
    query = chn.query_new(f"SELECT toHour({sql})")
    query.param(None).put_time(-12 * 3600, chn.UNIT_SECOND, fraction, chn.NO_ZONE)
    with chn.connect(url_of(modern_server)) as conn:
        assert run(conn, query) == [(12,)]
