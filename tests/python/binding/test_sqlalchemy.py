"""The SQLAlchemy dialect, as programs use it."""

import asyncio
import os
import subprocess
import sys
from datetime import date, datetime, timezone
from decimal import Decimal
from pathlib import Path
from uuid import UUID

import pandas
import polars
import pytest
import sqlalchemy as sa
from alembic.autogenerate import produce_migrations, render_python_code
from alembic.migration import MigrationContext
from alembic.operations import Operations
from alembic.script import ScriptDirectory
from sqlalchemy import orm
from sqlalchemy.ext.asyncio import create_async_engine

from chnative.sqlalchemy import element_of, select, types
from conftest import own_database
from support import PREFIX

pytestmark = pytest.mark.unsanitized


def url_for(db, **options):
    return db.url(async_insert=0, **options).replace("clickhouse", "clickhouse+chnative", 1)


@pytest.fixture
def engine(db):
    made = sa.create_engine(url_for(db), pool_pre_ping=True)
    yield made
    made.dispose()


VALUES = {
    types.UInt256: 2**255,
    types.Float32: 1.5,
    types.Decimal(9, 2): Decimal("19.99"),
    types.LowCardinality(types.Nullable(types.String)): None,
    types.Enum({"it's 100%": 1}): "it's 100%",
    types.DateTime64(3, "Asia/Tokyo"): datetime(2024, 5, 1, tzinfo=timezone.utc),
    types.UUID: UUID(int=7),
    types.Array(types.Array(types.Date)): [[date(2024, 5, 1)]],
    types.Map(types.String, types.Tuple(a=types.Int8, b=types.Bool)): {"k": (1, True)},
    types.Variant(types.String, types.UInt8): "a",
    types.JSON: {"a": 1},
    types.of("Point"): (1.0, 2.0),
}


def test_every_kind_of_type_is_created_inserted_and_reflected(engine):
    columns = [sa.Column(f"c`{i}%", type_) for i, type_ in enumerate(VALUES)]
    table = sa.Table("t", sa.MetaData(), *columns, comment="100%")
    table.create(engine)
    row = dict(zip(table.c.keys(), VALUES.values(), strict=True))
    reflected = sa.Table("t", sa.MetaData(), autoload_with=engine)
    assert [column.type.spelling for column in reflected.c] == [type_.spelling for type_ in VALUES]
    reflected.to_metadata(sa.MetaData(), name="copy").create(engine)
    assert (reflected.comment, sa.inspect(engine).get_table_names()) == ("100%", ["copy", "t"])
    with engine.begin() as conn:
        conn.execute(table.insert(), row)
        conn.execute(reflected.insert(), [row, row])
        assert conn.execute(reflected.select()).all() == [tuple(VALUES.values())] * 3


def test_clickhouses_own_clauses_through_the_orm(engine, db):
    class Base(orm.DeclarativeBase):
        pass

    class Post(Base):
        __tablename__ = "posts"
        __table_args__ = ({"clickhouse_engine": "ReplacingMergeTree", "clickhouse_partition_by": "author"},)
        id: orm.Mapped[int] = orm.mapped_column(primary_key=True)
        author: orm.Mapped[str]
        tags = orm.mapped_column(types.Array(types.String))

    Base.metadata.create_all(engine)
    db.sql("SYSTEM STOP MERGES posts")
    with orm.Session(engine) as session:
        posts = [
            {"id": 1, "author": "a", "tags": ["x", "y"]},
            {"id": 2, "author": "a", "tags": []},
            {"id": 3, "author": "b", "tags": ["z"]},
        ]
        for _ in range(2):
            session.execute(sa.insert(Post), posts)
        latest = select(Post).final().order_by(Post.id)
        assert [post.tags for post in session.scalars(latest)] == [post["tags"] for post in posts]
        for count, ids in ((1, [1, 3]), (2, [1, 2, 3])):
            limited = latest.limit_by(count, Post.author)
            assert [post.id for post in session.scalars(limited)] == ids
            assert [post.id for post in session.scalars(limited.offset(1).limit(1))] == ids[1:2]
        tag = element_of(Post.tags, "tag")
        tagged = select(Post.id, tag).final(Post).order_by(Post.id, tag)
        assert session.execute(tagged.array_join(tag).where(tag != "y")).all() == [(1, "x"), (3, "z")]
        assert (2, "") in session.execute(tagged.array_join(tag, left=True)).all()
        assert session.scalar(select(sa.func.getSetting("max_threads")).settings(max_threads=37)) == 37


def test_skipping_indexes(engine):
    table = sa.Table("t", sa.MetaData(), sa.Column("a", sa.Integer), sa.Column("b", sa.String))
    index = sa.Index("both", table.c.a, table.c.b, clickhouse_type="set(7)")
    table.create(engine)
    [found] = sa.inspect(engine).get_indexes("t")
    assert (found["column_names"], found["dialect_options"]["clickhouse_type"]) == (["a", "b"], "set(7)")
    index.drop(engine)
    assert sa.inspect(engine).get_indexes("t") == []


def test_an_outer_join_gives_nulls(engine):
    left, right = (sa.select(sa.literal(n).label("n")).subquery() for n in (1, 2))
    with engine.connect() as conn:
        assert conn.execute(sa.select(left, right).outerjoin(right, left.c.n == right.c.n)).all() == [
            (1, None)
        ]


def test_a_bulk_insert_goes_as_blocks_and_is_checked(engine):
    table = sa.Table("t", sa.MetaData(), sa.Column("n", types.UInt8))
    table.create(engine)
    with engine.connect() as conn:
        # As SQL, so many rows would make a part each.
        conn.execute(table.insert(), [{"n": 1}] * 100_000)
        with pytest.raises(sa.exc.DataError, match="300"):
            conn.execute(table.insert(), [{"n": 1}, {"n": 300}])
        assert conn.execute(sa.text("SELECT count(), uniqExact(_part) FROM t")).one() == (100_000, 1)


def test_frames(engine):
    frame = pandas.DataFrame(
        {
            "n": pandas.array([2**62, None], "Int64"),
            "s": ["a", None],
            "t": pandas.to_datetime(["2024-05-01", "1969-12-31"]),
        }
    )
    frame.to_sql("t", engine, index=False)
    back = pandas.read_sql_table("t", engine, dtype_backend="numpy_nullable")
    assert back.n.tolist() == frame.n.tolist()
    assert polars.read_database("SELECT n, s FROM t", engine).rows() == [(2**62, "a"), (None, None)]
    assert pandas.read_sql("SELECT toString(t) AS t FROM t", engine).t[1].startswith("1969-12-31 00:00")


def test_asyncio(db):
    async def main():
        engine = create_async_engine(url_for(db), pool_pre_ping=True)
        table = sa.Table("t", sa.MetaData(), sa.Column("n", sa.Integer, primary_key=True))
        async with engine.begin() as conn:
            await conn.run_sync(table.create)
            await conn.execute(table.insert(), [{"n": n} for n in range(3)])
        async with engine.connect() as conn:
            slow = asyncio.ensure_future(conn.execute(sa.text("SELECT sleep(0.3)")))
            await asyncio.sleep(0.05)
            assert not slow.done()
            assert (await slow).all() == [(0,)]
            streamed = [row async for row in await conn.stream(table.select())]
        await engine.dispose()
        return streamed

    assert asyncio.run(main()) == [(0,), (1,), (2,)]


def test_alembic(engine, db, tmp_path):
    metadata = sa.MetaData()
    sa.Table("t", metadata, sa.Column("id", types.UInt64, primary_key=True), sa.Column("s", sa.String))
    with engine.begin() as conn:
        context = MigrationContext.configure(conn)
        operations = Operations(context)
        code = render_python_code(
            produce_migrations(context, metadata).upgrade_ops, migration_context=context
        )
        exec(f"import chnative.sqlalchemy\nif True:\n    {code}", {"op": operations, "sa": sa})
        assert produce_migrations(context, metadata).upgrade_ops.is_empty()
        operations.add_column("t", sa.Column("n", types.UInt8, server_default="7"))
        operations.alter_column("t", "n", type_=types.UInt16, nullable=True, new_column_name="m")
        operations.drop_column("t", "s")
        operations.rename_table("t", "u")
        assert [line.split("\t")[:2] for line in db.sql("DESCRIBE u").splitlines()] == [
            ["id", "UInt64"],
            ["m", "Nullable(UInt16)"],
        ]
        operations.drop_table("u")

        (tmp_path / "versions").mkdir()
        for revision, last in (("a", None), ("b", "a")):
            (tmp_path / "versions" / f"{revision}.py").write_text(
                f"revision, down_revision = {revision!r}, {last!r}"
            )
            context.stamp(ScriptDirectory(tmp_path), revision)
    assert db.sql("SELECT * FROM alembic_version") == "b"


@pytest.mark.slow
def test_sqlalchemys_compliance_suite(server):
    folder = Path(__file__).parents[2] / "sqlalchemy_suite"
    server.sql("CREATE DATABASE IF NOT EXISTS test_schema")
    with own_database(server) as db:
        command = [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "--tb=short",
            "-p",
            "no:cacheprovider",
            "-p",
            "no:xdist",
            f"--dburi={url_for(db)}",
        ]
        env = os.environ | {"PYTHONPATH": f"{PREFIX}/lib/python:{folder}"}
        done = subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)
    server.sql("DROP DATABASE test_schema")
    assert done.returncode == 0, done.stdout[-20_000:] + done.stderr
