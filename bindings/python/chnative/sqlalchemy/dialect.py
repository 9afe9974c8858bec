"""Connections and their statements, on the package's DB-API."""

from __future__ import annotations

import importlib
import sys
from typing import Any
from urllib.parse import quote, urlencode

from sqlalchemy import Column, Index, Table, pool
from sqlalchemy.engine import URL, default
from sqlalchemy.util import await_only

from chnative import aio, dbapi
from chnative._calls import Steps, T
from chnative.sqlalchemy.compiler import DDLCompiler, NamePreparer, StatementCompiler
from chnative.sqlalchemy.generic_types import COLSPECS, TypeCompiler
from chnative.sqlalchemy.reflection import Reflection


class ExecutionContext(default.DefaultExecutionContext):
    def create_server_side_cursor(self) -> Any:
        return self._dbapi_connection.cursor(stream=True)


def _keywords(context: Any) -> dict[str, Any]:
    options = context.execution_options if context else {}
    settings = {**getattr(getattr(context, "compiled", None), "settings", {}), **options.get("settings", {})}
    return {"settings": settings, **({"query_id": options["query_id"]} if "query_id" in options else {})}


class Dialect(Reflection):
    name = "clickhouse"
    driver = "chnative"
    default_paramstyle = "pyformat"
    statement_compiler = StatementCompiler
    ddl_compiler = DDLCompiler
    type_compiler_cls = TypeCompiler
    preparer: Any = NamePreparer
    execution_ctx_cls = ExecutionContext
    colspecs = COLSPECS
    construct_arguments = [  # noqa: RUF012
        (
            Table,
            dict.fromkeys(
                ["engine", "order_by", "partition_by", "primary_key", "sample_by", "ttl", "settings"]
            ),
        ),
        (Column, {"codec": None}),
        (Index, {"type": "minmax", "granularity": 1}),
    ]

    supports_statement_cache = True
    supports_server_side_cursors = True
    supports_native_boolean = supports_native_decimal = supports_native_uuid = supports_native_enum = True
    supports_comments = inline_comments = True
    supports_multivalues_insert = supports_default_metavalue = True
    supports_alter = supports_empty_insert = postfetch_lastrowid = div_is_floordiv = False
    supports_sane_rowcount = supports_sane_multi_rowcount = False

    @classmethod
    def import_dbapi(cls) -> Any:
        return dbapi

    @classmethod
    def get_async_dialect_cls(cls, url: URL) -> type[Dialect]:
        return AsyncDialect

    @classmethod
    def engine_created(cls, engine: Any) -> None:
        # Alembic finds a dialect's operations only once their module has been imported.
        if "alembic" in sys.modules:
            importlib.import_module("chnative.sqlalchemy.migrations")

    def create_connect_args(self, url: URL) -> Any:
        # SQLAlchemy writes a space in the query as a plus, which the library would keep.
        address = url.set(drivername="clickhouse", query={}).render_as_string(hide_password=False)
        return [f"{address}?{urlencode(url.query, doseq=True, quote_via=quote)}"], {}

    def _get_server_version_info(self, connection: Any) -> Any:
        return connection.connection.dbapi_connection.native.server.version

    def do_execute(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        cursor.execute(statement, parameters, **_keywords(context))

    def do_execute_no_params(self, cursor: Any, statement: str, context: Any = None) -> None:
        cursor.execute(statement, **_keywords(context))

    def do_executemany(self, cursor: Any, statement: str, parameters: Any, context: Any = None) -> None:
        cursor.executemany(statement, parameters, **_keywords(context))

    def is_disconnect(self, e: Any, connection: Any, cursor: Any) -> bool:
        return connection is not None and bool(connection.native.closed)

    def get_isolation_level(self, dbapi_connection: Any) -> Any:
        return "AUTOCOMMIT"

    def get_isolation_level_values(self, dbapi_conn: Any) -> Any:
        return ["AUTOCOMMIT"]

    def set_isolation_level(self, dbapi_connection: Any, level: Any) -> None:
        """There is only the one."""

    def do_ping(self, dbapi_connection: Any) -> bool:
        try:
            dbapi_connection._run(dbapi_connection._session.ping())
        except dbapi.OperationalError:
            return False
        return True


class _AwaitingCursor(dbapi.Cursor):
    async def _async_soft_close(self) -> None:
        """SQLAlchemy calls this on a result whose rows are all in memory, where there is nothing to close."""


class _AwaitingConnection(dbapi.Connection):
    """Waits on the event loop, from inside SQLAlchemy's greenlet."""

    def cursor(self, *, settings: Any = None, stream: bool = False) -> dbapi.Cursor:
        self._require_open()
        return _AwaitingCursor(self, settings, stream)

    def _run(self, steps: Steps[T]) -> T:
        return await_only(aio.run(self._session, steps))


class AsyncDialect(Dialect):
    is_async = True
    supports_statement_cache = True

    @classmethod
    def get_pool_class(cls, url: URL) -> type[pool.Pool]:
        return pool.AsyncAdaptedQueuePool

    def connect(self, *arguments: Any, **keywords: Any) -> Any:
        native: Any = await_only(aio.connect(*arguments, **keywords))
        return _AwaitingConnection(native)
