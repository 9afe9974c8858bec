"""What the server's system tables tell of a schema, which is a database."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from sqlalchemy import exc
from sqlalchemy.engine import default, reflection

from chnative import _types
from chnative.sqlalchemy import types

_DATABASE = "ifNull(%(schema)s, currentDatabase())"
# A temporary table has no database, and hides a table of its name.
_OF_TABLE = f"(database = {_DATABASE} OR database = '' AND %(schema)s IS NULL)"


def _rows(connection: Any, sql: str, schema: str | None = None, name: str = "") -> Sequence[Any]:
    return connection.exec_driver_sql(sql, {"schema": schema, "name": name}).all()  # type: ignore[no-any-return]


def _find_table(connection: Any, name: str, schema: str | None) -> Sequence[Any]:
    columns = "database, engine, engine_full, comment, as_select, primary_key"
    sql = f"SELECT {columns} FROM system.tables WHERE {_OF_TABLE} AND name = %(name)s ORDER BY database"
    return _rows(connection, sql, schema, name)


def _table(connection: Any, name: str, schema: str | None) -> Any:
    if found := _find_table(connection, name, schema):
        return found[0]
    raise exc.NoSuchTableError(f"{schema}.{name}" if schema else name)


def _parts(connection: Any, sql: str, name: str, schema: str | None, order: str) -> Sequence[Any]:
    database = _table(connection, name, schema).database
    return _rows(
        connection, f"{sql} WHERE database = %(schema)s AND table = %(name)s ORDER BY {order}", database, name
    )


def _names(connection: Any, schema: str | None, condition: str) -> list[str]:
    return [
        row.name
        for row in _rows(
            connection, f"SELECT name FROM system.tables WHERE {condition} ORDER BY name", schema
        )
    ]


def _columns(connection: Any, name: str, schema: str | None) -> Sequence[Any]:
    facts = "name, type, default_kind, default_expression, comment, compression_codec, is_in_primary_key"
    return _parts(connection, f"SELECT {facts} FROM system.columns", name, schema, "position")


def _column(row: Any) -> dict[str, Any]:
    column = {
        "name": row.name,
        "type": types.of(row.type),
        "nullable": _types.parse_type(row.type).nullable,
        "default": row.default_expression if row.default_kind == "DEFAULT" else None,
        "comment": row.comment or None,
    }
    if row.default_kind in ("MATERIALIZED", "ALIAS"):
        column["computed"] = {"sqltext": row.default_expression, "persisted": row.default_kind != "ALIAS"}
    if row.compression_codec:
        column["dialect_options"] = {"clickhouse_codec": row.compression_codec.removeprefix("CODEC(")[:-1]}
    return column


class Reflection(default.DefaultDialect):
    def _get_default_schema_name(self, connection: Any) -> Any:
        return _rows(connection, "SELECT currentDatabase()")[0][0]

    @reflection.cache
    def get_schema_names(self, connection: Any, **_: Any) -> list[str]:
        return [row.name for row in _rows(connection, "SELECT name FROM system.databases ORDER BY name")]

    @reflection.cache
    def has_table(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> bool:
        self._ensure_has_table_connection(connection)
        return bool(_find_table(connection, table_name, schema))

    @reflection.cache
    def get_table_names(self, connection: Any, schema: str | None = None, **_: Any) -> list[str]:
        return _names(
            connection,
            schema,
            f"database = {_DATABASE} AND NOT endsWith(engine, 'View') AND NOT startsWith(name, '.inner')",
        )

    @reflection.cache
    def get_temp_table_names(self, connection: Any, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, schema, "is_temporary AND engine != 'View'")

    @reflection.cache
    def get_temp_view_names(self, connection: Any, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, schema, "is_temporary AND engine = 'View'")

    @reflection.cache
    def get_view_names(self, connection: Any, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, schema, f"database = {_DATABASE} AND engine = 'View'")

    @reflection.cache
    def get_materialized_view_names(self, connection: Any, schema: str | None = None, **_: Any) -> list[str]:
        return _names(connection, schema, f"database = {_DATABASE} AND engine = 'MaterializedView'")

    @reflection.cache
    def get_view_definition(
        self, connection: Any, view_name: str, schema: str | None = None, **_: Any
    ) -> Any:
        if definition := _table(connection, view_name, schema).as_select:
            return definition
        raise exc.NoSuchTableError(view_name)

    @reflection.cache
    def get_columns(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> Any:
        return list(map(_column, _columns(connection, table_name, schema)))

    @reflection.cache
    def get_pk_constraint(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> Any:
        """The columns of the sorting key's index, which need not be unique."""
        key = _table(connection, table_name, schema).primary_key.replace("`", "").strip("()").split(", ")
        names = [row.name for row in _columns(connection, table_name, schema) if row.is_in_primary_key]
        names.sort(key=lambda name: key.index(name) if name in key else len(key))
        return {"constrained_columns": names, "name": None}

    @reflection.cache
    def get_foreign_keys(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> Any:
        _table(connection, table_name, schema)
        return []

    get_unique_constraints = get_foreign_keys

    @reflection.cache
    def get_indexes(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> Any:
        sql = "SELECT name, expr, type_full, granularity FROM system.data_skipping_indices"
        columns = {row.name for row in _columns(connection, table_name, schema)}
        indexes = []
        for row in _parts(connection, sql, table_name, schema, "name"):
            names = row.expr.replace("`", "").strip("()").split(", ")
            key = (
                {"column_names": names}
                if columns >= set(names)
                else {"column_names": [None], "expressions": [row.expr]}
            )
            options = {"clickhouse_type": row.type_full, "clickhouse_granularity": row.granularity}
            indexes.append({"name": row.name, "unique": False, **key, "dialect_options": options})
        return indexes

    @reflection.cache
    def get_table_comment(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> Any:
        return {"text": _table(connection, table_name, schema).comment or None}

    @reflection.cache
    def get_table_options(self, connection: Any, table_name: str, schema: str | None = None, **_: Any) -> Any:
        """The engine with all its clauses, as the server writes them."""
        table = _table(connection, table_name, schema)
        return {"clickhouse_engine": table.engine_full or table.engine}
