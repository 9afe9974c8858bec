"""The command's inserts of text, as programs and people save it."""

import gzip
import json
import subprocess

import pyarrow as pa
import pytest

from support.command import message
from support.value_cases import CASES
from test_text import SCALARS, SETTINGS, random_rows

TABLE = "CREATE TABLE t (id UInt8, name String, day Date DEFAULT '2000-01-01') ENGINE = MergeTree ORDER BY id"
STORED = "1\ta, b\t2024-05-01\n2\té\t2000-01-01"
PLAIN = 'id,name,day\n1,"a, b",2024-05-01\n2,é,\n'
LINES = '{"id":1,"name":"a, b","day":"2024-05-01"}\n{"name":"é","id":2}\n'


@pytest.fixture
def insert(chnative, db, url_of):
    db.sql(TABLE)

    def run(name, data, *arguments):
        data = data.encode() if isinstance(data, str) else data
        sql = f"INSERT INTO t FORMAT {name}" if name else "INSERT INTO t"
        return chnative("insert", url_of(db, async_insert=0), sql, *arguments, input=data, check=False)

    return run


def zstd(text):
    return pa.compress(text.encode(), "zstd", asbytes=True)


SAME_ROWS = [
    ("CSVWithNames", PLAIN),
    ("CSV", PLAIN),
    ("CSV", '1,"a, b",2024-05-01\n2,é,\\N'),
    ("CSVWithNames", "\ufeff" + PLAIN.replace("\n", "\r\n")),
    ("CSVWithNames", PLAIN.replace("\n", "\r")),
    ("CSVWithNames", "day;id;name\n2024-05-01;1;a, b\n;2;é\n"),
    ("CSVWithNames", "sep=|\nid|name|day\n1|a, b|2024-05-01\n2|é|\n"),
    ("CSV", "1\ta, b\t2024-05-01\n2\té\t\n"),
    ("CSVWithNames", 'Sales in May,,\n\n,,\nid,name,day\n\n1,"a, b",2024-05-01\n,,\n2,é,\n\n\n'),
    ("CSVWithNames", 'ID, Name, Day\n1, "a, b", 2024-05-01\n2, é,\n'),
    ("CSVWithNamesAndTypes", PLAIN.replace("day\n", "day\nUInt8,String,Date\n")),
    ("CSVWithNames", gzip.compress(PLAIN[:20].encode()) + gzip.compress(PLAIN[20:].encode())),
    ("CSVWithNames", zstd(PLAIN)),
    ("TSV", "1\ta, b\t2024-05-01\r\n\r\n2\té\t\\N\r\n"),
    ("TSVWithNames", "\ufeffSales\nid\tname\tday\n1\ta, b\t2024-05-01\n\t\t\n2\té\t\\N"),
    ("JSONEachRow", LINES),
    ("JSONLines", "\ufeff" + LINES.replace("\n", "\r\n\r\n")),
    ("JSONEachRow", json.dumps([json.loads(line) for line in LINES.splitlines()], indent=2)),
]


def test_the_same_rows_however_they_were_saved(insert, db):
    for name, data in SAME_ROWS:
        done = insert(name, data)
        assert (done.stderr, db.sql("SELECT * FROM t ORDER BY id")) == (b"", STORED), data
        db.sql("TRUNCATE TABLE t")


WRONG_FILES = [
    ("CSVWithNames", PLAIN.replace("name", "nmae"), "line 1: the header names 'nmae'"),
    ("CSVWithNames", PLAIN.removeprefix("id,name,day\n"), "line 1: expected a header"),
    ("CSVWithNames", "7,x,2020-01-01\n" + PLAIN, "line 2: a line above this header"),
    ("CSVWithNames", PLAIN + '3,"x\ny",\n300,x,\n', "line 6: column 'id'"),
    ("CSVWithNames", PLAIN + "3,x,01/02/2024\n", "line 4: column 'day'"),
    ("CSVWithNames", PLAIN + "3,x\n", "line 4: expected 3 fields, but found 2"),
    ("CSVWithNames", PLAIN + '3,"x,\n4,y,\n', "line 4: the data is cut short, or a quote"),
    ("CSVWithNames", PLAIN.encode("utf-16"), "UTF-16"),
    ("CSVWithNames", b"PK\x03\x04 and so on", "spreadsheet"),
    ("CSVWithNames", gzip.compress(PLAIN.encode())[:-4], "cut short"),
    ("CSVWithNames", zstd(PLAIN)[:-1], "cut short"),
    ("TSVWithNames", PLAIN, "separated by ','"),
    ("JSONEachRow", LINES + '{"id":3,"nmae":""}', "nmae"),
    ("JSONEachRow", LINES + '{"id":3', "line 3: the data is cut short"),
    ("JSONEachRow", PLAIN, "line 1: expected a JSON object"),
]


def test_a_wrong_file_gets_its_cause_and_stores_nothing(insert, db):
    for name, data, cause in WRONG_FILES:
        done = insert(name, data)
        assert (done.returncode, cause in done.stderr.decode()) == (1, True), done.stderr
    assert db.sql("SELECT count() FROM t") == "0"


def test_settings_reach_the_servers_parser(insert, db):
    flags = [
        "--input_format_skip_unknown_fields=1",
        "--input_format_csv_skip_first_lines=1",
        "--format_csv_null_representation=none",
        "--format_csv_delimiter=:",
    ]
    done = insert("CSVWithNames", "a:b:c:d\nid:x:name:day\n1:x:a, b:2024-05-01\n2:x:é:none\n", *flags)
    assert (done.stderr, db.sql("SELECT * FROM t ORDER BY id")) == (b"", STORED)


def test_rows_are_not_taken_for_sql(insert, db):
    names = ["{x:UInt8} ? $1 @a %s", "'; SELECT 1 -- ", "\n\n/*", "SETTINGS a = 1"]
    assert insert("CSV", "".join(f'{i},"{name}",\n' for i, name in enumerate(names))).stderr == b""
    assert json.loads(db.sql("SELECT groupArray(name) FROM t FORMAT JSONCompactEachRow")) == [names]


def test_several_files_by_their_names(insert, db, tmp_path):
    files = {
        "a.csv": PLAIN.encode(),
        "b.CSV.gz": gzip.compress(b"name;id\nx;3\n"),
        "c.jsonl.zst": zstd('{"id":4}'),
        "d.native.gz": gzip.compress(db.http("SELECT 5 AS id, '' AS name, today() AS day FORMAT Native")),
    }
    paths = [tmp_path / name for name in files]
    for path in paths:
        path.write_bytes(files[path.name])
    assert "cannot open absent" in message(insert(None, "", *paths, "absent"))
    for _ in range(2):
        db.sql("ALTER TABLE t MODIFY SETTING non_replicated_deduplication_window = 9")
        assert insert(None, "", *paths, "--deduplication-token=once").stderr == b""
        assert db.sql("SELECT arraySort(groupArray(id)) FROM t") == "[1,2,3,4,5]"
    assert f"the end of {paths[0]} is stored" in message(insert("CSV", "300,x,", paths[0], "-"))


def test_query_also_takes_rows_from_standard_input(chnative, db, url_of):
    db.sql(TABLE)
    chnative(url_of(db), "-q", "INSERT INTO t FORMAT CSVWithNames", input=PLAIN.encode())
    assert db.sql("SELECT * FROM t ORDER BY id") == STORED


def test_an_old_server_takes_text_over_http(chnative, old_server, request):
    old_server.sql("CREATE TABLE IF NOT EXISTS text_rows (n UInt8) ENGINE = Memory")
    request.addfinalizer(lambda: old_server.sql("DROP TABLE text_rows"))
    sql = "INSERT INTO text_rows FORMAT CSV"
    assert "needs HTTP" in message(chnative("insert", old_server.url(), sql, input=b"1\n", check=False))
    chnative("insert", old_server.http_url(), sql, input=b"2\n")
    assert old_server.sql("SELECT * FROM text_rows") == "2"


def test_other_formats_need_http(chnative, db):
    db.sql(TABLE)
    data = db.http("SELECT 1 AS id, 'x' AS name FORMAT Parquet")
    sql = "INSERT INTO t FORMAT Parquet"
    assert "needs HTTP" in message(chnative("insert", db.url(), sql, input=data, check=False))
    chnative("insert", db.http_url(), sql, input=data)
    assert db.sql("SELECT id, name FROM t") == "1\tx"


@pytest.mark.parametrize("name", ["CSV", "CSVWithNames", "TSVWithNamesAndTypes", "JSONEachRow"])
def test_the_servers_own_text_goes_in_as_it_would_unchecked(chnative, db, name):
    # In JSON the server writes NaN as null, which is refused inside a value.
    inner = [type_ for type_ in SCALARS if not type_.startswith("Float")]
    types = [
        *SCALARS,
        *(f"Array(Nullable({type_}))" for type_ in inner),
        # The server's own header names a Tuple's elements, and its parser then drops them.
        *([] if name == "CSVWithNames" else [f"Tuple({', '.join(inner)})"]),
        "Map(Int8, Tuple(s String, d Array(Date)))",
    ]
    db.sql(f"CREATE TABLE t ENGINE = Memory AS {random_rows(types, 100)}", **SETTINGS)
    text = db.http(f"SELECT * FROM t FORMAT {name}")
    db.sql("TRUNCATE TABLE t")
    db.http(f"INSERT INTO t FORMAT {name}", text, async_insert=0)
    expected = db.http("SELECT * FROM t")
    db.sql("TRUNCATE TABLE t")
    chnative("insert", db.url(async_insert=0), f"INSERT INTO t FORMAT {name}", input=text)
    assert db.http("SELECT * FROM t") == expected


@pytest.mark.parametrize(
    ("type_", "name", "row"),
    [
        ("Tuple(a String, b UInt8)", "CSV", "x,300"),
        ("Map(String, UInt8)", "CSV", '"{\'""\':300}"'),
        ("Array(Tuple(String, Date))", "TSV", r"[('\'','2024-02-30')]"),
        ("JSON(a UInt8)", "TSV", r'{"s":"\\"","a":300}'),
        ("Array(Tuple(s String, n UInt8))", "JSONEachRow", '{"c":[{"n":300,"s":"\'"}]}'),
    ],
)
def test_values_inside_others_are_checked(chnative, db, type_, name, row):
    db.sql(f"CREATE TABLE t (c {type_}) ENGINE = Memory")
    arguments = ["insert", db.url(async_insert=0), f"INSERT INTO t FORMAT {name}"]
    assert ": column 'c" in message(chnative(*arguments, input=row.encode(), check=False))
    chnative(*arguments, input=row.replace("30", "20").encode())
    assert db.sql("SELECT count() FROM t") == "1"


@pytest.mark.unsanitized
def test_a_long_input_takes_constant_memory(chnative, db, url_of):
    db.sql("CREATE TABLE t (n UInt64, s String) ENGINE = Null")
    db.sql("CREATE MATERIALIZED VIEW sums ENGINE = Memory AS SELECT sum(n) AS n FROM t")
    piece = (b'1,"' + b"x\n" * 4998 + b'"\n') * 1000
    with chnative.start("insert", url_of(db), "INSERT INTO t FORMAT CSV", stdin=subprocess.PIPE) as process:
        process.stdin.writelines([piece] * 16)
        with open(f"/proc/{process.pid}/status") as status:
            [peak] = [int(line.split()[1]) for line in status if line.startswith("VmHWM")]
        process.stdin.close()
    assert (process.returncode, db.sql("SELECT sum(n) FROM sums")) == (0, "16000")
    assert peak < 60_000


def as_text(value):
    """A value of the table as a user would type it. None for what text cannot say."""
    kind, content = value[0], value[-1]
    return content if kind in {"int", "decimal", "text", "uuid", "date"} else None


def by_parameter(case, text):
    return ["query", f"INSERT INTO t SELECT {{x:{case.type}}}", "--param", f"x={text}"], None


def by_csv(_case, text):
    return ["insert", "INSERT INTO t FORMAT CSV"], '"{}"'.format(text.replace('"', '""'))


def by_json(case, text):
    is_bare = case.value[0] in {"int", "decimal"} or case.type.startswith("JSON")
    return [
        "insert",
        "INSERT INTO t FORMAT JSONEachRow",
    ], f'{{"cell":{text if is_bare else json.dumps(text)}}}'


@pytest.mark.parametrize("way", [by_parameter, by_csv, by_json])
def test_the_table_of_values(chnative, db, url_of, way):
    wrong = []
    for case in CASES:
        text = as_text(case.value)
        # An empty field is a default, and text cannot say that a number is not a string or a Unix time.
        is_vague = (
            case.value[0] == "int" and case.stored is None and case.type.startswith(("DateTime64", "Variant"))
        )
        if not text or is_vague:
            continue
        settings = {"session_timezone": case.zone} if case.zone else {}
        db.sql(f"CREATE OR REPLACE TABLE t (cell {case.type}) ENGINE = Memory")
        [command, *arguments], data = way(case, text)
        url = url_of(db, async_insert=0, **settings)
        done = chnative(command, url, *arguments, input=data, text=True, check=False)
        stored = db.sql("SELECT cell FROM t FORMAT TabSeparatedRaw", **settings) if not done.stderr else None
        # The server's parsers take fewer forms than the library's.
        if stored != case.stored and (way is by_parameter or "server error" not in done.stderr):
            wrong.append((case, stored, done.stderr[:200]))
    assert not wrong, "\n".join(map(str, wrong))
