"""HTTP behind nginx in its default configuration: cut results, logs and redirects."""

from contextlib import contextmanager

import pytest

from servers import ENGINES, NEWEST, PASSWORDS, Endpoint, Server
from servers.proxies import stock_nginx
from support import blocks, chn, query_rows, query_value
from support.client import fails, new_query, run, uint64_block
from support.over_http import Close, forward, http_peer

pytestmark = pytest.mark.server

READER = (
    "<reader><password/><profile>reading</profile><quota>default</quota><networks>"
    "<ip>127.0.0.1</ip></networks></reader>"
)
SLOW_ROWS = "SELECT rand64() FROM numbers(30000000) WHERE NOT ignore(sleep(0.2))"


@contextmanager
def behind_nginx(server, body=""):
    with stock_nginx(server.http_port, body) as port:
        yield Endpoint(server.engine, 0, port, server.database)


@pytest.mark.parametrize("engine", ENGINES)
def test_a_crash_behind_nginx_never_passes_for_the_end(engine):
    own = Server(engine, users=READER, access={"profiles": "<reading><readonly>1</readonly></reading>"})
    with own, behind_nginx(own) as front:
        ways = [({}, {}), ({"compression": "zstd"}, {}), ({}, {"raw_format": "TabSeparated"})]
        if engine == ENGINES[0]:
            ways = ways[:1]
        else:
            ways.append(({"user": "reader"}, {}))
        results = [
            chn.connect(front.http_url(**options)).start_query(new_query(SLOW_ROWS, **wishes), None)
            for options, wishes in ways
        ]
        for result in results:
            assert result.next_block().rows() > 0
        own.kill()
        for result in results:
            with fails((chn.ERR_NETWORK, chn.ERR_PROTOCOL), "before the end", alive=False):
                for _ in blocks(result):
                    pass


def test_with_no_end_mark_the_rows_are_counted(server):
    """The peer is a proxy that allows no Content-Encoding, and ends a response after its first block."""
    sql = "SELECT number FROM numbers({}) SETTINGS max_block_size = 10"

    def respond(request):
        request = request.replace(b"Accept-Encoding", b"X-Accept-Encodn").replace(
            b" HTTP/1.1", b" HTTP/1.0", 1
        )
        head, _, body = forward(server.http_port, request, until_close=True).partition(b"\r\n\r\n")
        body = body[: len(body) // 2] if b"numbers(20)" in request else body
        return Close(head + b"\r\nVia: 1.0 proxy\r\nContent-Length: %d\r\n\r\n" % len(body) + body)

    with http_peer(respond) as (port, _), chn.connect(f"http://127.0.0.1:{port}?framing=none") as conn:
        assert len(query_rows(conn, sql.format(30))) == 30
        with fails(chn.ERR_NETWORK, "after 10 of 20 rows"):
            query_rows(conn, sql.format(20))


def test_whole_results_and_errors_pass_through(any_db):
    any_db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    with behind_nginx(any_db) as front, chn.connect(front.http_url()) as conn:
        assert query_rows(conn, "SELECT n FROM t") == []
        with conn.start_insert(new_query("INSERT INTO t VALUES"), None) as insert:
            insert.write(uint64_block(n=range(50_000)))
            insert.finish()
        assert query_rows(conn, "SELECT n FROM t") == [(n,) for n in range(50_000)]
        with fails(chn.ERR_SERVER, "missing", alive=True):
            query_rows(conn, "SELECT * FROM missing")
        with fails(chn.ERR_SERVER, "throwIf", alive=True):
            conn.execute("SELECT throwIf(number = 3000000) + number FROM system.numbers")


def test_no_parameter_is_in_the_proxys_log(modern_db, tmp_path):
    modern_db.sql("CREATE TABLE t (s String) ENGINE = Memory")
    log = tmp_path / "access.log"
    secret = "hunter2" * 3000
    with behind_nginx(modern_db, f"access_log {log};") as front, chn.connect(front.http_url()) as conn:
        for sql in (
            "INSERT INTO t SELECT {p:String}",
            "INSERT INTO t VALUES (trim({p:String}))",
            "SELECT 1 FROM t",
        ):
            query = new_query(sql)
            query.param("p").put_text(secret)
            conn.execute_query(query, None)
        assert query_rows(conn, "SELECT s FROM t") == [(secret,)] * 2
    assert "POST" in log.read_text()
    assert "hunter2" not in log.read_text()


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_within_the_origin_is_followed(db, status):
    db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    moved = (
        f"location /old/ {{ return {status} /new%20place/; }} location /loop/ {{ return {status} /loop/; }}"
    )
    moved += f'location "/new place/" {{ proxy_pass http://127.0.0.1:{db.http_port}/; }}'
    with behind_nginx(db, moved) as front:
        with chn.connect(front.http_url("alice", PASSWORDS["alice"], http_path="/old/")) as conn:
            with conn.start_insert(new_query("INSERT INTO t VALUES"), None) as insert:
                insert.write(uint64_block(n=[7]))
                insert.finish()
            assert query_rows(conn, "SELECT currentUser(), n FROM t") == [("alice", 7)]
        with fails(chn.ERR_HTTP, "/loop/"):
            chn.connect(front.http_url(http_path="/loop/"))


def test_credentials_never_go_to_another_origin(server):
    with http_peer(lambda request: forward(server.http_port, request)) as (port, requests):
        away = f"location /away/ {{ return 307 http://127.0.0.1:{port}/; }}"
        with behind_nginx(server, away) as front:
            for login in (
                {"user": "alice", "password": PASSWORDS["alice"]},
                {"http_header": "X-Key: 1"},
                {"jwt": "a.b.c"},
            ):
                with fails(chn.ERR_HTTP, "credentials never go to another origin"):
                    chn.connect(front.http_url(http_path="/away/", **login))
            assert requests == []
            with chn.connect(front.http_url(http_path="/away/")) as conn:
                assert query_value(conn, "SELECT 7") == 7
            assert requests != []


def test_a_query_that_was_cut_is_not_sent_again(engines):
    server = engines(NEWEST)

    def respond(request):
        return Close() if b"'cut'" in request else forward(server.http_port, request)

    with http_peer(respond) as (port, sockets), chn.connect(f"http://127.0.0.1:{port}") as conn:
        with fails(chn.ERR_NETWORK, "without answering", retry_safe=False) as failure:
            run(conn, new_query("SELECT 'cut'"))
        assert failure.value.transient
        assert sum(b"'cut'" in request for requests in sockets for request in requests) == 1
