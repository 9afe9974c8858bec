"""The ADBC driver's statements, options and errors, through Python's driver manager."""

import datetime
import decimal
import threading

import pyarrow as pa
import pytest
from adbc_driver_manager import AdbcStatusCode, dbapi

import chnative
import chnative.adbc
from binding.adbc_support import failure_of, rows
from binding.conftest import FAILS_LATE, SILENT, TRICKLE
from servers import PASSWORDS
from support import PREFIX
from support.cases import CASES
from support.faults import Proxy, refusing_port


def test_the_manifest_leads_to_the_driver(db, monkeypatch):
    monkeypatch.setenv("ADBC_DRIVER_PATH", str(PREFIX / "etc/adbc/drivers"))
    with dbapi.connect(driver="chnative", uri=db.url(), autocommit=True) as adbc, adbc.cursor() as cursor:
        assert rows(cursor, "SELECT currentDatabase()") == [(db.database,)]


@pytest.mark.parametrize("entry", ["AdbcDriverChnativeInit", "AdbcDriverInit"])
def test_options_and_settings_pass_through(db, url_of, entry):
    options = {"uri": url_of(db), "username": "alice", "password": PASSWORDS["alice"], "compression": "zstd"}
    options["setting.max_block_size"] = "77"
    driver = chnative.adbc.driver_path()
    with dbapi.connect(driver, entrypoint=entry, db_kwargs=options, autocommit=True) as adbc:
        with adbc.cursor() as cursor:
            sql = "SELECT currentUser(), getSetting('max_block_size')"
            assert rows(cursor, sql) == [("alice", 77)]
            adbc.adbc_connection.set_options(**{"setting.max_block_size": 78})
            assert rows(cursor, sql) == [("alice", 78)]
            cursor.adbc_statement.set_options(**{"setting.max_block_size": "79", "query_id": db.database})
            assert rows(cursor, sql + ", queryID()") == [("alice", 79, db.database)]
            assert cursor.adbc_statement.get_option_int("setting.max_block_size") == 79
        assert adbc.adbc_connection.get_option_float("setting.max_block_size") == 78
        assert adbc.adbc_connection.get_option_bytes("compression") == b"zstd"
        for handle in (adbc.adbc_database, adbc.adbc_connection):
            assert "wonder" not in handle.get_option("password")
            assert failure_of(handle.get_option, "uri").status_code == AdbcStatusCode.NOT_FOUND


def test_a_wrong_option_is_named(adbc_cursor):
    unknown = failure_of(adbc_cursor.adbc_statement.set_options, misspelt="1")
    assert (unknown.status_code, "misspelt" in str(unknown)) == (AdbcStatusCode.NOT_IMPLEMENTED, True)
    wrong = failure_of(adbc_cursor.adbc_statement.set_options, compression="lz5")
    assert (wrong.status_code, "compression" in str(wrong)) == (AdbcStatusCode.INVALID_ARGUMENT, True)


def test_every_type_arrives_as_it_does_through_the_python_package(db):
    url = db.url(max_threads=1, arrow_lossless="true")
    with chnative.adbc.connect(url) as adbc, chnative.connect(url) as own:
        for case in CASES:
            case.prepare(db)
            result = own.query(case.query, settings=case.settings)
            pa.table(result)
            # Blocks of one row are joined.
            settings = case.settings | ({"max_block_size": 1} if result.summary.read_rows < 200 else {})
            expected = pa.table(own.query(case.query, settings=settings))
            with adbc.cursor() as cursor:
                cursor.adbc_statement.set_options(
                    **{f"setting.{name}": value for name, value in settings.items()}
                )
                cursor.execute(case.query)
                table = cursor.fetch_arrow_table()
            table.validate(full=True)
            # As text, in which NaN equals itself.
            assert repr(values_of(table)) == repr(values_of(expected)), case.name


def values_of(table):
    return table.column_names, [column.to_pylist() for column in table.columns]


def test_strings_and_lists_have_small_offsets_unless_asked(adbc_cursor):
    sql = "SELECT toString(number) s, [s, 'x'] a, toLowCardinality(s) d, map(s, [1]) m FROM numbers(3)"
    adbc_cursor.execute(sql)
    small = adbc_cursor.fetch_arrow_table()
    small.validate(full=True)
    assert [small.schema.field("s").type, small.schema.field("d").type.value_type] == [pa.string()] * 2
    assert pa.types.is_list(small.schema.field("a").type)
    adbc_cursor.adbc_statement.set_options(**{"chn.arrow_offsets": "large"})
    adbc_cursor.execute(sql)
    large = adbc_cursor.fetch_arrow_table()
    assert large.schema.field("s").type == pa.large_string()
    assert small.to_pylist() == large.to_pylist()
    assert small.to_pylist()[2] == {"s": "2", "a": ["2", "x"], "d": "2", "m": [("2", [1])]}


def test_an_endless_result_streams_and_can_be_left(adbc_cursor):
    adbc_cursor.execute("SELECT number FROM system.numbers")
    reader = adbc_cursor.fetch_record_batch()
    assert reader.read_next_batch()["number"][0].as_py() == 0
    reader.close()
    assert rows(adbc_cursor, "SELECT 1") == [(1,)]


def test_small_blocks_are_joined_but_not_held_back(adbc_cursor):
    adbc_cursor.execute(
        "SELECT nullIf(number, 1), toString(number) FROM numbers(150) SETTINGS max_block_size = 1"
    )
    table = adbc_cursor.fetch_arrow_table()
    assert table[0].to_pylist() == [0, None, *range(2, 150)]
    assert 1 < table[0].num_chunks < 75
    adbc_cursor.execute(
        "SELECT number FROM system.numbers WHERE number + sleep(0.05) = 0 SETTINGS max_block_size = 1"
    )
    assert adbc_cursor.fetchone() == (0,)


def test_two_results_can_be_open(adbc, adbc_cursor):
    adbc_cursor.execute("SELECT number FROM numbers(300000) SETTINGS max_block_size = 1000")
    assert adbc_cursor.fetchone() == (0,)
    with adbc.cursor() as other:
        assert rows(other, "SELECT 7") == [(7,)]
    assert adbc_cursor.fetchall() == [(number,) for number in range(1, 300000)]


@pytest.mark.parametrize(
    "value",
    [
        -(2**63),
        1.5,
        True,
        None,
        "it's \\ ? {a:UInt8} \0 é",
        decimal.Decimal("19.99"),
        datetime.date(2024, 2, 29),
        datetime.datetime(2024, 3, 31, 2, 30, 0, 7, tzinfo=datetime.timezone.utc),
        [1, None, 3],
    ],
    ids=repr,
)
def test_a_parameter_comes_back(adbc_cursor, value):
    assert rows(adbc_cursor, "SELECT ?", [value]) == [(value,)]


def test_each_bound_row_runs_the_query(adbc_cursor):
    batch = pa.record_batch({"n": [2, None, 1], "s": ["a", "b", None]})
    stream = pa.RecordBatchReader.from_batches(batch.schema, [batch, batch[:0], batch[:1]])
    assert rows(adbc_cursor, "SELECT ? + 1, ?", stream) == [(3, "a"), (None, "b"), (2, None), (3, "a")]


def test_parameters_go_by_name_where_the_names_agree(adbc_cursor):
    sql = "SELECT {a:UInt8} - {b:Int64}"
    assert rows(adbc_cursor, sql, pa.record_batch({"b": [1], "a": [5]})) == [(4,)]
    assert rows(adbc_cursor, sql, [1, 5]) == [(-4,)]
    assert "300" in str(failure_of(adbc_cursor.execute, sql, [300, 1]))
    assert failure_of(adbc_cursor.execute, sql, [1]).sqlstate == "07001"
    assert adbc_cursor.adbc_prepare(sql + ", ?").types == [pa.null(), pa.uint8(), pa.int64()]


def test_a_bound_insert_is_one_insert_of_blocks(db, adbc_cursor):
    db.sql("CREATE TABLE t (n UInt32, s String, d UInt8 DEFAULT 9) ENGINE = MergeTree ORDER BY n")
    adbc_cursor.executemany("INSERT INTO t (s, n) VALUES (?, ?)", [(str(n), n) for n in range(5000)])
    assert adbc_cursor.rowcount == 5000
    assert (
        db.sql("SELECT count(), sum(toString(n) = s), sum(d), uniqExact(_part) FROM t")
        == "5000\t5000\t45000\t1"
    )
    refusal = failure_of(adbc_cursor.executemany, "INSERT INTO t (n) VALUES (?)", [(1,), (-1,)])
    assert (refusal.status_code, db.sql("SELECT count() FROM t")) == (AdbcStatusCode.INVALID_DATA, "5000")


def test_an_insert_returns_rows(latest_db, url_of):
    latest_db.sql("CREATE TABLE t (n UInt32) ENGINE = Memory")
    with chnative.adbc.connect(url_of(latest_db)) as adbc, adbc.cursor() as cursor:
        sql = "INSERT INTO t RETURNING (SELECT sum(n)) VALUES (?)"
        assert rows(cursor, sql, pa.record_batch({"n": [1, 2]})) == [(3,)]


def test_a_schema_is_told_without_running_the_query(adbc_cursor):
    sql = "SELECT throwIf(number = 0) AS never, toString(?) AS s FROM numbers(1) -- end\n;"
    schema = adbc_cursor.adbc_execute_schema(sql, ["a"])
    assert (schema.names, schema.types) == (["never", "s"], [pa.uint8(), pa.string()])
    assert adbc_cursor.adbc_execute_schema("SELECT {n:Int16} AS n").types == [pa.int16()]
    assert adbc_cursor.adbc_execute_schema("SELECT 1.5").types == [pa.float64()]


def test_progress(db):
    with chnative.adbc.connect(db.url()) as adbc, adbc.cursor() as cursor:
        rows(cursor, "SELECT sum(number) FROM numbers(1234567)")
        for key in ("progress", "max_progress"):
            assert cursor.adbc_statement.get_option_float(f"adbc.statement.exec.{key}") == 1234567


@pytest.mark.parametrize("sql", [SILENT, TRICKLE], ids=["silent", "trickle"])
@pytest.mark.parametrize("canceller", ["cursor", "connection"])
def test_cancel_from_another_thread(adbc, adbc_cursor, watched, sql, canceller):
    def cancel():
        watched.await_start()
        (adbc_cursor if canceller == "cursor" else adbc).adbc_cancel()

    adbc_cursor.adbc_statement.set_options(query_id=watched.id)
    thread = threading.Thread(target=cancel)
    thread.start()
    assert failure_of(rows, adbc_cursor, sql).status_code == AdbcStatusCode.CANCELLED
    thread.join()
    watched.await_end()
    with adbc.cursor() as other:
        assert rows(other, "SELECT 1") == [(1,)]


@pytest.mark.parametrize(
    ("sql", "status", "code", "sqlstate"),
    [
        ("SELEC 1", AdbcStatusCode.INVALID_ARGUMENT, 62, "42000"),
        ("SELECT * FROM missing", AdbcStatusCode.NOT_FOUND, 60, "42S02"),
        ("SELECT missing", AdbcStatusCode.INVALID_ARGUMENT, 47, "42S22"),
        ("SELECT intDiv(1, number) FROM numbers(1)", AdbcStatusCode.INVALID_DATA, 153, "22012"),
        ("CREATE DATABASE system", AdbcStatusCode.ALREADY_EXISTS, 82, "42S01"),
        (FAILS_LATE, AdbcStatusCode.INVALID_DATA, 395, "22000"),
    ],
)
def test_an_error_has_its_status_code_and_sqlstate(adbc_cursor, sql, status, code, sqlstate):
    failure = failure_of(rows, adbc_cursor, sql)
    assert (failure.status_code, failure.vendor_code, failure.sqlstate) == (status, code, sqlstate)
    assert rows(adbc_cursor, "SELECT 1") == [(1,)]


def test_failures_to_connect(server, url_of):
    refused = failure_of(chnative.adbc.connect, url_of(server, "alice", "hunter2"))
    assert (refused.status_code, refused.sqlstate) == (AdbcStatusCode.UNAUTHENTICATED, "28000")
    assert "hunter2" not in str(refused)
    with refusing_port() as port:
        assert failure_of(chnative.adbc.connect, f"clickhouse://127.0.0.1:{port}").sqlstate == "08001"


def test_a_cut_result_is_an_error(db):
    with Proxy(db) as proxy, chnative.adbc.connect(proxy.url()) as adbc, adbc.cursor() as cursor:
        cursor.execute(TRICKLE)
        proxy.close_all()
        assert failure_of(cursor.fetchall).status_code == AdbcStatusCode.IO
        assert rows(cursor, "SELECT 1") == [(1,)]


def test_a_lost_session_is_not_replaced_in_silence(db):
    with Proxy(db) as proxy, chnative.adbc.connect(proxy.url()) as adbc, adbc.cursor() as cursor:
        cursor.execute("SET max_block_size = 77")
        proxy.close_all()
        for _ in range(2):
            assert failure_of(rows, cursor, "SELECT 1").status_code == AdbcStatusCode.IO


def test_what_clickhouse_lacks_is_not_pretended(adbc, adbc_cursor):
    lacking = [
        lambda: adbc.adbc_connection.set_autocommit(False),
        lambda: adbc_cursor.adbc_execute_partitions("SELECT 1"),
        lambda: adbc_cursor.adbc_statement.set_substrait_plan(b"plan"),
    ]
    assert {failure_of(action).status_code for action in lacking} == {AdbcStatusCode.NOT_IMPLEMENTED}
    assert failure_of(adbc.adbc_connection.rollback).status_code == AdbcStatusCode.INVALID_STATE


def test_read_only(adbc, adbc_cursor):
    create = "CREATE TABLE t (n UInt8) ENGINE = Memory"
    adbc.adbc_connection.set_options(**{"adbc.connection.readonly": "true"})
    assert failure_of(adbc_cursor.execute, create).status_code == AdbcStatusCode.UNAUTHORIZED
    adbc.adbc_connection.set_options(**{"adbc.connection.readonly": "false"})
    adbc_cursor.execute(create)
    assert rows(adbc_cursor, "EXISTS t") == [(1,)]
