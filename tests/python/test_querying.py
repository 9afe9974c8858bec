"""Queries and results through the C API, on real servers."""

import itertools
import random
import re
import threading
import uuid

import pytest

from support import ROOT, block_rows, blocks, chn, ffi, lib, query_rows, query_value, schema
from support.client import (
    ENDLESS_FAST,
    ENDLESS_SLOW,
    eventually,
    fails,
    is_running,
    new_conn,
    new_query,
    run,
    status_of,
    uint64_block,
)

FAILS_LATE = (
    "SELECT throwIf(number = 300000) FROM system.numbers LIMIT 1000000 SETTINGS max_block_size = 1000"
)


@pytest.fixture
def conn(any_server):
    with chn.connect(any_server.url()) as opened:
        yield opened


def events(result, mask):
    while (event := result.next(mask))[0]:
        yield event


def test_empty_result_has_its_columns(conn):
    result = conn.query("SELECT number AS n, toString(n) AS s FROM system.numbers LIMIT 0")
    assert schema(result.header()) == [("n", "UInt64"), ("s", "String")]
    assert list(blocks(result)) == []
    assert result.header().column_count() == 2


def test_statement_has_no_header(conn):
    assert status_of("result_header", conn.query("SET max_threads = 1")) == chn.DONE


def test_totals_and_extremes_come_apart_from_the_rows(conn):
    sql = "SELECT number % 2 AS k, count() FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k"
    result = conn.start_query(new_query(sql, setting_extremes=1), None)
    mask = chn.EVENT_DATA | chn.EVENT_TOTALS | chn.EVENT_EXTREMES
    assert {kind: block_rows(block) for kind, block in events(result, mask)} == {
        chn.EVENT_DATA: [(0, 3), (1, 2)],
        chn.EVENT_TOTALS: [(0, 5)],
        chn.EVENT_EXTREMES: [(0, 2), (1, 3)],
    }
    assert result.number(chn.RESULT_READ_ROWS) == 5


def test_exception_after_rows_is_an_error_every_time(conn):
    result = conn.query(FAILS_LATE)
    assert result.next_block().rows() == 1000
    for _ in range(2):
        with fails(chn.ERR_SERVER, "throwIf", alive=True, retry_safe=False):
            list(blocks(result))
    assert query_value(conn, "SELECT 7") == 7


@pytest.mark.parametrize(
    ("sql", "options"),
    [
        ("SELEKT", {}),
        ("", {}),
        ("SELECT nope", {}),
        ("SELECT 1", {"setting_no_such_setting": 1}),
        ("SELECT 1", {"setting_max_threads": "many"}),
    ],
)
def test_error_tells_truly_whether_the_connection_is_alive(conn, sql, options):
    with fails((chn.ERR_SERVER, chn.ERR_OPTION, chn.ERR_UNSUPPORTED)) as caught:
        run(conn, new_query(sql, **options))
    if caught.value.connection_alive:
        assert query_value(conn, "SELECT 7") == 7
    else:
        with fails(chn.ERR_NETWORK, "lost earlier", alive=False, retry_safe=True):
            conn.execute("SELECT 7")


def test_misspelt_url_key_is_an_error(any_server):
    with fails((chn.ERR_SERVER, chn.ERR_OPTION, chn.ERR_UNSUPPORTED), "max_thread"):
        chn.connect(any_server.url(max_thread=1)).execute("SELECT 1")


def test_settings_travel_with_every_query_and_a_querys_own_win(any_server):
    conn = chn.connect(any_server.url(max_block_size=1234))
    sql = "SELECT value FROM system.settings WHERE name = 'max_block_size'"
    assert query_value(conn, sql) == "1234"
    assert run(conn, new_query(sql, setting_max_block_size=99)) == [("99",)]
    assert query_value(conn, sql) == "1234"


@pytest.mark.parametrize("sql", [ENDLESS_FAST, ENDLESS_SLOW, "SELECT 1"])
@pytest.mark.parametrize("read", [0, 1])
def test_half_read_result_leaves_nothing_for_the_next_query(any_server, sql, read):
    conn = chn.connect(any_server.url(cancel_timeout_ms=60000))
    conn.execute("CREATE TEMPORARY TABLE kept (n UInt8)")
    with conn.query(sql) as result:
        assert len(list(itertools.islice(blocks(result), read))) == read
    assert query_value(conn, "SELECT count() + 7 FROM kept") == 7


def test_freeing_a_connection_stops_its_query(any_server):
    conn = chn.connect(any_server.url())
    result = conn.query(ENDLESS_FAST)
    query_id = result.text(chn.RESULT_QUERY_ID)
    result.next_block()
    assert is_running(any_server, query_id)
    conn.free()
    result.free()
    eventually(lambda: not is_running(any_server, query_id))


def test_second_operation_is_busy_and_harms_nothing(conn):
    result = conn.query("SELECT number FROM system.numbers LIMIT 3")
    for call in (lambda: conn.query("SELECT 2"), lambda: conn.ping(None), lambda: conn.insert("t", None, 0)):
        with fails(chn.ERR_BUSY, "busy", alive=True, retry_safe=True):
            call()
    assert [row for block in blocks(result) for row in block_rows(block)] == [(0,), (1,), (2,)]
    assert query_value(conn, "SELECT 7") == 7


def test_threads_that_share_a_connection_get_their_own_answers_or_busy(server):
    conn = chn.connect(server.url())
    outcomes = []

    def ask(number):
        for _ in range(30):
            try:
                outcomes.append(query_value(conn, f"SELECT {number}") == number)
            except Exception as error:
                outcomes.append(error.status == chn.ERR_BUSY)

    threads = [threading.Thread(target=ask, args=[n]) for n in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert outcomes == [True] * 90


def test_handles_are_freed_in_any_order_and_from_any_thread(server):
    orders = random.Random(1).sample(list(itertools.permutations(range(6))), 20)
    for order in orders:
        options = chn.options_new(server.url())
        conn, cancel, query = chn.conn_new(options), chn.cancel_new(), new_query(ENDLESS_SLOW)
        result = conn.start_query(query, cancel)
        header = result.header()
        handles = [options, conn, cancel, query, result, header]
        for index in order:
            thread = threading.Thread(target=handles[index].free)
            thread.start()
            thread.join()
            if header.pointer:
                assert header.column_name(0) == "number"
    assert result.pointer == ffi.NULL


def test_result_outlives_its_connection(server):
    with chn.connect(server.url()) as conn:
        result = conn.query("SELECT number FROM numbers(200000)")
    assert sum(block.rows() for block in blocks(result)) == 200000


def test_null_handles_are_misuse(server):
    calls = [
        lambda: chn.connect(None),
        lambda: chn.conn_new(None),
        lambda: chn.conn_query(None, "SELECT 1"),
        lambda: chn.conn_query(new_conn(server.url()), None),
        lambda: chn.conn_start_query(new_conn(server.url()), None, None),
        lambda: chn.conn_ping(None, None),
        lambda: chn.conn_insert(new_conn(server.url()), "t", None, 2),
        lambda: chn.conn_insert(new_conn(server.url()), "", None, 0),
        lambda: chn.conn_server_table(new_conn(server.url()), chn.SERVER_SETTINGS),
        lambda: chn.conn_tables_status(new_conn(server.url()), None, None, 1, None),
        lambda: chn.conn_set_transport(new_conn(server.url()), None, None, None, None),
        lambda: chn.result_next_block(None),
        lambda: chn.result_header(None),
        lambda: chn.insert_write(None, None),
        lambda: chn.insert_finish(None),
        lambda: chn.query_set_param(new_query(""), "x", 99, "1"),
        lambda: chn.query_add_scalar(new_query(""), "x", uint64_block(n=[1, 2])),
        lambda: chn.pool_acquire(None),
        lambda: chn.loop_watch(chn.loop_new(), None, None),
    ]
    for call in calls:
        with fails(chn.ERR_MISUSE):
            call()
    for kind in ["conn", "result", "insert", "query", "cancel", "pool", "loop"]:
        getattr(lib, f"chn_{kind}_free")(ffi.NULL)
    assert chn.conn_watch(None)[0] == -1
    assert chn.result_number(None, chn.RESULT_ROWS) == 0


def test_each_query_has_an_id_that_the_server_knows(server):
    conn = chn.connect(server.url())
    ids = set()
    for _ in range(3):
        result = conn.query("SELECT queryID()")
        [[(seen,)]] = map(block_rows, blocks(result))
        assert seen == result.text(chn.RESULT_QUERY_ID)
        ids.add(uuid.UUID(seen))
    assert [each.version for each in ids] == [4, 4, 4]
    own = str(uuid.uuid4()) + " 'mine'"
    assert run(conn, new_query("SELECT queryID()", query_id=own)) == [(own,)]


@pytest.mark.parametrize(
    ("name", "value", "cause"),
    [
        ("max_threads", "1", "setting.NAME"),
        ("stage", "last", "complete"),
        ("traceparent", "00-abc-def-01", "hex digits"),
        ("distributed_depth", "-1", "whole number"),
        ("operation_timeout_ms", "soon", "milliseconds"),
    ],
)
def test_bad_query_option(name, value, cause):
    with fails(chn.ERR_OPTION, cause):
        new_query("").set(name, value)


def test_manual_lists_the_query_options():
    source = (ROOT / "src" / "client" / "query.cpp").read_text().partition("query_options[]")[2]
    names = re.findall(r'^    \{"(\w+)",', source, re.M)
    assert "query_id" in names
    page = (ROOT / "docs" / "querying.md").read_text()
    assert [name for name in names if f"`{name}`" not in page] == []


def with_parameter(conn, sql, kind, value):
    query = new_query(sql)
    query.set_param("p", chn.PARAM_STRING, "replaced")
    query.set_param("p", kind, value)
    return run(conn, query)[0][0]


ALL_BYTES = bytes(range(256))


def test_parameters_keep_every_byte(modern_server):
    conn = chn.connect(modern_server.url())
    values = [
        ALL_BYTES,
        ALL_BYTES[::-1],
        b"",
        b"\\N",
        b"NULL",
        b"\\",
        b"''",
        b"a\r",
        b" a ",
        b"\\x41",
        b"{p}",
    ]
    for value, type_ in itertools.product(values, ["String", "Nullable(String)"]):
        assert (
            with_parameter(conn, f"SELECT hex({{p:{type_}}})", chn.PARAM_STRING, value) == value.hex().upper()
        )

    query = new_query("SELECT " + ", ".join(f"hex({{p{byte}:String}})" for byte in ALL_BYTES))
    for byte in ALL_BYTES:
        query.set_param(f"p{byte}", chn.PARAM_STRING, bytes([byte]))
    assert "".join(run(conn, query)[0]) == ALL_BYTES.hex().upper()


def test_parameters_of_the_other_kinds(modern_server):
    conn = chn.connect(modern_server.url())
    assert with_parameter(conn, "SELECT {p:Nullable(String)}", chn.PARAM_NULL, "") is None
    assert with_parameter(conn, "SELECT {p:Int64}", chn.PARAM_STRING, "-42") == -42
    nested = r"['a\'b', 'c\\d', 'e\tf', NULL]"
    expected = ["a'b", "c\\d", "e\tf", None]
    assert with_parameter(conn, "SELECT {p:Array(Nullable(String))}", chn.PARAM_TEXT, nested) == expected
    sql = r"SELECT {p:Identifier} FROM (SELECT 5 AS `a\\b'\``)"
    assert with_parameter(conn, sql, chn.PARAM_IDENTIFIER, "a\\b'`") == 5


def test_old_server_refuses_parameters_harmlessly(old_server):
    conn = chn.connect(old_server.url())
    with fails(chn.ERR_UNSUPPORTED, "parameters", alive=True, retry_safe=True):
        with_parameter(conn, "SELECT 1", chn.PARAM_STRING, "x")
    assert query_value(conn, "SELECT 7") == 7


def test_sql_is_sent_untouched(server):
    sql = "SELECT query /*?%{x}*/ FROM system.processes WHERE query_id = queryID() SETTINGS max_threads=1"
    assert query_rows(chn.connect(server.url()), sql) == [(sql,)]


def test_times_are_ticks_with_a_zone_name(server):
    conn = chn.connect(server.url(session_timezone="Asia/Tokyo"))
    result = conn.query("SELECT toDateTime(4294967295), toDateTime64('1900-01-01 00:00:00.001', 3, 'UTC')")
    assert block_rows(result.next_block()) == [(4294967295, -2208988799999)]
    assert result.text(chn.RESULT_TIME_ZONE) == "Asia/Tokyo"


def test_a_column_that_cannot_be_read_garbles_no_later_query(server):
    conn = chn.connect(server.url(max_type_depth=2))
    with fails(chn.ERR_LIMIT, "max_type_depth", alive=False):
        conn.execute("SELECT [[[[1]]]]")
    with fails(chn.ERR_NETWORK, "lost earlier"):
        conn.execute("SELECT 1")


def test_a_column_past_a_limit_closes_the_connection(server):
    conn = chn.connect(server.url(max_string_bytes=10))
    with fails(chn.ERR_LIMIT, "max_string_bytes", alive=False):
        conn.execute("SELECT repeat('x', 1000)")
    with fails(chn.ERR_NETWORK, "max_string_bytes"):
        conn.execute("SELECT 1")
