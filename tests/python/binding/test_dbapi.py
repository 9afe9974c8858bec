"""DB-API 2.0."""

from datetime import date, datetime, timezone
from decimal import Decimal
from uuid import uuid4

import pytest

from binding.conftest import FAILS_LATE
from chnative import dbapi


@pytest.fixture
def cursor(db):
    with dbapi.connect(db.url()) as connection, connection.cursor() as cursor:
        yield cursor


def test_fetching(cursor):
    with pytest.raises(dbapi.ProgrammingError, match="no result"):
        cursor.fetchone()
    cursor.execute("SELECT number AS n, toNullable(1.5::Decimal(9, 2)) AS d FROM numbers(6)")
    assert cursor.description == [
        ("n", "UInt64", None, 8, None, None, False),
        ("d", "Nullable(Decimal(9, 2))", None, 4, 9, 2, True),
    ]
    assert cursor.description[1][1] == dbapi.NUMBER != cursor.description[0][0]
    assert cursor.description[1][1] != dbapi.STRING
    assert (cursor.fetchone(), cursor.rowcount) == ((0, Decimal("1.5")), 6)
    cursor.arraysize = 2
    assert [len(cursor.fetchmany()), len(cursor.fetchmany(1)), next(cursor)[0], len(cursor.fetchall())] == [
        2,
        1,
        4,
        1,
    ]
    assert (cursor.fetchone(), cursor.rowcount) == (None, 6)


def test_parameters(cursor):
    moment = datetime(2020, 1, 1, 1, 1, 1, 5, timezone.utc)
    values = (None, True, -1, 2**64, 0.1, "'; --\\", Decimal("1.50"), date(1960, 1, 1), moment, uuid4())
    values += ([1, None], [], (1, "a"), {"k": [1.5]}, dbapi.Binary(b"\xff"))
    assert cursor.execute(f"SELECT {', '.join(['%s'] * len(values))}", values).fetchall() == [values]
    sql = "SELECT %(a)s + %(a)s + {b:Int8}, 7 %% 4, '%s %%' /* %(c)s */"
    sql += " WHERE 2 IN %(set)s AND 1 IN %(list)s LIMIT %(a)s"
    assert cursor.execute(sql, {"a": 1, "b": 2, "set": (1, 2), "list": [1]}).fetchall() == [(4, 3, "%s %")]
    assert cursor.execute("SELECT '%%'").fetchall() == [("%%",)]


@pytest.mark.parametrize(
    ("sql", "parameters"),
    [
        ("SELECT %s", ()),
        ("SELECT %s", (1, 2)),
        ("SELECT %s", {"a": 1}),
        ("SELECT %(a)s", {}),
        ("SELECT %s", "a"),
    ],
)
def test_parameters_that_do_not_match(cursor, sql, parameters):
    with pytest.raises(dbapi.ProgrammingError):
        cursor.execute(sql, parameters)


def test_inserting(cursor, db):
    cursor.execute("CREATE TABLE t (n UInt8, s String) ENGINE = Memory")
    assert cursor.description is None
    assert cursor.executemany("INSERT INTO t VALUES (%s, %s)", [(1, "a"), (2, "b")]).rowcount == 2
    cursor.executemany("insert into t (s, n) values (%(x)s, %(y)s);", [{"y": 3, "x": "c"}])
    cursor.executemany("INSERT INTO t VALUES", iter([(4, "d")]))
    cursor.executemany("INSERT INTO t VALUES (%s, lower(%s))", [(5, "E")])
    cursor.execute("INSERT INTO t VALUES (%s, %s)", (6, "f'"))
    with pytest.raises(dbapi.DataError, match="row 0, column 'n'"):
        cursor.executemany("INSERT INTO t VALUES (%s, %s)", [(256, "")])
    with pytest.raises(dbapi.DataError, match="row 0, column 'n'"):
        cursor.execute("INSERT INTO t VALUES (%s, %s)", (256, ""))
    cursor.connection.commit()
    assert db.sql("SELECT * FROM t ORDER BY n") == "1\ta\n2\tb\n3\tc\n4\td\n5\te\n6\tf\\'"


def test_a_statement_that_fails_late_fails_at_once(cursor):
    with pytest.raises(dbapi.DataError, match="late failure"):
        cursor.execute(FAILS_LATE)


def test_streaming_cursors_take_turns(cursor):
    cursor, other = (cursor.connection.cursor(stream=True) for _ in range(2))
    cursor.execute("SELECT number FROM numbers(5) SETTINGS max_block_size = 2").fetchone()
    other.execute(FAILS_LATE)
    assert cursor.fetchall() == [(1,), (2,), (3,), (4,)]
    assert cursor.execute("SELECT 1").fetchall() == [(1,)]
    assert other.fetchone() == (0,)
    with pytest.raises(dbapi.DatabaseError, match="late failure"):
        other.fetchall()


def test_closed_handles_refuse(cursor):
    other = cursor.connection.cursor()
    cursor.close()
    with pytest.raises(dbapi.InterfaceError, match="cursor is closed"):
        cursor.execute("SELECT 1")
    other.connection.rollback()
    other.connection.close()
    for action in (other.fetchall, other.connection.cursor, other.connection.commit):
        with pytest.raises(dbapi.InterfaceError, match="connection is closed"):
            action()
