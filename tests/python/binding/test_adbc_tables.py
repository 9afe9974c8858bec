"""The ADBC driver's ingest and catalog, and the frame libraries that use them."""

import datetime
import decimal
import re
import uuid

import pandas as pd
import polars as pl
import pyarrow as pa
import pytest
from adbc_driver_manager import AdbcStatusCode

import chnative.adbc
from binding.adbc_support import failure_of, rows
from binding.conftest import start_python
from support import PREFIX, ROOT, chn

TWO = pa.table({"n": [1, 2], "s": ["a", None]})
ODD_NAME = "a`b\\'c\"; DROP ? {x:UInt8} %s.é"


def failing_stream():
    def batches():
        yield from TWO.to_batches()
        raise ValueError("the source broke")

    return pa.RecordBatchReader.from_batches(TWO.schema, batches())


@pytest.mark.parametrize("temporary", [False, True])
def test_ingest_modes(db, adbc_cursor, temporary):
    def ingest(mode, data=TWO):
        return adbc_cursor.adbc_ingest("t", data, mode=mode, temporary=temporary)

    assert failure_of(ingest, "append").status_code == AdbcStatusCode.NOT_FOUND
    assert ingest("create") == 2
    assert failure_of(ingest, "create").sqlstate == "42S01"
    assert [ingest("append", TWO.select(["s", "n"])), ingest("create_append")] == [2, 2]
    assert rows(adbc_cursor, "SELECT n, s, count() FROM t GROUP BY ALL ORDER BY n") == [
        (1, "a", 3),
        (2, None, 3),
    ]
    assert ingest("replace", pa.table({"x": [0.5]})) == 1
    assert rows(adbc_cursor, "SELECT * FROM t") == [(0.5,)]
    assert db.sql("SHOW TABLES") == ("" if temporary else "t")
    assert rows(adbc_cursor, "SHOW TEMPORARY TABLES") == ([("t",)] if temporary else [])


@pytest.mark.parametrize("mode", ["replace", "create_append"])
def test_ingest_on_every_engine(any_db, mode):
    with chnative.adbc.connect(any_db.url()) as adbc, adbc.cursor() as cursor:
        for _ in range(2):
            cursor.adbc_ingest("t", TWO, mode=mode)
        assert adbc.adbc_get_table_schema("t").names == ["n", "s"]
    assert (any_db.sql("SHOW TABLES"), any_db.sql("SELECT sum(n) FROM t")) == (
        "t",
        "3" if mode == "replace" else "6",
    )


@pytest.mark.parametrize("temporary", [False, True])
def test_a_failed_replace_leaves_the_old_table_whole(db, adbc_cursor, temporary):
    adbc_cursor.adbc_ingest("t", pa.table({"old": [7]}), temporary=temporary)
    failure = failure_of(adbc_cursor.adbc_ingest, "t", failing_stream(), mode="replace", temporary=temporary)
    assert "the source broke" in str(failure)
    assert rows(adbc_cursor, "SELECT * FROM t") == [(7,)]
    assert db.sql("SHOW TABLES") == ("" if temporary else "t")


def test_a_failed_create_leaves_no_table(db, adbc_cursor):
    failure_of(adbc_cursor.adbc_ingest, "t", failing_stream())
    assert db.sql("SHOW TABLES") == ""


def test_the_engine(db, adbc_cursor):
    adbc_cursor.adbc_ingest("usual", TWO)
    adbc_cursor.adbc_statement.set_options(**{"chn.ingest.engine": "Log"})
    adbc_cursor.adbc_ingest("chosen", TWO)
    engines = db.sql("SELECT engine FROM system.tables WHERE database = currentDatabase() ORDER BY name")
    assert engines.split() == ["Log", "MergeTree"]


def test_names_stay_text(db, adbc, adbc_cursor):
    for mode in ("create", "replace", "append"):
        adbc_cursor.adbc_ingest(ODD_NAME, pa.table({ODD_NAME: [1]}), mode=mode, db_schema_name=db.database)
    assert adbc.adbc_get_table_schema(ODD_NAME, db_schema_filter=db.database).names == [ODD_NAME]
    assert list(tables_of(adbc, db)) == [ODD_NAME]
    assert rows(adbc_cursor, "SELECT count() FROM {name:Identifier}", [ODD_NAME]) == [(2,)]


def test_what_is_ingested_reads_back_equal(adbc_cursor):
    noon = datetime.datetime(2024, 3, 31, 2, 30, 0, 5)
    columns = {
        "bool": [True, None],
        "uint": pa.array([2**64 - 1, None], pa.uint64()),
        "float": [0.1, None],
        "decimal": [decimal.Decimal("19.99"), None],
        "text": ["é\0", None],
        "date": [datetime.date(1969, 7, 20), None],
        "instant": pa.array([noon, None], pa.timestamp("us", "Asia/Seoul")),
        "list": [[1, None], []],
        "struct": [{"a": 1}, {"a": None}],
        "uuid": pa.array([uuid.UUID(int=5).bytes, None], pa.uuid()),
        "nothing": [None, None],
    }
    table = pa.table(columns)
    adbc_cursor.adbc_ingest("t", table.append_column("no_zone", pa.array([noon, None])))
    adbc_cursor.execute("SELECT * FROM t")
    read = adbc_cursor.fetch_arrow_table()
    assert read.drop_columns("no_zone").to_pylist() == table.to_pylist()
    assert read["no_zone"][0].as_py().replace(tzinfo=None) == noon


def test_a_result_can_be_ingested_on_its_own_connection(adbc, adbc_cursor):
    adbc_cursor.execute("SELECT number FROM numbers(200000)")
    with adbc.cursor() as other:
        assert other.adbc_ingest("t", adbc_cursor.fetch_record_batch()) == 200000
    assert rows(adbc_cursor, "SELECT sum(number) FROM t") == [(19999900000,)]


def tables_of(adbc, db, **filters):
    [catalog] = adbc.adbc_get_objects(db_schema_filter=db.database, **filters).read_all().to_pylist()
    [schema] = catalog["catalog_db_schemas"]
    return {table["table_name"]: table for table in schema["db_schema_tables"]}


def test_objects(db, adbc):
    db.sql("""CREATE TABLE t (id UInt8 COMMENT 'key', price Nullable(Decimal(9, 2)),
        twice UInt8 MATERIALIZED id * 2) ENGINE = MergeTree ORDER BY id""")
    db.sql("CREATE VIEW v AS SELECT id FROM t")
    assert {name: table["table_type"] for name, table in tables_of(adbc, db).items()} == {
        "t": "BASE TABLE",
        "v": "VIEW",
    }
    assert {"BASE TABLE", "VIEW"} < set(adbc.adbc_get_table_types())
    assert list(tables_of(adbc, db, table_types_filter=["VIEW"])) == ["v"]
    assert list(tables_of(adbc, db, table_name_filter="t%")) == ["t"]
    assert tables_of(adbc, db, depth="tables")["t"]["table_columns"] is None

    key, price, twice = tables_of(adbc, db)["t"]["table_columns"]
    assert (key["remarks"], key["xdbc_type_name"], key["xdbc_is_nullable"]) == ("key", "UInt8", "NO")
    assert (price["xdbc_column_size"], price["xdbc_decimal_digits"], price["xdbc_nullable"]) == (9, 2, 1)
    assert (twice["xdbc_is_generatedcolumn"], twice["xdbc_column_def"]) == (True, "id * 2")
    [found] = tables_of(adbc, db, column_name_filter="pr_ce")["t"]["table_columns"]
    assert (found["column_name"], found["ordinal_position"]) == ("price", 2)

    def objects(**filters):
        return adbc.adbc_get_objects(db_schema_filter=db.database, **filters).read_all().to_pylist()

    assert objects(depth="catalogs") == [{"catalog_name": "", "catalog_db_schemas": None}]
    schemas = [{"db_schema_name": db.database, "db_schema_tables": None}]
    assert objects(depth="db_schemas")[0]["catalog_db_schemas"] == schemas
    assert objects(catalog_filter="other") == []


def test_the_whole_catalog_is_valid_arrow(any_server):
    with chnative.adbc.connect(any_server.url()) as adbc:
        objects = adbc.adbc_get_objects(db_schema_filter="system").read_all()
    objects.validate(full=True)
    assert "'column_name': 'dummy'" in str(objects.to_pylist())


def test_info_and_the_current_schema(db, adbc, adbc_cursor):
    info = adbc.adbc_get_info()
    assert (info["vendor_version"], info["driver_version"]) == (db.sql("SELECT version()"), chn.version())
    assert (adbc.adbc_current_catalog, adbc.adbc_current_db_schema) == ("", db.database)
    adbc.adbc_current_db_schema = "system"
    assert (adbc.adbc_current_db_schema, rows(adbc_cursor, "SELECT * FROM one")) == ("system", [(0,)])
    assert failure_of(adbc.adbc_get_table_schema, "missing").status_code == AdbcStatusCode.NOT_FOUND


def test_statistics(db, adbc, adbc_cursor):
    adbc_cursor.adbc_ingest("t", TWO)
    db.sql("DELETE FROM t WHERE n = 1")
    found = adbc.adbc_get_statistics(db_schema_filter=db.database, approximate=False).read_all()
    found.validate(full=True)
    [schema] = found.to_pylist()[0]["catalog_db_schemas"]
    values = {row["statistic_key"]: row["statistic_value"] for row in schema["db_schema_statistics"]}
    [own] = adbc.adbc_get_statistic_names().read_all().to_pylist()
    assert (values.pop(own["statistic_key"]) > 0, values) == (True, {6: 1})


def test_polars(db, adbc):
    frame = pl.DataFrame(
        {"n": [1, None], "s": ["a", None], "l": [[1.5], []], "d": [datetime.date(2024, 2, 29), None]}
    )
    assert frame.write_database("t", adbc, engine="adbc") == 2
    frame.write_database(f"{db.database}.t", adbc, engine="adbc", if_table_exists="replace")
    frame.write_database("t", adbc, engine="adbc", if_table_exists="append")
    assert pl.read_database("SELECT * FROM t", adbc).equals(pl.concat([frame, frame]))
    chosen = pl.read_database("SELECT s FROM t WHERE n = ?", adbc, execute_options={"parameters": [1]})
    assert chosen["s"].to_list() == ["a", "a"]


def test_pandas(db, adbc):
    frame = pd.DataFrame({"n": pd.array([2**62 + 1, None], "Int64"), "s": pd.array(["a", None], "string")})
    assert frame.to_sql("from_pandas", adbc, schema=db.database, index=False) == 2
    with pytest.raises(ValueError, match="already exists"):
        frame.to_sql("from_pandas", adbc, schema=db.database, index=False)
    frame.to_sql("from_pandas", adbc, schema=db.database, index=False, if_exists="replace")
    for source in ("from_pandas", "SELECT * FROM from_pandas"):
        pd.testing.assert_frame_equal(pd.read_sql(source, adbc, dtype_backend="numpy_nullable"), frame)


@pytest.mark.unsanitized
def test_the_manual(db, monkeypatch):
    monkeypatch.setenv("ADBC_DRIVER_PATH", str(PREFIX / "etc/adbc/drivers"))
    page = (ROOT / "docs/adbc.md").read_text()
    source = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    with start_python(source.replace("clickhouse://localhost", db.url())) as child:
        output, errors = child.communicate()
    assert (errors, child.returncode) == ("", 0)
    assert output.splitlines() == re.findall(r"# > (.*)", source)
    assert output
