"""What an error advises, and text that must stay text."""

import pytest

from support import chn, ffi, lib, query_rows, query_value, schema
from support.arrow import export_stream
from support.client import ENDLESS_SILENT, fails, new_query, quote, run
from support.faults import refusing_port
from support.over_http import http_peer

ODD_TEXTS = ["plain", "a`b'c\"d", "back\\slash\\", "line\nbreak\t\r", "é😀", "-- /* ;", "nul\0byte"]


def test_a_host_that_is_down_is_transient():
    with refusing_port() as port, fails(chn.ERR_CONNECT) as caught:
        chn.connect(f"clickhouse://127.0.0.1:{port}")
    assert caught.value.transient


def test_a_timeout_is_transient(server):
    with fails(chn.ERR_TIMEOUT) as caught:
        run(chn.connect(server.url()), new_query(ENDLESS_SILENT, operation_timeout_ms=50))
    assert caught.value.transient


@pytest.mark.parametrize("scheme", ["url", "http_url"])
def test_a_table_with_too_many_parts_is_transient(db, scheme):
    db.sql("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n SETTINGS parts_to_throw_insert = 1")
    db.sql("INSERT INTO t SELECT 1")
    with fails(chn.ERR_SERVER, "oo many parts") as caught:
        chn.connect(getattr(db, scheme)()).execute("INSERT INTO t SELECT 2")
    assert caught.value.transient


def test_the_callers_own_faults_are_not_transient(server):
    for attempt in (
        lambda: chn.connect(server.url()).execute("SELEC"),
        lambda: chn.connect(server.url("alice", "wrong")),
        lambda: chn.connect("nothing"),
    ):
        with fails((chn.ERR_SERVER, chn.ERR_OPTION)) as caught:
            attempt()
        assert not caught.value.transient


@pytest.mark.parametrize(("status", "transient"), [(503, True), (429, True), (404, False), (407, False)])
def test_a_proxys_status_decides(status, transient):
    reply = f"HTTP/1.1 {status} Sorry\r\nContent-Length: 0\r\n\r\n".encode()
    with http_peer(lambda _request: reply) as (port, _), fails(chn.ERR_HTTP, str(status)) as caught:
        chn.connect(f"http://127.0.0.1:{port}")
    assert bool(caught.value.transient) == transient


@pytest.mark.parametrize("text", ODD_TEXTS)
def test_the_server_reads_quoted_text_back(any_server, text):
    with chn.connect(any_server.url()) as conn:
        assert query_value(conn, f"SELECT {quote(text, chn.QUOTE_STRING)}") == text
        with conn.query(f"SELECT 1 AS {quote(text)}") as result:
            assert schema(result.header()) == [(text, "UInt8")]


def test_a_quoted_text_is_never_cut():
    buffer = ffi.new("char[]", b"????")
    assert (chn.quote(chn.QUOTE_STRING, b"abc", 3, buffer, 5), ffi.string(buffer)) == (5, b"")
    assert (chn.quote(chn.QUOTE_STRING, b"ab", 2, buffer, 5), ffi.string(buffer)) == (4, b"'ab'")
    assert (chn.quote(9, b"ab", 2, buffer, 5), ffi.string(buffer)) == (0, b"")


def test_a_row_that_looks_like_a_comment_is_not_dropped(db):
    db.sql("CREATE TABLE t (s String) ENGINE = Memory")
    with chn.connect(db.http_url()) as conn:
        conn.execute("INSERT INTO t FORMAT TSV\n-- a row")
        assert query_rows(conn, "SELECT s FROM t") == [("-- a row",)]
        assert (
            conn.start_insert(new_query("INSERT INTO t FORMAT Native -- a comment"), None).finish() == chn.OK
        )


def test_a_refused_arrow_stream_leaves_the_insert_unharmed(db):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    too_large, fitting = (export_stream(chn.connect(db.url()).query(f"SELECT {n} AS n")) for n in (300, 200))
    with chn.connect(db.url()) as conn, conn.insert("t", None, 0) as insert:
        with fails(chn.ERR_VALUE, alive=True, retry_safe=True):
            insert.write_arrow(too_large)
        insert.write_arrow(fitting)
        insert.finish()
    assert db.sql("SELECT n FROM t") == "200"
    for stream in (too_large, fitting):
        stream.release(stream)


def test_every_status_has_its_name():
    names = [name for name in dir(lib) if name.startswith("CHN_ERR_")] + ["CHN_OK", "CHN_DONE", "CHN_AGAIN"]
    assert [chn.status_name(getattr(lib, name)) for name in names] == names
    assert chn.status_name(-1000) == "an unknown status"


def test_every_server_code_has_the_servers_name(server):
    rows = server.sql("SELECT errorCodeToName(toInt32(number)) FROM numbers(3000)").split("\n")
    assert [chn.exception_code_name(code) for code in range(3000)] == [name or None for name in rows]
    assert chn.exception_code_name(60) == "UNKNOWN_TABLE"


@pytest.mark.parametrize("code", [-1, -(2**31), 2**16 + 60, 2**31 - 1])
def test_an_unknown_server_code_has_no_name(code):
    assert chn.exception_code_name(code) is None


def test_a_selector_of_a_later_release_gives_nothing(server):
    conn = chn.connect(server.url())
    result = conn.query("SELECT 1")
    column_type = result.header().column(0).type()
    numbers = [
        conn.server_number,
        result.number,
        column_type.number,
        chn.pool_new(chn.options_new(None)).number,
    ]
    assert [number(999) for number in numbers] == [0] * 4
    assert [text(999) for text in (conn.server_text, result.text, column_type.text)] == [None] * 3
    with fails(chn.ERR_MISUSE, "999"):
        conn.server_table(999)


@pytest.mark.parametrize("scheme", ["url", "http_url"])
@pytest.mark.parametrize(
    "head", ["WITH 1 AS one INSERT INTO t SELECT one", "INSERT INTO t SELECT length($a$;$a$)"]
)
def test_an_insert_after_with_or_with_a_heredoc_runs(db, scheme, head):
    db.sql("CREATE TABLE t (n UInt8) ENGINE = Memory")
    chn.connect(getattr(db, scheme)()).execute(head)
    assert db.sql("SELECT n FROM t") == "1"
