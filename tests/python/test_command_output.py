"""The command's statements and what it writes: formats, INTO OUTFILE, scripts, and results that fail."""

import csv
import io
import subprocess
import uuid

import pytest

from support.command import message
from test_text import SCALARS, SETTINGS, VALUES, assert_same_lines, random_rows

FORMATS = ["CSVWithNamesAndTypes", "TSVWithNamesAndTypes", "JSONEachRow", "JSONCompactEachRowWithNames"]
# Its first rows are sent before it fails.
FAILING = "SELECT number FROM numbers(1000000) WHERE NOT throwIf(number = 500000, 'gave up')"


def selects():
    plain = [value for value in VALUES if value != "tuple()"]
    yield "SELECT " + ", ".join(f'{value} AS `c"{i}/`' for i, value in enumerate(VALUES))
    yield "SELECT " + ", ".join(f"[{value}] AS c{i}" for i, value in enumerate(VALUES))
    yield "SELECT " + ", ".join(f"(1, {value}) AS c{i}" for i, value in enumerate(plain))
    yield "SELECT " + ", ".join(f"CAST({value}, 'Dynamic') AS c{i}" for i, value in enumerate(plain))
    yield "SELECT CAST((1, 'a'), 'Nullable(Tuple(UInt8, String))') AS n, if(0, n, NULL) AS m, NULL AS z"
    yield "SELECT CAST((1, 'a'), 'Variant(String, Tuple(UInt8, String))') AS v, sumState(34) AS s"
    yield random_rows([*SCALARS, *(f"Nullable({name})" for name in SCALARS)], 50)
    yield "SELECT 1 AS a, 'b' AS b WHERE 0"
    yield "SELECT 'k' AS k, count() AS n FROM numbers(3) GROUP BY k WITH TOTALS SETTINGS extremes = 1"


@pytest.mark.parametrize("name", FORMATS)
def test_text_is_the_servers(chnative, server, name):
    for sql in selects():
        ours = chnative("query", server.url(**SETTINGS), f"{sql} FORMAT {name}").stdout
        assert_same_lines(ours, server.http(f"{sql} FORMAT {name}", **SETTINGS))


@pytest.mark.parametrize(
    ("tail", "flags", "expected"),
    [
        ("", ["--format", "csv"], b'1,"x"\n'),
        ("", ["--format=jsonl"], b'{"format":1,"s":"x"}\n'),
        ("", ["--format=csv", "--format_csv_delimiter=;"], b'1;"x"\n'),
        ("ORDER BY format DESC", [], b"1\tx\n"),
        ("format csv; -- FORMAT JSON", [], b'1,"x"\n'),
        ("FORMAT CSVWithNames", ["--format=tsv"], b'"format","s"\n1,"x"\n'),
        ("FORMAT CSV SETTINGS format_csv_delimiter = '|'", [], b'1|"x"\n'),
        ("FORMAT Null", [], b""),
    ],
)
def test_the_format_is_chosen(chnative, server, url_of, tail, flags, expected):
    assert (
        chnative("query", url_of(server), f"SELECT 1 AS format, 'x' AS s {tail}", *flags).stdout == expected
    )


@pytest.mark.parametrize(
    "tail",
    ["FORMAT Markdown", "FORMAT Values", "SETTINGS output_format_tsv_crlf_end_of_line = 1 FORMAT TSV"],
)
def test_other_text_needs_http(chnative, server, tail):
    sql = f"SELECT 1 {tail}"
    assert "needs HTTP" in message(chnative("query", server.url(), sql, check=False))
    assert chnative("query", server.http_url(), sql).stdout == server.http(sql)


def test_a_misspelt_format_is_refused(chnative, server, url_of):
    assert "CVS" in message(chnative("query", url_of(server), "SELECT 1 FORMAT CVS", check=False))


def test_the_text_of_a_computed_state(chnative, db):
    """The server prints it at version 0. It sends it at version 1, which is what its new tables read."""
    sql = "SELECT quantileDeterministicIfState(number, number, number % 2 = 1) AS s FROM numbers(10)"
    assert chnative("query", db.http_url(), sql).stdout == db.http(sql)
    db.sql(f"CREATE TABLE t ENGINE = Memory AS {sql}")
    text = chnative("query", db.url(), sql).stdout
    assert text == db.http("SELECT s FROM t")
    chnative("insert", db.url(), "INSERT INTO t FORMAT TSV", input=text)
    assert db.sql("SELECT finalizeAggregation(s) FROM t") == "5\n5"


def test_into_outfile(chnative, server, url_of, tmp_path):
    def run(sql):
        return chnative("query", url_of(server), sql, cwd=tmp_path, check=False)

    file = tmp_path / "it's.csv"
    into = r"INTO OUTFILE 'it\'s.csv'"
    assert (run(f"SELECT 'a' {into}").stdout, file.read_text()) == (b"", '"a"\n')
    assert "exists" in message(run(f"SELECT 'b' {into}"))
    run(f"SELECT 'b' {into} APPEND FORMAT TSV")
    assert "gave up" in message(run(f"{FAILING} {into} APPEND"))
    assert "absent" in message(run(f"SELECT absent {into} TRUNCATE"))
    assert file.read_text() == '"a"\nb\n'
    run(f"SELECT 1 WHERE 0 {into} TRUNCATE")
    assert file.read_text() == ""
    assert "gave up" in message(run(f"{FAILING} INTO OUTFILE 'new'"))
    assert "compress" in message(run("SELECT 1 INTO OUTFILE 'new.gz'"))
    assert "AND STDOUT" in message(run("SELECT 1 INTO OUTFILE 'new' AND STDOUT"))
    assert list(tmp_path.iterdir()) == [file]
    assert run("SELECT 'INTO OUTFILE x'").stdout == b"INTO OUTFILE x\n"


SCRIPT = """\ufeff-- it's a script; of several lines\r
SET max_threads = 3;\r
CREATE TEMPORARY TABLE t (s String);
INSERT INTO t VALUES (';'); INSERT INTO t FORMAT CSV
"a;'b"

SELECT s, getSetting('max_threads'), {n:UInt8} FROM t ORDER BY s FORMAT CSV;
"""


def test_a_script_runs_on_one_connection(chnative, db, url_of, tmp_path):
    file = tmp_path / "script.sql"
    file.write_text(SCRIPT)
    expected = b'";",3,7\n"a;\'b",3,7\n'
    arguments = ["query", url_of(db), "--param_n=7", "--query-id", uuid.uuid4().hex]
    assert chnative(*arguments, SCRIPT[1:]).stdout == expected
    assert chnative(*arguments, "--queries-file", file).stdout == expected
    assert chnative(*arguments, input=SCRIPT.encode()).stdout == expected
    assert chnative(url_of(db), "-q", "SELECT 1 -- one", "-q", "SELECT 2").stdout == b"1\n2\n"


def test_a_script_stops_at_its_first_error(chnative, db, url_of):
    script = "SELECT 1;\n\n/* two */\nSELECT\nabsent;\nCREATE TABLE t (n UInt8) ENGINE = Memory"
    done = chnative("query", url_of(db), input=script.encode(), check=False)
    assert message(done).startswith("chnative: line 4: ")
    assert (done.stdout, db.sql("SHOW TABLES")) == (b"1\n", "")


def test_the_spellings_of_clickhouse_client(chnative, server, url_of):
    sql = (
        "SELECT queryID(), getSetting('max_threads'), getSetting('max_block_size'), "
        "{a:Array(String)}, {s:String}"
    )
    flags = [
        "--query_id=mine",
        "--max_threads=5",
        "--max_block_size",
        "6",
        "--param_a=['x']",
        r"--param_s=a\tb",
    ]
    assert chnative(url_of(server), "-q", sql, *flags).stdout == b"mine\t5\t6\t['x']\ta\\tb\n"
    assert "max_thread" in message(chnative(url_of(server), "-q", "SELECT 1", "--max_thread=5", check=False))


@pytest.mark.parametrize("name", ["Native", "TSV", "CSV", "JSONEachRow"])
def test_a_failed_output_does_not_read_as_whole(chnative, db, url_of, name):
    db.sql("CREATE TABLE t (number UInt64) ENGINE = MergeTree ORDER BY ()")
    arguments = ["query", url_of(db), FAILING, "--format", name]
    with chnative.start(*arguments, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as source:
        done = chnative(
            "insert", url_of(db), f"INSERT INTO t FORMAT {name}", stdin=source.stdout, check=False
        )
    assert source.returncode == 1
    assert "cut short" in message(done)
    assert db.sql("SELECT count() FROM t") == "0"


def test_other_readers_refuse_a_failed_output(chnative, server):
    text = chnative("query", server.url(), FAILING, "--format=csv", check=False, text=True).stdout
    with pytest.raises(csv.Error, match="unexpected end"):
        list(csv.reader(io.StringIO(text), strict=True))


@pytest.mark.parametrize("sql", ["SELECT absent", "SELECT 1; SELECT absent"])
def test_native_output_is_cut_even_between_blocks(chnative, server, sql):
    native = chnative("query", server.url(), sql, "--format=native", check=False).stdout
    assert "cut short" in message(chnative("cat", "-", input=native, check=False))
