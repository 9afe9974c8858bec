"""What a server may send, but none of the real ones here does."""

import struct

import pytest

from support import block_rows, chn
from support.exchanges import fails, make_query, run, run_insert, text_block
from support.scripted import BLOCK_INFO, END_OF_STREAM, MARKER, exception, scripted_server, string, varuint


def answering(answer):
    def script(peer):
        peer.log_in()
        query = peer.read_until(MARKER)
        peer.send(answer)
        return query

    return scripted_server(script)


def block(name, type_, values=b"", rows=0):
    return b"\x00" + BLOCK_INFO + b"\x01" + varuint(rows) + string(name) + string(type_) + b"\x00" + values


@pytest.mark.parametrize(("revision", "told"), [(54460, False), (54461, True)])
def test_password_rules(revision, told):
    rules = [(".{12}", "be at least 12 characters long"), (r"\p{N}", "contain a digit")]
    with scripted_server(lambda peer: peer.log_in(revision=revision, password_rules=rules)) as server:
        conn = chn.connect(server.url)
        assert block_rows(conn.server_table(chn.SERVER_PASSWORD_RULES)) == (rules if told else [])


def test_too_many_password_rules_are_refused():
    def script(peer):
        with pytest.raises((EOFError, ConnectionError)):
            peer.log_in(password_rules=[("a", "b")] * 257)

    with scripted_server(script) as server, fails(chn.ERR_PROTOCOL, "password rules"):
        chn.connect(server.url)


def test_nested_exceptions():
    chain = [(1000, "DB::Exception", "outer", "trace 1"), (33, "Poco::Exception", "inner\x1b[2J", "trace 2")]
    with answering(exception(*chain)) as server, fails(chn.ERR_SERVER, "outer\ncaused by error 33") as caught:
        run(chn.connect(server.url), "SELECT 1")
    error = caught.value.handle
    texts = chn.EXCEPTION_NAME, chn.EXCEPTION_MESSAGE, chn.EXCEPTION_STACK_TRACE
    assert chain == [
        (error.exception_code(i), *(error.exception_text(i, which) for which in texts))
        for i in range(error.exception_count())
    ]
    assert "\x1b" not in error.message()


@pytest.mark.parametrize(("revision", "readonly"), [(54466, b""), (54467, b"\x01")])
def test_the_status_of_a_replicated_table(revision, readonly):
    def script(peer):
        peer.log_in(revision=revision)
        peer.read_until(b"\x05\x01" + string("db") + string("t"))
        peer.send(b"\x09\x01" + string("db") + string("t") + b"\x01" + varuint(300) + readonly)

    with scripted_server(script) as server:
        status = chn.connect(server.url).tables_status(["db"], ["t"], 1, None)
    assert block_rows(status) == [("db", "t", 1, 300, len(readonly))]


def test_late_progress_may_come_before_a_pong():
    def script(peer):
        peer.log_in()
        peer.send(b"\x03" + bytes(7) + peer.read(1))

    with scripted_server(script) as server:
        assert chn.connect(server.url).ping(None) == chn.OK


def test_a_custom_setting_has_its_flag_and_quotes():
    with answering(END_OF_STREAM) as server:
        run(chn.connect(server.url), "SELECT 1", **{"custom.SQL_tenant": "o'neil\\"})
    [flags] = server.outcome.partition(string("SQL_tenant"))[2].partition(string("'o\\'neil\\\\'"))[0]
    assert flags & 2


def test_answers_are_read_while_external_tables_are_sent():
    """A real server answers each block too, but needs minutes for enough of them to fill the socket."""
    size = 16 << 20

    def script(peer):
        peer.log_in()
        peer.read_until(string("large"))
        peer.send(b"\x0e" + block("value", "UInt8", bytes(size), size))
        peer.read(size)
        peer.read_until(MARKER)
        peer.send(END_OF_STREAM)

    query = make_query("SELECT 1")
    query.add_table("large", text_block({"s": "String"}, [("x" * size,)]))
    with scripted_server(script) as server:
        [events] = run(chn.connect(server.url), query).events[chn.EVENT_PROFILE_EVENTS]
    assert events.rows() == size


def test_an_asynchronous_insert_ends_with_progress_and_profile_events():
    def script(peer):
        peer.log_in()
        peer.read_until(MARKER)
        peer.send(b"\x01" + block("n", "UInt8"))
        rows = peer.read_until(MARKER)
        progress = b"\x03" + bytes(6) + varuint(5000)
        peer.send(progress + b"\x0e" + block("value", "Int64", struct.pack("<q", 1), 1) + END_OF_STREAM)
        return rows

    with scripted_server(script) as server:
        rows = text_block({"n": "UInt8"}, [(7,)])
        answer = run_insert(chn.connect(server.url), "INSERT INTO t VALUES", [rows], {"async_insert": 1})
    assert server.outcome == b"\x02" + block("n", "UInt8", b"\x07", 1) + MARKER
    assert (answer.elapsed_ns, answer.rows_of(chn.EVENT_PROFILE_EVENTS)) == (5000, [(1,)])


def test_the_uuids_of_parts_go_both_ways():
    uuids = [bytes(range(16)), bytes(16)]

    def script(peer):
        peer.log_in()
        ignored = peer.read(18)
        peer.read_until(MARKER)
        peer.send(b"\x0c\x02" + b"".join(uuids) + END_OF_STREAM)
        return ignored

    query = chn.query_new("SELECT 1")
    query.set("ignored_part_uuid", "07060504-0302-0100-0f0e-0d0c0b0a0908")
    with scripted_server(script) as server:
        result = chn.connect(server.url).start_query(query, None)
        assert block_rows(result.next(chn.EVENT_PART_UUIDS)[1]) == [(uuid,) for uuid in uuids]
    assert server.outcome == b"\x08\x01" + uuids[0]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (varuint(300), "unknown type 300"),
        (b"\x04", "Pong in place of a query's result"),
        (b"\x07" + block("n", "UInt8", b"\x01", 1), "before a header"),
        (b"\x01" + block("n", "UInt8") + b"\x01" + block("n", "Int8", b"\x01", 1), "after announcing it as"),
        (exception(*[(1, "", "", "")] * 300), "a chain of exceptions"),
    ],
    ids=["unknown", "out of turn", "no header", "changed type", "endless chain"],
)
def test_an_answer_that_makes_no_sense_is_refused(answer, cause):
    with answering(answer) as server, fails(chn.ERR_PROTOCOL, cause):
        run(chn.connect(server.url), "SELECT 1")
