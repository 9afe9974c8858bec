"""The table of values, through each way into the C API. Arrow and the bindings have it in their own tests."""

import pytest

from servers.endpoint import ServerError
from support import ChnError, chn
from support.building import new_builder
from support.value_cases import CASES, cell_texts, put_value

BY_ZONE = sorted({case.zone for case in CASES})


def by_row(conn, column, case):
    with conn.insert("t", [column], 1) as insert:
        builder = chn.builder_new(insert.result().header())
        put_value(builder, case.value)
        builder.end_row()
        insert.write(builder.finish())
        insert.finish()


def by_block(conn, column, case):
    """From a builder that knows no session."""
    builder = new_builder(**{column: case.type})
    put_value(builder, case.value)
    builder.end_row()
    with conn.insert("t", [column], 1) as insert:
        insert.write(builder.finish())
        insert.finish()


def by_source_column(conn, column, case):
    """As a column of strings, which the slot converts."""
    source = new_builder(text="String")
    put_value(source, case.value)
    source.end_row()
    with conn.insert("t", [column], 1) as insert:
        builder = chn.builder_new(insert.result().header())
        builder.slot(0).set_column(source.finish(), 0)
        insert.write(builder.finish())
        insert.finish()


def by_sql(template):
    def insert(conn, column, case):
        query = chn.query_new(template.replace("COLUMN", column).replace("TYPE", case.type))
        put_value(query.param("x"), case.value)
        cell_texts(conn.start_query(query, None))

    return insert


def by_text_parameter(conn, column, case):
    query = chn.query_new(f"INSERT INTO t ({column}) SELECT {{x:{case.type}}}")
    query.set_param("x", chn.PARAM_STRING, case.value[1])
    cell_texts(conn.start_query(query, None))


def is_text(case):
    return case.value[0] == "text"


WAYS = {
    "row": (by_row, CASES),
    "block": (by_block, CASES),
    "column": (by_source_column, list(filter(is_text, CASES))),
    "placeholder": (by_sql("INSERT INTO t (COLUMN) SELECT {x:TYPE}"), CASES),
    "text parameter": (by_text_parameter, list(filter(is_text, CASES))),
    "markers": (by_sql("/* job */ INSERT INTO t (COLUMN) VALUES (@x)"), CASES),
    "markers and SQL": (by_sql("INSERT INTO t (at, COLUMN) VALUES (now(), @x)"), CASES),
}


def stored_text(db, column, zone):
    settings = {"session_timezone": zone} if zone else {}
    return db.sql(f"SELECT {column} FROM t FORMAT TabSeparatedRaw", **settings)


@pytest.mark.parametrize("way", WAYS)
def test_each_value_is_stored_or_refused(db, url_of, way):
    insert, cases = WAYS[way]
    conns = {
        zone: chn.connect(url_of(db, async_insert=0, **({"session_timezone": zone} if zone else {})))
        for zone in BY_ZONE
    }
    wrong = []
    for case in cases:
        db.sql(f"CREATE OR REPLACE TABLE t (at DateTime, c {case.type}) ENGINE = Memory")
        try:
            insert(conns[case.zone], "c", case)
            outcome = stored_text(db, "c", case.zone)
        except ChnError as error:
            outcome = None if error.status == chn.ERR_VALUE else error.message
        if outcome != case.stored:
            wrong.append((case, outcome))
    assert not wrong, "\n".join(map(str, wrong))


def test_the_server_reads_the_same_text_alike(db):
    """Where both take a text, the table has what the server itself makes of it."""
    compared = 0
    for case in CASES:
        if not is_text(case) or case.stored is None or case.type.startswith("JSON"):
            continue
        settings = {"session_timezone": case.zone, "date_time_input_format": "best_effort"}
        db.sql(f"CREATE OR REPLACE TABLE t (c {case.type}) ENGINE = Memory", **settings)
        text = case.value[1].replace("\\", "\\\\").replace("\t", "\\t")
        try:
            db.http("INSERT INTO t FORMAT TabSeparated", f"{text}\n".encode(), async_insert=0, **settings)
        except ServerError:
            continue
        assert stored_text(db, "c", case.zone) == case.stored, case
        compared += 1
    assert compared > 20
