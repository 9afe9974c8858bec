"""A recorded conversation with each real server: the client must send the same bytes and read the same.

After a change to what the client sends, such as its version, run this with CHN_RECORD_GOLDEN=1.
"""

import os
import select
import socket
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from servers import ENGINES, Server
from support import block_rows, chn, schema
from support.client import fails, new_query, run, uint64_block
from support.over_http import events_of

GOLDEN = Path(__file__).parents[1] / "data" / "golden"
OPTIONS = "client_hostname=host&os_user=user&calculate_text_stack_trace=0&max_threads=1"
TOTALS = "SELECT number % 2 AS k, count() AS n FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k LIMIT 1"


def converse(port, engine):
    with chn.connect(f"clickhouse://127.0.0.1:{port}?{OPTIONS}") as conn:
        version = [
            conn.server_number(which) for which in (chn.SERVER_VERSION_MAJOR, chn.SERVER_VERSION_MINOR)
        ]
        assert version == list(map(int, engine.split(".")))
        conn.ping(None)
        with conn.start_query(new_query(TOTALS, query_id="totals", setting_extremes=1), None) as result:
            assert schema(result.header()) == [("k", "UInt8"), ("n", "UInt64")]
            kinds = chn.EVENT_DATA | chn.EVENT_TOTALS | chn.EVENT_EXTREMES
            rows = {kind: block_rows(block) for kind, block in events_of(result, kinds)}
            assert (rows[chn.EVENT_DATA], rows[chn.EVENT_TOTALS]) == ([(0, 3)], [(0, 5)])
            assert rows[chn.EVENT_EXTREMES][1] == (0, 3)
            assert [result.number(chn.RESULT_READ_ROWS), result.number(chn.RESULT_ROWS_BEFORE_LIMIT)] == [
                5,
                2,
            ]
        run(conn, new_query("CREATE TEMPORARY TABLE t (n UInt64) ENGINE = Memory", query_id="create"))
        with conn.start_insert(new_query("INSERT INTO t VALUES", query_id="insert"), None) as insert:
            insert.write(uint64_block(n=[1, 2]))
            insert.finish()
        assert run(conn, new_query("SELECT sum(n) FROM t", query_id="sum")) == [(3,)]
        with fails(chn.ERR_SERVER, "error 60"):
            run(conn, new_query("SELECT * FROM system.missing", query_id="missing"))


def record(client, port):
    lines = []
    with socket.create_connection(("127.0.0.1", port)) as server:
        while data := (source := select.select([client, server], [], [])[0][0]).recv(1 << 20):
            sender = "client" if source is client else "server"
            lines.append(f"{sender} {data.hex()}\n")
            (server if source is client else client).sendall(data)
    return "".join(lines)


def replay(client, recording):
    with client.makefile("rb") as stream:
        for sender, text in map(str.split, recording.splitlines()):
            if sender == "server":
                client.sendall(bytes.fromhex(text))
            else:
                assert stream.read(len(text) // 2).hex() == text
        assert stream.read() == b""


def with_peer(peer, argument, engine):
    def serve():
        with listener.accept()[0] as client:
            client.settimeout(30)
            return peer(client, argument)

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor() as threads:
        serving = threads.submit(serve)
        try:
            converse(listener.getsockname()[1], engine)
        finally:
            answer = serving.result()
    return answer


@pytest.mark.parametrize("engine", ENGINES)
def test_the_recorded_conversation(engine):
    path = GOLDEN / f"{engine}.txt"
    if os.environ.get("CHN_RECORD_GOLDEN"):
        with Server(engine, config="<display_name>server</display_name>") as server:
            path.write_text(with_peer(record, server.tcp_port, engine))
    with_peer(replay, path.read_text(), engine)
