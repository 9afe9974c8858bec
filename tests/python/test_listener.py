"""The server's side, against our own client and against sockets that misbehave."""

import socket
import ssl
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest

from support import ChnError, block_rows, call_with_status, chn, ffi, query_rows, schema
from support.client import fails, status_of, uint64_block
from support.exchanges import make_query, run, run_insert, text_block
from support.scripted import BLOCK_INFO, MARKER, PATIENCE, Peer, string, varuint
from support.streams import make_options

HELLO = b"\0" + string("raw") + b"\1\0" + varuint(54412) + string("") + string("someone") + string("hunter2")
CLIENT_INFO = (
    b"\1" + string("") * 2 + string("0.0.0.0:0") + b"\1" + string("") * 3 + b"\1\0\0" + string("") + b"\0"
)


def raw_query(sql):
    return b"\1" + string("") + CLIENT_INFO + string("") + b"\2\0" + string(sql) + MARKER


def listen(**options):
    listener = chn.listener_new(make_options(host="127.0.0.1", **options))
    return listener, listener.number(chn.LISTENER_PORT)


def expect(session, kind):
    request, block = session.next()
    assert request == kind
    return block


def welcome(session):
    expect(session, chn.REQUEST_LOGIN)
    session.welcome(None)


@contextmanager
def serving(script, **options):
    """Runs `script(session)` for one client, and gives the port."""
    listener, port = listen(**options)

    def serve():
        with listener.accept(PATIENCE * 1000) as session:
            script(session)

    with ThreadPoolExecutor(1) as executor:
        served = executor.submit(serve)
        try:
            yield port
        finally:
            served.result()


def connect(port, rest=""):
    return chn.connect(f"clickhouse://127.0.0.1:{port}{rest}")


def answer_numbers(session):
    welcome(session)
    while session.next()[0] == chn.REQUEST_QUERY:
        block = uint64_block(n=range(50_000))
        session.send(chn.EVENT_HEADER, block)
        session.send(chn.EVENT_DATA, block)
        session.end()


@contextmanager
def raw_client(**options):
    """A session on this thread, and a socket that has sent it nothing."""
    listener, port = listen(**options)
    with socket.create_connection(("127.0.0.1", port)) as client:
        client.settimeout(PATIENCE)
        with listener.accept(PATIENCE * 1000) as session:
            yield client, session


def test_a_login_is_seen_and_can_be_refused():
    def script(session):
        expect(session, chn.REQUEST_LOGIN)
        names = ["USER", "PASSWORD", "DATABASE", "CLIENT_NAME", "JWT"]
        assert [session.text(getattr(chn, f"SESSION_{name}")) for name in names] == ["a", "b c", "d", "e", ""]
        assert session.text(chn.SESSION_ADDRESS).startswith("127.0.0.1:")
        with fails(chn.ERR_MISUSE, "welcomed or refused"):
            session.next()
        session.fail(516, "who is that?")
        assert status_of("session_next", session) == chn.DONE

    with serving(script) as port, fails(chn.ERR_SERVER, "516: who is that?"):
        chn.connect(f"clickhouse://a:b%20c@127.0.0.1:{port}/d?client_name=e")


def test_a_query_comes_with_all_that_was_sent_and_gets_every_event():
    log = text_block({"text": "String"}, [["a line"]])

    def script(session):
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        assert (session.text(chn.SESSION_SQL), session.text(chn.SESSION_QUERY_ID)) == (
            "SELECT {p:String}",
            "mine",
        )
        assert block_rows(session.table(chn.SESSION_SETTINGS)) == [
            ("a", 1, "1"),
            ("b", 3, "it's"),
            ("c", 0, "3"),
        ]
        assert block_rows(session.table(chn.SESSION_PARAMETERS)) == [("p", r"tab\t\'")]
        assert session.number(chn.SESSION_EXTERNAL_BLOCKS) == 1
        block, name = session.external(0)
        assert name == "given"
        with fails(chn.ERR_MISUSE, "header"):
            session.send(chn.EVENT_DATA, block)
        session.send(chn.EVENT_HEADER, block)
        with fails(chn.ERR_MISUSE, "after announcing"):
            session.send(chn.EVENT_DATA, log)
        for kind in (chn.EVENT_DATA, chn.EVENT_TOTALS, chn.EVENT_EXTREMES):
            session.send(kind, block)
        session.send(chn.EVENT_LOG, log)
        for total in (5, 8):
            session.set_number(chn.RESULT_READ_ROWS, total)
            session.send(chn.EVENT_PROGRESS, None)
        session.set_number(chn.RESULT_ROWS_BEFORE_LIMIT, 9)
        session.send(chn.EVENT_PROFILE_INFO, None)
        session.end()

        expect(session, chn.REQUEST_QUERY)
        session.fail(60, "no such table")
        assert status_of("session_next", session) == chn.DONE

    query = make_query(
        "SELECT {p:String}", {"a": 1}, query_id="mine", **{"custom.b": "it's", "optional.c": 3}
    )
    query.param("p").put_text("tab\t'")
    query.add_table("given", uint64_block(n=[1, 2]))
    with serving(script, **{"chn.time_zone": "Asia/Seoul"}) as port, connect(port) as conn:
        answer = run(conn, query)
        with fails(chn.ERR_SERVER, "60: no such table", alive=True):
            conn.execute("SELECT 2")
    assert (
        answer.data == answer.rows_of(chn.EVENT_TOTALS) == answer.rows_of(chn.EVENT_EXTREMES) == [(1,), (2,)]
    )
    assert answer.rows_of(chn.EVENT_LOG) == [("a line",)]
    assert (answer.read_rows, answer.rows_before_limit, answer.time_zone) == (8, 9, "Asia/Seoul")


@pytest.mark.parametrize(
    ("server", "client", "revision"),
    [
        ({}, "", 54495),
        ({}, "max_revision=54032&compression=lz4", 54032),
        ({"max_revision": 54412, "compression": "zstd"}, "compression=lz4hc", 54412),
        ({"send_chunking": "chunked", "receive_chunking": "chunked"}, "compression=zstd", 54495),
        ({}, "send_chunking=chunked&output_format_native_encode_types_in_binary_format=1", 54495),
    ],
)
def test_each_side_has_its_own_revision_and_framing(server, client, revision):
    with serving(answer_numbers, **server) as port, connect(port, f"?{client}") as conn:
        assert conn.server_number(chn.SERVER_NEGOTIATED_REVISION) == revision
        for _ in range(2):
            assert query_rows(conn, "SELECT n") == [(n,) for n in range(50_000)]
            conn.ping(None)


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_an_insert_is_taken(compression):
    def script(session):
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        assert session.number(chn.SESSION_TAKES_ROWS)
        session.set_text(chn.RESULT_COLUMN_DEFAULTS, "columns format version: 1\n0 columns:\n")
        session.send(chn.EVENT_COLUMN_DEFAULTS, None)
        session.send(chn.EVENT_HEADER, uint64_block(n=[]))
        assert block_rows(expect(session, chn.REQUEST_ROWS)) == [(1,), (2,)]
        with fails(chn.ERR_MISUSE, "before the end of its rows"):
            session.end()
        assert schema(expect(session, chn.REQUEST_ROWS)) == [("n", "UInt64")]
        expect(session, chn.REQUEST_END_OF_ROWS)
        session.end()

    with serving(script) as port, connect(port, f"?compression={compression}") as conn:
        answer = run_insert(conn, "INSERT INTO t", [uint64_block(n=[1, 2]), uint64_block(n=[3])])
    assert answer.column_defaults.endswith("0 columns:\n")


@pytest.mark.parametrize("sends", [True, False])
def test_a_cancel_is_seen(sends):
    def script(session):
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        session.send(chn.EVENT_HEADER, uint64_block(n=[]))
        while sends and not session.number(chn.SESSION_CANCELLED):
            session.send(chn.EVENT_DATA, uint64_block(n=bytes(80_000)))
        expect(session, chn.REQUEST_CANCEL)
        session.end()
        expect(session, chn.REQUEST_QUERY)
        session.end()

    with serving(script) as port, connect(port, "?cancel_timeout_ms=60000") as conn:
        with conn.query("SELECT endless") as result:
            result.header()
        conn.execute("SELECT 2")


def test_an_answer_that_is_not_ended_is_an_error():
    def script(session):
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        session.send(chn.EVENT_HEADER, uint64_block(n=[]))

    with serving(script) as port, fails(chn.ERR_NETWORK):
        connect(port).execute("SELECT 1")


def test_one_loop_serves_many_clients():
    listener, port = listen()
    loop, sessions = chn.loop_new(), {}
    conns = [chn.conn_new(chn.options_new(f"clickhouse://127.0.0.1:{port}")) for _ in range(20)]

    def serve(session):
        while (step := call_with_status("chn_session_next", session))[0] == chn.OK:
            if step[1][0] == chn.REQUEST_LOGIN:
                session.welcome(None)
            else:
                session.fail(int(session.text(chn.SESSION_SQL)), "as asked")
        return step[0] == chn.AGAIN

    def ask(index):
        with fails(chn.ERR_SERVER) as caught, conns[index] as conn:
            conn.execute(str(index + 1000))
        return caught.value.code

    with ThreadPoolExecutor(len(conns)) as executor:
        codes = executor.map(ask, range(len(conns)))
        loop.watch_listener(listener, None)
        while len(sessions) < len(conns) or listener.number(chn.LISTENER_SESSIONS):
            tag = ffi.new("void **")
            assert loop.next(PATIENCE * 1000, tag) == chn.OK
            number = int(ffi.cast("size_t", tag[0]))
            if number == 0:
                number = len(sessions) + 1
                sessions[number] = listener.accept(0)
                sessions[number].set_wait(0)
                loop.watch_listener(listener, None)
            if serve(sessions[number]):
                loop.watch_session(sessions[number], ffi.cast("void *", number))
            else:
                sessions[number].free()
    assert list(codes) == list(range(1000, 1020))


def tls_options(authority, library):
    certificate = authority.issue("127.0.0.1")
    return {
        "secure": 1,
        "tls_cert_file": certificate.cert_file,
        "tls_key_file": certificate.key_file,
        "chn.tls_library": library,
    }


def test_tls_is_served(authority, library):
    with serving(answer_numbers, **tls_options(authority, library)) as port:
        url = f"clickhouses://127.0.0.1:{port}?tls_ca_file={authority.file}&chn.tls_library={library}"
        with chn.connect(url) as conn:
            assert len(query_rows(conn, "SELECT n")) == 50_000


def test_tls_is_served_to_another_implementation(authority, library):
    with (
        serving(answer_numbers, **tls_options(authority, library)) as port,
        socket.create_connection(("127.0.0.1", port)) as plain,
        ssl.create_default_context(cafile=authority.file).wrap_socket(
            plain, server_hostname="127.0.0.1"
        ) as client,
    ):
        client.sendall(HELLO)
        assert client.recv(100).startswith(b"\0\x0aClickHouse")


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [(HELLO, chn.ERR_TLS, "does not speak TLS"), (b"\x16\3", chn.ERR_TIMEOUT, "handshake")],
)
def test_a_tls_port_names_what_a_client_did_wrong(authority, library, sent, status, cause):
    with raw_client(handshake_timeout_ms=300, **tls_options(authority, library)) as (client, session):
        client.sendall(sent)
        with fails(status, cause):
            session.next()


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"secure": 1}, "needs tls_cert_file"),
        ({"secure": 1, "tls_ca_file": "roots.pem"}, "does not check"),
        ({"protocol": "http"}, "not HTTP"),
    ],
)
def test_options_that_a_listener_cannot_follow_are_refused(options, cause):
    with fails(chn.ERR_OPTION, cause):
        listen(**options)


def test_a_port_that_is_taken_is_named():
    listener, port = listen()
    assert status_of("listener_accept", listener, 0) == chn.AGAIN
    with fails(chn.ERR_CONNECT, f"cannot listen on 127.0.0.1:{port}"):
        listen(port=port)


def test_clients_past_the_limit_are_told_so():
    listener, port = listen(**{"chn.max_sessions": 1})
    with (
        socket.create_connection(("127.0.0.1", port)),
        listener.accept(PATIENCE * 1000),
        socket.create_connection(("127.0.0.1", port)) as second,
    ):
        assert status_of("listener_accept", listener, 200) == chn.AGAIN
        assert b"chn.max_sessions" in second.recv(1000)
    assert listener.number(chn.LISTENER_SESSIONS) == 0


def rows_packet(count):
    return b"\2\0" + BLOCK_INFO + b"\1" + varuint(count) + string("n") + string("UInt64")


def serve_to_the_end(session):
    while request := session.next()[0]:
        if request == chn.REQUEST_LOGIN:
            session.welcome(None)
        elif request == chn.REQUEST_QUERY and session.number(chn.SESSION_TAKES_ROWS):
            session.send(chn.EVENT_HEADER, uint64_block(n=[]))
        elif request != chn.REQUEST_ROWS:
            session.end()


INSERT = HELLO + raw_query("INSERT INTO t VALUES")


@pytest.mark.parametrize(
    ("sent", "status", "cause"),
    [
        (b"GET / HTTP/1.1\r\n", chn.ERR_PROTOCOL, "as in HTTP"),
        (b"\x16\3\1", chn.ERR_PROTOCOL, "speaks TLS"),
        (b"\0" + varuint(1 << 40), chn.ERR_PROTOCOL, "the client's name a size"),
        (HELLO.replace(varuint(54412), varuint(100)), chn.ERR_UNSUPPORTED, "oldest"),
        (HELLO.replace(string("someone"), string(" SSH KEY AUTHENTICATION a")), chn.ERR_UNSUPPORTED, "SSH"),
        (HELLO + b"\x7f", chn.ERR_PROTOCOL, "unknown type 127"),
        (HELLO + b"\x0d", chn.ERR_UNSUPPORTED, "QueryPlan"),
        (HELLO + MARKER, chn.ERR_PROTOCOL, "Data out of turn"),
        (INSERT + rows_packet(1001), chn.ERR_LIMIT, "max_block_rows"),
        (
            INSERT.removesuffix(MARKER) + (rows_packet(1000) + bytes(8000)) * 3,
            chn.ERR_LIMIT,
            "external tables",
        ),
        (b"", chn.ERR_TIMEOUT, "handshake_timeout_ms"),
        (HELLO[:-1], chn.ERR_TIMEOUT, "handshake_timeout_ms"),
        (HELLO, chn.ERR_TIMEOUT, "chn.idle_connection_timeout"),
        (INSERT[:-20], chn.ERR_TIMEOUT, "receive_timeout"),
        (INSERT + rows_packet(2) + bytes(9), chn.ERR_TIMEOUT, "receive_timeout"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_client_that_stalls_or_sends_nonsense_is_told_why(sent, status, cause):
    timeouts = dict.fromkeys(
        ["handshake_timeout_ms", "receive_timeout", "chn.idle_connection_timeout"], "200ms"
    )
    with raw_client(max_block_rows=1000, max_block_bytes=20_000, **timeouts) as (client, session):
        client.sendall(sent)
        for _ in range(2):
            with fails(status, cause) as caught:
                serve_to_the_end(session)
        assert "hunter2" not in caught.value.message
        peer = Peer(client)
        peer.read_until(cause.encode())
        peer.close()


def test_a_client_that_does_not_read_is_given_up():
    with raw_client(send_timeout="200ms") as (client, session):
        client.sendall(HELLO + raw_query("SELECT n"))
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        block = uint64_block(n=bytes(8 << 20))
        session.send(chn.EVENT_HEADER, block)
        with fails(chn.ERR_TIMEOUT, "send_timeout"):
            for _ in range(100):
                session.send(chn.EVENT_DATA, block)


def test_a_cut_never_passes_for_the_end_of_the_rows():
    whole = INSERT + rows_packet(1) + bytes(8) + MARKER
    for size in range(len(whole) + 1):
        with raw_client() as (client, session):
            client.sendall(whole[:size])
            client.shutdown(socket.SHUT_WR)
            if size in (0, len(HELLO)):
                serve_to_the_end(session)
            else:
                requests = []
                with pytest.raises(ChnError, match="closed the connection"):
                    while True:
                        requests.append(session.next()[0])
                        if requests[-1] == chn.REQUEST_LOGIN:
                            session.welcome(None)
                        elif requests[-1] == chn.REQUEST_QUERY:
                            session.send(chn.EVENT_HEADER, uint64_block(n=[]))
                assert (chn.REQUEST_END_OF_ROWS in requests) == (size == len(whole))


def test_rows_that_follow_a_failed_insert_are_skipped():
    with raw_client() as (client, session):
        client.sendall(INSERT)
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        session.send(chn.EVENT_HEADER, uint64_block(n=[]))
        session.fail(241, "full")
        client.sendall(rows_packet(1) + bytes(8) + MARKER + raw_query("SELECT 2"))
        expect(session, chn.REQUEST_QUERY)
        assert session.text(chn.SESSION_SQL) == "SELECT 2"


@pytest.mark.parametrize(
    ("sql", "masked"),
    [
        ("SELECT 'a' FROM url_hits WHERE url = 'b'",) * 2,
        ("CREATE USER 'a' IDENTIFIED BY 'b'", "CREATE USER 'a' IDENTIFIED BY '[HIDDEN]'"),
        (
            "SELECT 'a' FROM remoteSecure ($$b$$, t, \"c\")",
            "SELECT 'a' FROM remoteSecure ('[HIDDEN]', t, '[HIDDEN]')",
        ),
        ("SET kafka_sasl_password = 'a''b", "SET kafka_sasl_password = '[HIDDEN]'"),
    ],
)
def test_secrets_in_sql_are_masked(sql, masked):
    with raw_client() as (client, session):
        client.sendall(HELLO + raw_query(sql))
        welcome(session)
        expect(session, chn.REQUEST_QUERY)
        assert session.text(chn.SESSION_MASKED_SQL) == masked
