"""The `chnative` command, as a user runs it."""

import fcntl
import gzip
import os
import pty
import re
import select
import signal
import subprocess
import termios
import time
import uuid
from contextlib import contextmanager

import pytest

from servers import PASSWORDS, free_ports
from support import ROOT, chn
from support.command import message

ROWS = "SELECT number AS n, toLowCardinality(toString(n % 3)) AS s, [n, NULL] AS a FROM numbers(5000)"
TABLE = "CREATE TABLE t (n UInt64, s LowCardinality(String), a Array(Nullable(UInt64))) ENGINE = Memory"
SLOW = "SELECT sum(sleepEachRow(0.05)) FROM numbers(100000) SETTINGS max_block_size = 1"
PATIENCE = 120
USER, PASSWORD = "alice", PASSWORDS["alice"]


def running(server, marker):
    sql = f"SELECT count() FROM system.processes WHERE Settings['log_comment'] = '{marker}'"
    return server.sql(sql) != "0"


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.1)


@contextmanager
def started(chnative, *arguments, **options):
    with chnative.start(*arguments, **{"stderr": subprocess.PIPE, **options}) as process:
        try:
            yield process
        finally:
            process.kill()


class Terminal:
    def __init__(self):
        self.master, self.device = pty.openpty()
        self.seen = b""

    def read_until(self, pattern):
        while not re.search(pattern, self.seen):
            assert select.select([self.master], [], [], PATIENCE)[0], self.seen
            self.seen += os.read(self.master, 65536)
        return self.seen.decode()


@pytest.fixture
def terminal():
    opened = Terminal()
    yield opened
    os.close(opened.master)
    os.close(opened.device)


def test_help_and_version(chnative):
    assert chnative("--version").stdout.decode() == f"chnative {chn.version()}\n"
    for arguments in (["--help"], ["-h"], ["query", "--help"]):
        assert chnative(*arguments).stdout.startswith(b"usage: chnative query ")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ([], "expected query, insert or cat"),
        (["URL", "SELECT 1"], "first argument"),
        (["query", "URL", " -- "], "no statement"),
        (["query", "URL", "SELECT", "1"], "as one argument"),
        (["query", "URL", "SELECT 1", "--format", "Parquet"], "Parquet needs HTTP"),
        (["query", "URL", "SELECT 1", "--format"], "--format needs a value"),
        (["query", "URL", "SELECT 1", "--password=s3cret"], "no option --password"),
        (["query", "URL", "SELECT 1", "--setting", "s3cret"], "--setting takes NAME=VALUE"),
        (["query", "URL", "SELECT 1", "--compressed"], "describe a Native file"),
        (["query", "URL", "SELECT 1", "--raw", "CSV", "--format=tsv"], "exclude each other"),
        (["query", "URL", "SELECT 1"], "127.0.0.1"),
        (["query", "mysql://me:s3cret@127.0.0.1", "SELECT 1"], "a URL starts with"),
        (["insert", "URL", "INSERT INTO t", "--format", "tsv"], "insert does not take --format"),
        (["insert", "URL", "INSERT INTO t", "absent"], "cannot open absent: No such file"),
        (["cat"], "one FILE"),
        (["cat", "\x1b[2J"], "cannot open \\x1B[2J"),
        (["cat", "."], "Is a directory"),
        (["cat", "-", "--revision", "new"], "revision"),
    ],
)
def test_a_mistake_gets_one_message_without_secrets(chnative, arguments, cause):
    url = f"clickhouse://me:s3cret@127.0.0.1:{free_ports(1)[0]}"
    done = chnative(*(url if word == "URL" else word for word in arguments), check=False, input=b"")
    assert cause in message(done)
    assert b"s3cret" not in done.stderr
    assert done.stdout == b""


def test_every_server_answers(chnative, any_server):
    sql = (
        "SELECT number % 2 AS k, count(), toDateTime(86400) FROM numbers(5) GROUP BY k WITH TOTALS ORDER BY k"
    )
    assert chnative("query", any_server.url(), sql, "--setting", "extremes=1").stdout == any_server.http(
        sql, extremes=1
    )


def test_sql_may_open_with_a_comment(chnative, server):
    assert chnative("query", "--format=TSV", server.url(), "-- a=b\nSELECT 1").stdout == b"1\n"
    assert chnative("query", "--", server.url(), "SELECT 2").stdout == b"2\n"


def test_parameters(chnative, server):
    raw = bytes(range(1, 256)) + b"\\N'=\\"
    sql = "SELECT hex({s:String}), {n:UInt8} + 1, {a:Array(String)}[2], {empty:String}"
    flags = ["--param", b"s=" + raw, "--param=n=41", "--literal", "a=['x','y\\'z']", "--param", "empty="]
    assert (
        chnative("query", server.url(), sql, *flags).stdout == raw.hex().upper().encode() + b"\t42\ty\\'z\t\n"
    )


def test_the_servers_errors(chnative, server):
    assert "max_thread" in message(
        chnative("query", server.url(), "SELECT 1", "--setting=max_thread=1", check=False)
    )
    sql = "SELECT number, throwIf(number = 3, 'gave up') FROM numbers(9) SETTINGS max_block_size = 1"
    for output_format in ("tsv", "pretty"):
        done = chnative("query", server.url(), sql, "--format", output_format, check=False)
        assert "gave up" in message(done)
        assert b"rows" not in done.stdout


def pretty(chnative, server, sql, *flags):
    return chnative("query", server.url(), sql, "--format", "pretty", *flags).stdout.decode()


def test_pretty_aligns_wide_characters_and_escapes_controls(chnative, server):
    texts = r"['한글', 'e\xCC\x81', '\x1B[1m\n', '\xFF\xC2\x9B', '\xE2\x80\xAE', NULL]"
    sql = f"SELECT length(s) * 5 AS `n\\t`, arrayJoin({texts}) AS s"
    assert pretty(chnative, server, sql).splitlines() == [
        "┌──────┬────────────┐",
        r"│  n\t │ s          │",
        "├──────┼────────────┤",
        "│   30 │ 한글       │",
        "│   15 │ e\u0301          │",
        r"│   25 │ \x1B[1m\n  │",
        r"│   15 │ \xFF\u{9B} │",
        r"│   15 │ \u{202E}   │",
        "│ ᴺᵁᴸᴸ │ ᴺᵁᴸᴸ       │",
        "└──────┴────────────┘",
        "6 rows",
    ]


def test_pretty_shapes(chnative, db):
    top, bottom = "┌───┐\n│ n │\n├───┤\n", "└───┘\n"
    assert pretty(chnative, db, TABLE) == ""
    assert pretty(chnative, db, "SELECT n FROM t") == f"{top}{bottom}0 rows\n"
    sql = "SELECT count() AS n FROM numbers(3) GROUP BY number % 2 WITH TOTALS ORDER BY n"
    rows = f"{top}│ 1 │\n│ 2 │\n{bottom}"
    expected = f"{rows}Totals:\n{top}│ 3 │\n{bottom}Extremes:\n{rows}2 rows\n"
    assert pretty(chnative, db, sql, "--setting=extremes=1", "--setting=max_block_size=1") == expected


def test_pretty_keeps_every_row_and_all_of_a_long_value(chnative, server):
    sql = "SELECT number, if(number = 7, repeat('x', 100000), '') FROM numbers(120000)"
    text = pretty(chnative, server, sql)
    assert re.findall(r"^│ +(\d+) │", text, re.MULTILINE) == [str(n) for n in range(120000)]
    assert "x" * 100000 in text
    assert len(text) < 120000 * 100


@pytest.mark.parametrize(
    "sql",
    [
        ROWS,
        "SELECT toDateTime(1, 'Asia/Tokyo'), [toDateTime(1, 'UTC')], 1::Dynamic, '{\"a\":[1]}'::JSON",
        "SELECT number % 2 AS k, sumState(number), uniqExactState(k) FROM numbers(9) GROUP BY k ORDER BY k",
        "SELECT count() FROM numbers(3) GROUP BY 1 + 1 WITH TOTALS",
        "SELECT 1 WHERE 0",
    ],
)
def test_native_output_is_the_servers(chnative, modern_server, sql):
    ours = chnative("query", modern_server.url(), sql, "--format", "native").stdout
    assert ours == modern_server.http(f"{sql} FORMAT Native")


@pytest.mark.parametrize("flags", [[], ["--compressed"], ["--revision", "54492", "--compressed"]])
def test_a_file_goes_from_query_to_cat_and_insert(chnative, db, tmp_path, flags):
    file = tmp_path / "rows.native"
    url = db.url(compression="zstd", max_block_size=999)
    file.write_bytes(chnative("query", url, ROWS, "--format", "native", *flags).stdout)
    assert chnative("cat", file, *flags).stdout == db.http(ROWS)
    plain = chnative("cat", "-", "--format", "native", *flags, input=file.read_bytes()).stdout
    db.sql(TABLE)
    assert chnative("insert", url, "INSERT INTO t FORMAT Native", file, *flags).stdout == b""
    chnative("insert", url, "INSERT INTO t VALUES", input=plain)
    assert db.http("SELECT * FROM t ORDER BY n LIMIT 1 BY n") == db.http(ROWS)
    assert db.sql("SELECT count() FROM t") == "10000"


@pytest.mark.parametrize(
    "sql",
    ["insert into t;", "INSERT INTO t (a, s, n) -- values", "INSERT INTO `t` /* ; */\r\n"],
)
def test_an_insert_may_just_name_its_table(chnative, any_db, sql):
    any_db.sql("CREATE TABLE t (n UInt64, s String, a Array(UInt64)) ENGINE = Memory")
    rows = "SELECT number AS n, toString(n) AS s, [n] AS a FROM numbers(3)"
    chnative("insert", any_db.url(), sql, input=any_db.http(f"{rows} FORMAT Native"))
    assert any_db.http("SELECT * FROM t") == any_db.http(rows)


def test_states_keep_their_version_in_a_file(chnative, db):
    db.sql("CREATE TABLE t (s AggregateFunction(sumMap, Array(UInt8), Array(UInt8))) ENGINE = Memory")
    sql = "SELECT sumMapState([1], [200]) AS s FROM numbers(5)"
    native = chnative("query", db.url(), sql, "--format", "native").stdout
    db.http("INSERT INTO t FORMAT Native", native)
    chnative("insert", db.url(), "INSERT INTO t", input=native)
    assert db.sql("SELECT sumMapMerge(s) FROM t") == "([1],[2000])"


def test_an_empty_file_is_an_empty_result(chnative, db):
    db.sql(TABLE)
    assert chnative("cat", "-", "--format", "pretty", input=b"").stdout == b""
    chnative("insert", db.url(), "INSERT INTO t", input=b"")
    assert db.sql("SELECT count() FROM t") == "0"
    assert "absent" in message(chnative("insert", db.url(), "INSERT INTO absent", input=b"", check=False))


def test_a_wrong_file_is_not_inserted(chnative, db):
    db.sql(TABLE)
    native = db.http(f"{ROWS} FORMAT Native", max_block_size=999)
    misspelt = db.http(f"SELECT n AS m, s, a FROM ({ROWS}) FORMAT Native")
    for data, cause in [
        (gzip.compress(native), "gzip"),
        (misspelt, "'m'"),
        (native[:-1], "cut short.*aborted"),
    ]:
        assert re.search(
            cause, message(chnative("insert", db.url(), "INSERT INTO t", input=data, check=False))
        )
    assert db.sql("SELECT count() FROM t WHERE n = 4999") == "0"


def test_cat_takes_a_zone_and_limits(chnative, server):
    native = server.http("SELECT toDateTime(0) FROM numbers(2) FORMAT Native")

    def cat(*flags):
        return chnative("cat", "-", *flags, input=native, check=False, env={"TZ": "America/Lima"})

    assert cat().stdout == b"1970-01-01 00:00:00\n" * 2
    assert cat("--time-zone", "Asia/Tokyo").stdout == b"1970-01-01 09:00:00\n" * 2
    for zone in ("Mars/Olympus", "/usr/share/zoneinfo/UTC", "../zoneinfo/UTC"):
        assert f"no time zone '{zone}'" in message(cat("--time-zone", zone))
    assert "max_block_rows" in message(cat("--option", "max_block_rows=1"))


def test_raw_formats_pass_over_http(chnative, db):
    db.sql(TABLE)
    sql = ROWS.replace("5000", "50000")
    csv = chnative("query", db.http_url(), sql, "--raw", "CSVWithNames").stdout
    assert csv == db.http(f"{sql} FORMAT CSVWithNames")
    chnative("insert", db.http_url(), "INSERT INTO t", "--raw", "CSVWithNames", input=csv)
    assert db.http("SELECT * FROM t ORDER BY n") == db.http(sql)
    assert "HTTP" in message(chnative("query", db.url(), sql, "--raw", "CSV", check=False))


@pytest.mark.parametrize("tail", ["FORMAT TSV", "FORMAT/**/CSV;", "-- format it"])
def test_totals_are_the_same_over_http(chnative, server, tail):
    sql = f"SELECT 1 AS k, count() FROM numbers(2) GROUP BY k WITH TOTALS {tail}"
    assert chnative("query", server.http_url(), sql).stdout == chnative("query", server.url(), sql).stdout


def test_native_blocks_pass_over_http(chnative, db):
    db.sql(TABLE)
    assert chnative("query", db.http_url(), ROWS).stdout == db.http(ROWS)
    chnative("insert", db.http_url(), "INSERT INTO t", input=db.http(f"{ROWS} FORMAT Native"))
    assert db.http("SELECT * FROM t ORDER BY n") == db.http(ROWS)
    in_tokyo = chnative("query", db.http_url(session_timezone="Asia/Tokyo"), "SELECT toDateTime(0)")
    assert in_tokyo.stdout == b"1970-01-01 09:00:00\n"


@pytest.mark.parametrize("output_format", ["tsv", "pretty", "native"])
def test_output_that_cannot_be_written(chnative, server, output_format):
    arguments = ["query", server.url(), "SELECT 1", "--format", output_format]
    with open("/dev/full", "wb") as full:
        assert "No space left" in message(chnative(*arguments, stdout=full, check=False))
    assert "Bad file descriptor" in message(chnative(*arguments, preexec_fn=lambda: os.close(1), check=False))


def test_output_that_is_non_blocking_loses_nothing(chnative, server):
    def unblock():
        fcntl.fcntl(1, fcntl.F_SETFL, os.O_NONBLOCK)

    sql = "SELECT number FROM numbers(300000)"
    assert chnative("query", server.url(), sql, preexec_fn=unblock).stdout == server.http(sql)


@pytest.mark.parametrize("ending", ["closed pipe", "Ctrl-C"])
def test_an_endless_query_ends_while_its_output_is_blocked(chnative, server, ending):
    marker = uuid.uuid4().hex
    arguments = ["query", server.url(log_comment=marker), "SELECT number FROM system.numbers"]
    with started(chnative, *arguments, stdout=subprocess.PIPE) as process:
        assert process.stdout.readline() == b"0\n"
        assert running(server, marker)
        if ending == "closed pipe":
            process.stdout.close()
            assert (process.wait(PATIENCE), process.stderr.read()) == (128 + signal.SIGPIPE, b"")
        else:
            process.send_signal(signal.SIGINT)
            assert b"cancelled" in process.communicate(timeout=PATIENCE)[1]
            assert process.returncode == 1
    wait_until(lambda: not running(server, marker))


def test_progress_shows_on_a_terminal_until_ctrl_c(chnative, server, terminal):
    marker = uuid.uuid4().hex
    arguments = ["query", server.url(log_comment=marker), SLOW]
    with started(chnative, *arguments, stderr=terminal.device, env={"TERM": "xterm"}) as process:
        terminal.read_until(rb"\r\[\.{20}\] 0%  \d+ rows")
        assert running(server, marker)
        process.send_signal(signal.SIGINT)
        assert process.wait(PATIENCE) == 1
    terminal.read_until(rb"\r\x1b\[Kchnative: .*cancelled")
    wait_until(lambda: not running(server, marker))


def test_ctrl_c_does_not_complete_an_insert(chnative, db):
    db.sql(TABLE)
    marker = uuid.uuid4().hex
    with started(
        chnative, "insert", db.url(log_comment=marker), "INSERT INTO t", stdin=subprocess.PIPE
    ) as process:
        process.stdin.write(db.http(f"{ROWS} FORMAT Native"))
        process.stdin.flush()
        wait_until(lambda: running(db, marker))
        process.send_signal(signal.SIGINT)
        assert b"cancelled" in process.communicate(timeout=PATIENCE)[1]
        assert process.returncode == 1
    wait_until(lambda: not running(db, marker))
    assert db.sql("SELECT count() FROM t") == "0"


def test_a_terminal_gets_a_table_and_no_binary(chnative, server, terminal):
    chnative("query", server.url(), "SELECT 'x' AS s", stdout=terminal.device)
    assert "│ x │" in terminal.read_until(rb"1 row")
    done = chnative("query", server.url(), "SELECT 1", "--format=native", stdout=terminal.device, check=False)
    assert "binary" in message(done)
    assert "needs a file" in message(
        chnative("insert", server.url(), "SQL", stdin=terminal.device, check=False)
    )


def test_an_insert_of_text_shows_progress(chnative, db, terminal):
    db.sql("CREATE TABLE t (s String) ENGINE = Null")
    arguments = ["insert", db.http_url(), "INSERT INTO t FORMAT CSV"]
    options = {"stdin": subprocess.PIPE, "stderr": terminal.device, "env": {"TERM": "xterm"}}
    with started(chnative, *arguments, **options) as process:
        while not select.select([terminal.master], [], [], 0.05)[0]:
            process.stdin.write((b"x" * 999 + b"\n") * 1000)
        terminal.read_until(rb"rows  [\d.]+ MB")
        process.stdin.close()
        assert process.wait(PATIENCE) == 0


def test_a_login_comes_from_the_environment_or_a_file(chnative, server, tmp_path):
    def who(*arguments, **env):
        return chnative(*arguments, "-q", "SELECT currentUser()", env=env, text=True).stdout.strip()

    login = {"CLICKHOUSE_USER": USER, "CLICKHOUSE_PASSWORD": PASSWORD}
    assert who(server.url(), **login) == who(server.http_url(), **login) == USER
    assert who(CLICKHOUSE_HOST=f"127.0.0.1:{server.tcp_port}", **login) == USER
    closed = f"127.0.0.1:{free_ports(1)[0]}"
    assert who(server.url("default"), CLICKHOUSE_USER=USER, CLICKHOUSE_HOST=closed) == "default"
    assert who(server.url(USER, PASSWORD), CLICKHOUSE_PASSWORD="other") == USER
    file = tmp_path / "password"
    file.write_text(f"\ufeff{PASSWORD}\r\n")
    flags = ["--host=127.0.0.1", f"--port={server.tcp_port}", "--user", USER, "--password-file", file]
    assert who(*flags, CLICKHOUSE_USER="default", CLICKHOUSE_PASSWORD="other") == USER
    wrong = chnative(server.url(USER), "-q", "SELECT 1", env={"CLICKHOUSE_PASSWORD": "s3cret"}, check=False)
    assert b"Authentication failed" in wrong.stderr
    assert b"s3cret" not in wrong.stderr


@pytest.mark.parametrize(("flags", "keys"), [([], PASSWORD + "\n"), (["--ask-password"], "\x03")])
def test_a_terminal_is_asked_for_the_password(chnative, server, url_of, terminal, flags, keys):
    options = {
        "stdin": terminal.device,
        "stderr": terminal.device,
        "stdout": subprocess.PIPE,
        "start_new_session": True,
        "preexec_fn": lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0),
    }
    arguments = ["query", url_of(server, USER), "SELECT currentUser()", *flags]
    with started(chnative, *arguments, **options) as process:
        terminal.read_until(rb"Password: ")
        os.write(terminal.master, keys.encode())
        output = process.communicate(timeout=PATIENCE)[0]
    assert (process.returncode, output) == ((1, b"") if flags else (0, f"{USER}\n".encode()))
    assert PASSWORD not in terminal.read_until(rb"Password: .*\n")
    assert termios.tcgetattr(terminal.device)[3] & termios.ECHO


def test_the_json_path_example(compile_c, server):
    done = compile_c(ROOT / "examples" / "json_path.c")(server.url())
    assert done.stdout == b"42\na value of type String\nabsent\n"
