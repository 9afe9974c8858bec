"""examples/programs/gateway.c, and through it the server's side, as real clients judge it."""

import os
import re
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import pytest
from clickhouse_driver import Client
from clickhouse_driver.errors import ServerException

from conftest import own_database
from devtool import provision
from servers import LATEST, MODERN, OLDEST, PASSWORDS, Endpoint, ServerError
from servers.engines import OLD_WHEELS
from support import ROOT, blocks, chn, query_rows, query_value
from support.cases import CASES
from support.client import ENDLESS_FAST, ENDLESS_SILENT, eventually, fails, is_running, uint64_block
from support.exchanges import make_query, run, run_insert, text_block
from support.faults import Proxy, refusing_port
from support.streams import write_blocks

TABLE = "CREATE TABLE t (n UInt64, s String, tags Array(LowCardinality(String))) ENGINE = Memory"
# Runs SQL in a chDB wheel, and prints its result.
EMBEDDED = """
import importlib, os, sys
os.chdir(os.path.join(sys.argv[1], "chdb"))
sys.path.insert(0, os.getcwd())
result = importlib.import_module("_chdb").query(sys.argv[2], "TabSeparated")
sys.stdout.buffer.write(result.bytes() if result else b"")
"""


@pytest.fixture(scope="module")
def program(compile_c):
    return compile_c(ROOT / "examples" / "programs" / "gateway.c", "-std=c99", "-pedantic", "-pthread", "-O2")


@pytest.fixture
def gateway(program, tmp_path):
    """`with gateway(db) as front` is an Endpoint whose `audit()` gives the lines so far."""

    @contextmanager
    def start(db, url=None):
        log, errors = tmp_path / "audit.log", tmp_path / "errors.log"
        with log.open("wb") as output, errors.open("wb") as error_output:
            process = program.start("0", url or db.url(), stdout=output, stderr=error_output)
        try:
            eventually(lambda: "\n" in errors.read_text())
            front = Endpoint(db.engine, int(errors.read_text().split(":")[2]), 0, db.database)
            front.audit = lambda: log.read_text().splitlines()
            front.pid = process.pid
            yield front
            assert process.poll() is None, errors.read_text()
        finally:
            process.kill()
            process.wait()

    return start


def test_a_client_logs_in_as_itself(db, gateway, url_of):
    with gateway(db, url_of(db, "alice", PASSWORDS["alice"])) as front:
        conn = chn.connect(front.url("alice", PASSWORDS["alice"]))
        assert query_rows(conn, "SELECT currentUser(), currentDatabase()") == [("alice", db.database)]
        assert query_value(chn.connect(front.url()), "SELECT currentUser()") == "default"
        for password in ("", "wrong"):
            with fails(chn.ERR_SERVER, "alice"):
                chn.connect(front.url("alice", password))
        assert PASSWORDS["alice"] not in "".join(front.audit())


def test_each_query_has_one_line_that_no_text_can_forge(db, gateway):
    db.sql(TABLE)
    with gateway(db) as front:
        conn = chn.connect(front.url())
        run(conn, "SELECT '\x1b[2J\"한\udc9b'\nFROM numbers(3)", query_id="a\nb")
        run_insert(conn, "INSERT INTO t (n)", [uint64_block(n=[1, 2])], query_id="i")
        with fails(chn.ERR_SERVER, "62", alive=True):
            run(conn, "CREATE USER IDENTIFIED BY 'hunter2' !", query_id="u")
        lines = front.audit()
    start = r'\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ client="127.0.0.1:\d+" user="default" '
    assert [re.sub(start, "", line) for line in lines] == [
        r'''query_id="a\x0Ab" outcome=ok rows=3 sql="SELECT '\x1B[2J\"한\x9B'\x0AFROM numbers(3)"''',
        'query_id="i" outcome=ok rows=2 sql="INSERT INTO t (n) VALUES"',
        '''query_id="u" outcome=error code=62 rows=0 sql="CREATE USER IDENTIFIED BY '[HIDDEN]' !"''',
    ]


def test_all_that_goes_with_a_query_passes(db, gateway, url_of):
    sql = """SELECT {p:String}, n % 2 AS k, count(), getSetting('max_threads'), toDateTime(0) FROM given
             GROUP BY k WITH TOTALS ORDER BY k"""
    query = make_query(sql, {"max_threads": 3, "extremes": 1})
    query.param("p").put_text("a\\b\t'\0\n")
    query.add_table("given", uint64_block(n=[1, 2, 3]))
    direct = run(chn.connect(db.url()), query)
    with gateway(db, url_of(db, compression="zstd")) as front:
        relayed = run(chn.connect(front.url(compression="lz4")), query)
    for kind in (chn.EVENT_DATA, chn.EVENT_TOTALS, chn.EVENT_EXTREMES):
        assert relayed.rows_of(kind) == direct.rows_of(kind) != []
    assert (relayed.types, relayed.time_zone, relayed.read_rows) == (direct.types, direct.time_zone, 3)


def test_logs_and_a_session_pass(any_db, gateway):
    with gateway(any_db) as front:
        conn = chn.connect(front.url(compression="lz4"))
        conn.execute("CREATE TEMPORARY TABLE mine (n UInt64)")
        run_insert(conn, "INSERT INTO mine", [uint64_block(n=[4]), uint64_block(n=[5])])
        answer = run(conn, "SELECT sum(n) FROM mine", {"send_logs_level": "trace"})
        assert answer.value == 9
        # That one sends only what its own log's level lets through.
        assert answer.rows_of(chn.EVENT_LOG) or any_db.engine == OLDEST


@pytest.mark.slow
@pytest.mark.parametrize("revision", [54460, 54495])
def test_every_type_passes(server, gateway, revision):
    formatter = chn.formatter_new(chn.TEXT_TSV, None, None)
    with gateway(server) as front:
        for case in CASES:
            with own_database(server) as db:
                case.prepare(db)
                front.database = db.database
                texts = [
                    [formatter.rows(block, 0, block.rows()) for block in blocks(case.start(conn))]
                    for conn in (chn.connect(each.url(max_revision=revision)) for each in (front, db))
                ]
                assert "".join(texts[0]) == "".join(texts[1]), case.name


def test_an_insert_returns_rows(latest_db, gateway):
    latest_db.sql(TABLE)
    with gateway(latest_db) as front:
        conn = chn.connect(front.url(min_insert_block_size_rows=1))
        insert = conn.start_insert(make_query("INSERT INTO t (n)", returning="n"), None)
        for _ in range(8):
            insert.write(uint64_block(n=bytes(8 << 19)))
        assert sum(block.rows() for block in blocks(insert.returned())) == 8 << 19


@pytest.mark.parametrize("sql", [ENDLESS_FAST, ENDLESS_SILENT])
@pytest.mark.parametrize("leaves", [False, True])
def test_a_client_that_cancels_or_leaves_stops_its_query(db, gateway, sql, leaves):
    query_id = f"endless-{time.time_ns()}"
    with gateway(db) as front, Proxy(front) as proxy:
        conn = chn.connect(proxy.url(cancel_timeout_ms=60_000))
        with conn.start_query(make_query(sql, query_id=query_id), None) as result:
            result.header()
            if leaves:
                proxy.close_all()
        assert leaves or query_value(conn, "SELECT 1") == 1
        eventually(lambda: not is_running(db, query_id) and front.audit())
        assert ("outcome=client_lost" if leaves else "outcome=cancelled") in front.audit()[0]


def test_an_insert_that_is_cut_is_not_finished(any_db, gateway):
    any_db.sql("CREATE TABLE t (n UInt64) ENGINE = MergeTree ORDER BY n")
    with gateway(any_db) as front:
        with chn.connect(front.url()) as conn, conn.insert("t", None, 0) as insert:
            insert.write(uint64_block(n=[1]))
        eventually(front.audit)
        assert "outcome=client_lost" in front.audit()[0]
    assert any_db.sql("SELECT count() FROM t") == "0"


def test_the_loss_of_the_server_is_told(db, gateway):
    with (
        refusing_port() as port,
        gateway(db, f"clickhouse://127.0.0.1:{port}") as front,
        fails(chn.ERR_SERVER, "refused"),
    ):
        chn.connect(front.url())
    with Proxy(db) as proxy, gateway(db, proxy.url()) as front:
        conn = chn.connect(front.url())
        proxy.down.fail("close", after=100_000)
        with fails(chn.ERR_SERVER, "before the end of its answer", alive=False):
            conn.execute(ENDLESS_FAST)


@pytest.mark.unsanitized
def test_memory_does_not_grow_with_a_result(db, gateway):
    with gateway(db) as front:
        chn.connect(front.url()).execute("SELECT number FROM numbers(100000000)")
        [peak] = re.findall(r"VmHWM:\s*(\d+)", Path(f"/proc/{front.pid}/status").read_text())
    assert int(peak) < 48 << 10


def remote_statements(front):
    table = f"remote('127.0.0.1:{front.tcp_port}', '{front.database}', 't', 'alice', '{PASSWORDS['alice']}')"
    return [
        f"""INSERT INTO FUNCTION {table}
            SELECT number, toString(number), if(number % 2, ['a'], []) FROM numbers(1000)""",
        f"SELECT sum(n), max(s), sum(length(tags)) FROM {table} WHERE n IN (SELECT * FROM numbers(1000))",
    ]


@pytest.mark.parametrize("engine", [*MODERN, LATEST])
def test_remote_is_served(db, gateway, engines, engine):
    db.sql(TABLE)
    with gateway(db) as front:
        assert [engines(engine).sql(sql) for sql in remote_statements(front)] == ["", "499500\t999\t500"]
        twice = f"remote('127.0.0.1:{front.tcp_port},127.0.0.1:{front.tcp_port}', '{db.database}', 't')"
        sql = f"SELECT count(), uniq(n) FROM {twice} WHERE n GLOBAL IN (SELECT number FROM numbers(10))"
        assert engines(engine).sql(sql) == "20\t10"
        with pytest.raises(ServerError, match="from the far side"):
            engines(engine).sql(f"SELECT throwIf(n = 5, 'from the far side') FROM {twice}")
        assert any("INSERT" in line and "rows=1000" in line for line in front.audit())


def run_embedded(version, sql):
    folder = provision.unpack_wheel(OLD_WHEELS[version])
    return subprocess.check_output([sys.executable, "-I", "-S", "-c", EMBEDDED, folder, sql], text=True)


# Their downloads are large, so `tools/dev release clients` asks for them.
OLD_VERSIONS = list(OLD_WHEELS) if os.environ.get("CHN_OLD_CLIENTS") else []
if OLD_VERSIONS:

    @pytest.mark.parametrize("version", OLD_VERSIONS)
    def test_an_old_remote_is_served(db, gateway, version):
        db.sql(TABLE)
        with gateway(db) as front:
            assert [run_embedded(version, sql) for sql in remote_statements(front)] == [
                "",
                "499500\t999\t500\n",
            ]

    @pytest.mark.parametrize("version", OLD_VERSIONS)
    def test_an_old_engine_reads_the_objects_that_we_write(version, tmp_path):
        block = text_block({"o": "Object('json')"}, [['{"a": 1, "b": {"c": "x"}}'], ['{"a": 2}']])
        (tmp_path / "o.native").write_bytes(write_blocks([block]))
        sql = f"SELECT o FROM file('{tmp_path}/o.native', Native) SETTINGS allow_experimental_object_type = 1"
        assert run_embedded(version, sql) == '{"a":1,"b.c":"x"}\n{"a":2,"b.c":""}\n'


@pytest.mark.parametrize("engine", [OLDEST, *MODERN])
def test_the_oldest_clickhouse_client_is_served(engines, gateway, engine, tmp_path):
    home = provision.unpack_debian("clickhouse-client=18.16.1*", "clickhouse-common=18.16.1*")
    with own_database(engines(engine)) as db, gateway(db) as front:

        def client(sql, rows="", check=True):
            place = ["--host=127.0.0.1", f"--port={front.tcp_port}", f"--database={db.database}"]
            command = [home / "usr/bin/clickhouse-client", *place, "--max_threads=3", f"--query={sql}"]
            env = provision.library_environment(home) | {"HOME": str(tmp_path)}
            return subprocess.run(command, input=rows, env=env, capture_output=True, text=True, check=check)

        client("CREATE TABLE t (n UInt64, s String) ENGINE = Memory")
        client("INSERT INTO t FORMAT CSV", "1,a\n2,b\n")
        client("INSERT INTO t VALUES (3, 'c')")
        assert (
            client("SELECT s, sum(n) FROM t GROUP BY s WITH TOTALS ORDER BY s").stdout
            == "a\t1\nb\t2\nc\t3\n\n\t6\n"
        )
        assert client("SELECT value FROM system.settings WHERE name = 'max_threads'").stdout == "3\n"
        assert "Code: 60" in client("SELECT * FROM absent", check=False).stderr


@pytest.mark.parametrize("compression", [False, "lz4"])
def test_clickhouse_driver_is_served(db, gateway, compression):
    db.sql(TABLE)
    rows = [(n, str(n), ["a"] * (n % 2)) for n in range(1000)]
    with gateway(db) as front:
        client = Client("127.0.0.1", front.tcp_port, db.database, compression=compression)
        assert client.execute("INSERT INTO t VALUES", rows, settings={"insert_block_size": 100}) == 1000
        with pytest.raises(ServerException, match="Code: 60"):
            client.execute("SELECT * FROM absent")
        given = {"name": "given", "structure": [("n", "UInt64")], "data": [{"n": 3}]}
        assert client.execute("SELECT * FROM t WHERE n IN given", external_tables=[given]) == [rows[3]]
        assert client.execute("SELECT * FROM t ORDER BY n") == rows
        client.disconnect()


@pytest.mark.slow
def test_the_go_clients_are_served(db, gateway, tmp_path):
    provision.require("bindings")
    subprocess.run(
        ["go", "build", "-o", tmp_path / "visitor", "./visitor"], cwd=ROOT / "tests/bench/peers", check=True
    )
    db.sql(TABLE)
    with gateway(db) as front:
        output = subprocess.check_output(
            [tmp_path / "visitor", f"127.0.0.1:{front.tcp_port}", db.database], text=True
        )
    assert output.splitlines() == ['clickhouse-go: 7 [a] 42 {"k":1} error 60', "ch-go: 15 error 60"]
