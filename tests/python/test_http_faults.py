"""HTTP under faults: a real server's responses split and cut at every byte, and a scripted peer."""

import base64
import re
import time

import pytest

from servers import Endpoint
from support import ChnError, block_rows, chn, ffi, lib, query_rows, query_value, schema
from support.over_http import (
    Close,
    events_of,
    forward,
    http_peer,
    make_block,
    make_query,
    raw_output,
    rows_of,
)

ROWS = "SELECT number, concat(toString(number), '\\r\\n__exception__\\r') FROM numbers(4)"
FAILING = ROWS + " WHERE NOT throwIf(number = 3)"
TAG = "abcdefghijklmnop"
TRAILER = (
    f"\r\n__exception__\r\n{TAG}\r\nCode: 241. DB::Exception: full\n31 {TAG}\r\n__exception__\r\n".encode()
)
EVENTS = "text/event-stream; payload=base64"


class Replay:
    """A transport that answers the first request with a greeting, and the second with `pieces`."""

    def __init__(self, greeting):
        self.greeting = greeting
        self.read = ffi.callback("chn_read_fn", self._read)
        self.write = ffi.callback("chn_write_fn", self._write)

    def connect(self, options):
        self.pending, self.next, self.closes = [], [self.greeting], False
        conn = chn.conn_new(options)
        conn.set_transport(self.read, self.write, None, None)
        while conn.connect(None) == chn.AGAIN:
            pass
        return conn

    def run(self, conn, query, pieces, closes=False):
        self.next, self.closes = [piece for piece in pieces if piece], closes
        self.started = False
        rows = []
        block = ffi.new("chn_block **")
        with conn.start_query(query, None) as result:
            while (status := lib.chn_result_next_block(result.pointer, block, ffi.NULL)) != lib.CHN_DONE:
                if status == lib.CHN_OK:
                    rows.append(lib.chn_block_rows(block[0]))
                    lib.chn_block_free(block[0])
                elif status != lib.CHN_AGAIN:
                    result.next_block()
        return rows

    def _write(self, _context, _data, size, count):
        self.pending, self.started, count[0] = self.next[::-1], True, size
        return lib.CHN_OK

    def _read(self, _context, buffer, capacity, count):
        if not self.pending:
            return lib.CHN_DONE if self.closes and self.started else lib.CHN_AGAIN
        piece = self.pending.pop()
        count[0] = min(capacity, len(piece))
        ffi.memmove(buffer, piece, count[0])
        if len(piece) > capacity:
            self.pending.append(piece[capacity:])
        return lib.CHN_OK


def peer_url(port, **options):
    return Endpoint("", 0, port).http_url(**options)


def record(server, query, **options):
    """The responses to the greeting and to the query."""
    responses = []

    def relay(request):
        responses.append(forward(server.http_port, request))
        # A close after a whole response would race with the next request.
        is_cut = b"Transfer-Encoding: chunked" in responses[-1] and not responses[-1].endswith(b"\n0\r\n\r\n")
        return Close(responses[-1]) if is_cut else responses[-1]

    with http_peer(relay) as (port, _):
        try:
            rows_of(chn.connect(peer_url(port, **options)), query)
        except ChnError as error:
            assert error.code == 395
    return responses[-2:]


def response(body, content_type="application/octet-stream", end=b"0\r\n\r\n", status="200 OK", tag=TAG):
    head = f"HTTP/1.1 {status}\r\nX-ClickHouse-Exception-Tag: {tag}\r\nContent-Type: {content_type}\r\n"
    chunk = b"%x\r\n%s\r\n" % (len(body), body) if body else b""
    return f"{head}Transfer-Encoding: chunked\r\n\r\n".encode() + chunk + end


@pytest.fixture
def scripted(server):
    """`scripted(*responses, **options)` gives a connection whose greeting is real, and the history."""
    peers = []

    def connect(*responses, **options):
        script = list(responses)

        def respond(request):
            if b"system.settings" in request or not script:
                return forward(server.http_port, request)
            return script.pop(0)

        peers.append(http_peer(respond))
        port, history = peers[-1].__enter__()
        return chn.connect(peer_url(port, **options)), history

    yield connect
    for peer in peers:
        peer.__exit__(None, None, None)


VARIANTS = [
    {"framing": "none"},
    {"framing": "none", "compression": "lz4"},
    {"framing": "EventStream", "compression": "lz4"},
    {"framing": "JSONEachPacketBase64"},
]


@pytest.mark.parametrize("options", VARIANTS, ids=lambda options: "-".join(options.values()))
def test_every_split_succeeds_and_every_cut_fails(server, options):
    query = make_query(ROWS, setting_max_block_size=2, setting_send_profile_events=0)
    greeting, answer = record(server, query, **options)
    replay, parsed = Replay(greeting), chn.options_new(peer_url(1, **options))
    conn = replay.connect(parsed)
    assert replay.run(conn, query, [bytes([byte]) for byte in answer]) == [2, 2]
    for place in range(len(answer)):
        assert replay.run(conn, query, [answer[:place], answer[place:]]) == [2, 2]
    for place in range(1, len(answer)):
        with pytest.raises(ChnError, match="closed the connection"):
            replay.run(replay.connect(parsed), query, [answer[:place]], closes=True)


@pytest.mark.parametrize("options", VARIANTS, ids=lambda options: "-".join(options.values()))
def test_a_late_exception_is_found_at_every_split(server, options):
    query = make_query(FAILING, setting_max_block_size=1, setting_send_profile_events=0)
    greeting, answer = record(server, query, **options)
    # So few compressed rows are still in the server's buffer, and it can answer with a status of failure.
    assert answer.startswith(b"HTTP/1.1 200") == (options != VARIANTS[1])
    replay, parsed = Replay(greeting), chn.options_new(peer_url(1, **options))
    for place in range(answer.index(b"\r\n\r\n"), len(answer)):
        with pytest.raises(ChnError, match=r"server error 395: Value passed.*\(version [^)]*\)\)?$"):
            replay.run(replay.connect(parsed), query, [answer[:place], answer[place:]], closes=True)


def test_a_trailer_never_completes_a_block(server, scripted):
    block = server.http("SELECT number FROM numbers(20) FORMAT Native", client_protocol_version=54492)
    cuts = range(1, len(block), 7)
    conn, _ = scripted(*(response(block + block[:cut] + TRAILER) for cut in cuts))
    for _ in cuts:
        with conn.query("SELECT 1") as result:
            assert result.next_block().rows() == 20
            with pytest.raises(ChnError, match=r"server error 241: full$"):
                result.next_block()


def test_data_that_looks_like_a_trailer_is_data(scripted):
    body = TRAILER.replace(b"abc", b"xyz") + b"Code: 1. " + TRAILER[:25]
    conn, _ = scripted(response(body))
    assert raw_output(conn, "SELECT 1", "RawBLOB") == body


@pytest.mark.parametrize(
    ("answer", "status", "cause"),
    [
        (
            b"HTTP/1.1 502 Bad Gateway\r\nContent-Type: text/html\r\n"
            b"Content-Length: 20\r\n\r\n<title>Oops</title>\n",
            "HTTP",
            "502.*HTML.*'Oops'",
        ),
        (
            b"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\nContent-Length: 6\r\n\r\nLog in",
            "HTTP",
            "200.*other than ClickHouse",
        ),
        (b"HTTP/1.1 200 OK\r\nContent-Length: 0\r\n\r\n", "HTTP", "200.*other than ClickHouse"),
        (
            b"HTTP/1.1 303 See Other\r\nLocation: /in?secret\r\nContent-Length: 0\r\n\r\n",
            "HTTP",
            "303.*redirects to '/in'",
        ),
        (b"HTTP/1.1 204 No Content\r\n\r\n", "HTTP", "204"),
        (
            Close(b"HTTP/1.1 200 OK\r\nX-ClickHouse-Format: Native\r\n\r\n"),
            "HTTP",
            "neither a length nor chunks",
        ),
        (
            Close(b"HTTP/1.1 200 OK\r\nX-ClickHouse-Format: Native\r\nContent-Length: 9\r\n\r\n"),
            "NETWORK",
            "before the end",
        ),
        (response(b"").replace(b"\r\n", b"\r\nContent-Encoding: br\r\n", 1), "HTTP", "'br'"),
        (response(b"").replace(b"\r\n", b"\r\nContent-Encoding: gzip\r\n", 1), "NETWORK", "before the end"),
        (response(b"no frame").replace(b"\r\n", b"\r\nContent-Encoding: lz4\r\n", 1), "FORMAT", "lz4"),
        (response(b"", end=b"zz\r\n"), "PROTOCOL", "malformed"),
        (response(b"", end=b"1" * 100_000), "LIMIT", "size line"),
        (b"HTTP/1.1 200 OK\r\n" + b"X: y\r\n" * 1_000_000, "LIMIT", "headers are over"),
        (b"HTTP/1.1 100 Continue\r\n\r\n" * 200_000, "LIMIT", "headers are over"),
        (b"SSH-2.0-OpenSSH\r\n", "PROTOCOL", "not HTTP"),
        (response(b"\x01\x00\x02"), "FORMAT", "cut short inside a block"),
        (response(b'event: progress\ndata: {"read_rows":"1"}\n\n', EVENTS), "PROTOCOL", "final progress"),
        (response(b"event: data\ndata: AQAC", EVENTS), "PROTOCOL", "inside a framing packet"),
        (
            response(b'event: progress\ndata: {"result_rows":"x"}\n\n', EVENTS),
            "PROTOCOL",
            "in place of a number",
        ),
        (response(b"event: progress\ndata: {}\n\n", EVENTS, status="503 Busy"), "HTTP", "503"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_not_a_whole_result_is_an_error(scripted, answer, status, cause):
    conn, _ = scripted(answer)
    with pytest.raises(ChnError, match=cause) as failure:
        query_rows(conn, "SELECT 1")
    assert failure.value.status == getattr(chn, f"ERR_{status}")


def test_an_unlogged_querys_rows_still_need_their_final_progress(server, scripted):
    block = base64.b64encode(server.http("SELECT 5 FORMAT Native", client_protocol_version=54492))
    body = b'event: data\ndata: %s\n\nevent: progress\ndata: {"read_rows":"1"}\n\n' % block
    conn, _ = scripted(response(body, EVENTS), log_queries=0)
    with pytest.raises(ChnError, match="final progress"):
        query_rows(conn, "SELECT 5")


@pytest.mark.parametrize(("sql", "lasts"), [("EXECUTE AS bob;", True), ("EXECUTE AS bob SELECT 1", False)])
def test_a_lasting_change_of_user_needs_a_session(scripted, sql, lasts):
    conn, history = scripted(response(b""))
    conn.execute(sql)
    assert (b"session_id=" in history[-1][-1]) == lasts


def test_logs_totals_and_extremes_become_events(server, scripted):
    block = base64.b64encode(server.http("SELECT 5 FORMAT Native", client_protocol_version=54492))
    log = (
        b'{"event_time":"2026-07-11 01:02:03.000456","host_name":"h","query_id":"q","thread_id":"9",'
        b'"priority":"Debug","source":"s","text":"t\\n","later":[1]}'
    )
    packets = {
        b"data": block,
        b"later": b"?",
        b"log": log,
        b"totals": block,
        b"extremes": block,
        b"progress": b"{}",
    }
    answer = response(b"".join(b"event: %s\ndata: %s\n\n" % packet for packet in packets.items()), EVENTS)
    conn, _ = scripted(answer, answer)
    events = list(events_of(conn.query("SELECT 5")))
    kinds = ["HEADER", "DATA", "LOG", "TOTALS", "EXTREMES", "PROGRESS"]
    assert [kind for kind, _ in events] == [getattr(chn, f"EVENT_{kind}") for kind in kinds]
    assert block_rows(events[2][1]) == [(1783724523, 456, "h", "q", 9, 7, "s", "t\n")]
    assert block_rows(events[3][1]) == [(5,)]
    with conn.start_query(make_query("SELECT 5", setting_session_timezone="Asia/Tokyo"), None) as result:
        _, entry = result.next(chn.EVENT_LOG)
        assert (schema(entry)[0][1], block_rows(entry)[0][0]) == ("DateTime", 1783699323)


def test_one_socket_serves_many_requests(scripted):
    conn, history = scripted()
    assert [query_rows(conn, f"SELECT {number}") for number in range(3)] == [[(0,)], [(1,)], [(2,)]]
    assert [len(requests) for requests in history] == [4]


def test_only_the_librarys_own_request_is_sent_again_after_a_silent_close(scripted):
    conn, history = scripted(Close())
    conn.ping(None)
    assert [len(requests) for requests in history] == [2, 1]

    conn, history = scripted(Close(), Close())
    with pytest.raises(ChnError, match="without answering"):
        conn.ping(None)

    conn, history = scripted(Close())
    with pytest.raises(ChnError) as failure:
        conn.execute("INSERT INTO t VALUES (1)")
    assert (failure.value.status, len(history)) == (chn.ERR_OUTCOME_UNKNOWN, 1)


@pytest.mark.parametrize("field", [b"Connection: close", b"Keep-Alive: timeout=1"])
def test_a_socket_that_is_about_to_close_is_not_used(scripted, field):
    conn, history = scripted(response(b"").replace(b"\r\n", b"\r\n" + field + b"\r\n", 1), response(b""))
    conn.execute("DROP TABLE t")
    time.sleep(0.6)
    conn.execute("DROP TABLE t")
    assert [len(requests) for requests in history] == [2, 1]


def test_an_insert_whose_answer_is_lost_has_an_unknown_outcome(scripted):
    conn, history = scripted(Close())
    with conn.start_insert(make_query("INSERT INTO t", raw_format="CSV"), None) as insert:
        insert.write(make_block({"data": "String"}, [("1\n",)]))
        with pytest.raises(ChnError) as failure:
            insert.finish()
    assert (failure.value.status, len(history)) == (chn.ERR_OUTCOME_UNKNOWN, 1)


def test_a_silent_peer_times_out(scripted):
    conn, _ = scripted(response(b"", end=b""), receive_timeout="2s")
    with pytest.raises(ChnError, match="receive_timeout"):
        conn.execute("SELECT 1")


def test_a_proxy_that_drops_the_layout_is_noticed(server):
    def strip(request):
        return forward(server.http_port, re.sub(rb"&client_protocol_version=\d+", b"", request))

    with http_peer(strip) as (port, _):
        conn = chn.connect(peer_url(port))
        assert conn.server_number(chn.SERVER_NEGOTIATED_REVISION) == 0
        assert query_value(conn, "SELECT 'text'") == "text"


def test_what_a_request_holds(server):
    def answer(request):
        return forward(
            server.http_port,
            re.sub(rb"/a%20b%3F/|Authorization.*?\n", lambda m: b"/" if m[0][0] == 47 else b"", request),
        )

    with http_peer(answer) as (port, history):
        url = peer_url(port, user="u", password="p\r\nw", http_path="a b?/", http_header="X-One: 1")
        conn = chn.connect(url + "&http_header=Host:%20db.test")
        trace = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-00"
        rows_of(conn, make_query("SELECT 1", traceparent=trace))
        chn.connect(peer_url(port, jwt="a.b.c"))
    line, *fields = history[0][1].partition(b"\r\n\r\n")[0].decode().split("\r\n")
    assert re.fullmatch(r"POST /a%20b%3F/\?[\w=&-]+ HTTP/1.1", line)
    assert "password" not in line
    login = "Authorization: Basic " + base64.b64encode(b"u:p\r\nw").decode()
    assert {login, "X-One: 1", "Host: db.test", f"traceparent: {trace}"} <= set(fields)
    assert sum(field.startswith("Host") for field in fields) == 1
    assert b"\r\nAuthorization: Bearer a.b.c\r\n" in history[1][0]


@pytest.mark.parametrize(
    "options",
    [
        {"http_header": "X-One: secret\r\nX-Two: 2"},
        {"http_header": "X One: secret"},
        {"http_header": "secret"},
        {"http_header": "content-length: 0"},
        {"jwt": "secret\r\nX-Two: 2"},
        {"client_name": "secret\nX-Two: 2"},
        {"http_proxy": "socks5://u:secret@127.0.0.1:1"},
        {"framing": "secret"},
    ],
)
def test_text_cannot_break_out_of_a_header(server, options):
    with pytest.raises(ChnError) as failure:
        chn.connect(server.http_url(**options))
    assert failure.value.status == chn.ERR_OPTION
    assert "secret" not in failure.value.message
