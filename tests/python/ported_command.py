"""The command of another system, beside this one's. `tools/dev release` runs this."""

import os
import shlex
import signal
import subprocess
import uuid
from pathlib import Path

import pytest

from servers import Endpoint
from servers.proxies import stunnel, stunnel_service
from support import chn, schema
from support.cases import NOT_STORABLE, STORAGE_SETTINGS, each_case
from support.client import ENDLESS_FAST, ENDLESS_SILENT, eventually, is_running, quote
from support.faults import refusing_port, silent_port

COMMAND = shlex.split(os.environ["CHN_TEST_PORTED_COMMAND"])


def ported(*arguments, check=True, env=None, **options):
    options = options if "input" in options else {"stdin": subprocess.DEVNULL, **options}
    done = subprocess.run(
        [*COMMAND, *arguments], capture_output=True, env=os.environ | (env or {}), **options
    )
    assert not check or done.returncode == 0, done.stderr
    return done


def failure(*arguments, **options):
    done = ported(*arguments, check=False, **options)
    assert done.returncode == 1
    return done.stderr.decode().lower()


@pytest.fixture(scope="module")
def tls_port(server, authority):
    with stunnel({"native": stunnel_service(authority.issue("127.0.0.1"), server.tcp_port)}) as ports:
        yield ports["native"]


@each_case
def test_a_case_has_the_same_bytes_and_inserts_back(case, cases_db, tls_port, authority, chnative):
    db, settings = cases_db, case.settings | STORAGE_SETTINGS
    behind_tls = Endpoint(db.engine, tls_port, 0, db.database)
    plain = db.url(**settings)
    compressed = db.url(compression="lz4", **settings)
    secure = behind_tls.url(secure=1, tls_ca_file=authority.file, compression="zstd", **settings)
    script = case.query.encode()
    expected = chnative("query", plain, input=script).stdout
    assert [ported("query", url, input=script).stdout for url in (plain, compressed, secure)] == [
        expected
    ] * 3

    if case.name in NOT_STORABLE or case.name == "duplicate-column-names":
        return
    native = ported("query", plain, "--format=native", input=script).stdout
    assert native == chnative("query", plain, "--format=native", input=script).stdout
    with case.start(chn.connect(plain)) as result:
        definition = ", ".join(f"{quote(name)} {type_}" for name, type_ in schema(result.header()))
    db.http(f"CREATE OR REPLACE TABLE copy ({definition}) ENGINE = Memory", **settings)
    ported("insert", secure, "INSERT INTO copy", input=native)
    stored = db.http("SELECT * FROM copy", **(settings | {"extremes": 0})).split(b"\n")[:-1]
    assert len(stored) == ported("cat", "-", input=native).stdout.count(b"\n")
    assert sorted(stored) == sorted(case.answer(db).split(b"\n")[: len(stored)])


def test_arguments_paths_and_variables_are_utf8(db, url_of, tmp_path):
    text, path = "é한😀", tmp_path / "é한😀.native"
    db.sql("CREATE TABLE t (s String) ENGINE = Memory")
    select = f"SELECT {{p:String}} AS s INTO OUTFILE '{path.name}' FORMAT Native"
    ported("query", url_of(db), select, "--param", f"p={text}", cwd=tmp_path)
    assert "exists" in failure("query", url_of(db), select, "--param=p=", cwd=tmp_path)
    ported("insert", url_of(db), "INSERT INTO t", path)
    assert db.sql("SELECT s FROM t") == text
    assert text in failure("query", url_of(db), "SELECT 1", env={"CLICKHOUSE_USER": text})
    assert "missing-é" in failure("cat", tmp_path / "missing-é")


def test_a_table_is_aligned_alike(db, chnative):
    sql = r"SELECT arrayJoin(['a', '한글', '漢字', 'ｱ', '😀', 'e\xCC\x81', '\x1B', '\xFF', '\xC2\x9B']) AS s"
    arguments = ["query", db.url(), sql, "--format=pretty"]
    assert ported(*arguments).stdout.decode() == chnative(*arguments).stdout.decode()


def test_every_zone_is_known_alike(db, chnative):
    zones = db.sql("SELECT time_zone FROM system.time_zones WHERE time_zone LIKE 'A%/%'").split()
    zones = [zone for zone in zones if Path("/usr/share/zoneinfo", zone).exists()]
    sql = "SELECT " + ", ".join(f"toDateTime(1720000000, '{zone}')" for zone in zones)
    assert len(zones) > 100
    assert ported("query", db.url(), input=sql.encode()).stdout == chnative("query", db.url(), sql).stdout


def test_the_systems_authorities_are_used(tls_port, authority, tmp_path):
    url = f"clickhouses://127.0.0.1:{tls_port}"
    assert "the system's" in failure("query", url, "SELECT 1")
    bundle = tmp_path / "é.pem"
    bundle.write_bytes(authority.file.read_bytes())
    assert ported("query", url, "SELECT 1", env={"SSL_CERT_FILE": str(bundle)}).stdout == b"1\n"


def test_a_name_is_looked_up(server):
    assert ported("query", f"clickhouse://localhost:{server.tcp_port}", "SELECT 1").stdout == b"1\n"


def test_a_server_that_refuses_or_is_silent():
    with refusing_port() as port:
        assert "refused" in failure("query", f"clickhouse://127.0.0.1:{port}", "SELECT 1")
    with silent_port() as port:
        url = f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=200"
        assert "200 ms" in failure("query", url, "SELECT 1")


def test_large_transfers(db, url_of):
    db.sql("CREATE TABLE t (n UInt64) ENGINE = Memory")
    native = ported(
        "query", url_of(db), "SELECT number AS n FROM numbers(10000000)", "--format=native"
    ).stdout
    ported("insert", url_of(db), "INSERT INTO t", input=native)
    assert db.sql("SELECT sum(n) FROM t") == "49999995000000"


def start(server, sql):
    query_id = str(uuid.uuid4())
    command = [*COMMAND, "query", server.url(), sql, "--query-id", query_id]
    child = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, stderr=subprocess.PIPE
    )
    eventually(lambda: is_running(server, query_id))
    return child, query_id


def test_ctrl_c_cancels(server):
    child, query_id = start(server, ENDLESS_SILENT)
    with child:
        child.send_signal(signal.SIGINT)
        assert (b"cancelled" in child.communicate()[1], child.returncode) == (True, 1)
    eventually(lambda: not is_running(server, query_id))


def test_a_reader_that_leaves_stops_the_query(server):
    child, query_id = start(server, ENDLESS_FAST)
    with child:
        child.stdout.close()
        assert (child.stderr.read(), child.wait()) == (b"", 141)
    eventually(lambda: not is_running(server, query_id))
