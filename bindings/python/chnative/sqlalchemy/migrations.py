"""Alembic's operations."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from alembic.ddl import base
from alembic.ddl.impl import DefaultImpl
from sqlalchemy.ext.compiler import compiles

from chnative import _types
from chnative.sqlalchemy.generic_types import or_null
from chnative.sqlalchemy.types import Native


class Operations(DefaultImpl):
    __dialect__ = "clickhouse"

    def version_table_impl(self, **keywords: Any) -> sa.Table:
        # Alembic updates the version, and a sorting key cannot be updated.
        table = super().version_table_impl(**keywords)
        table.dialect_options["clickhouse"]["order_by"] = []
        return table

    def alter_column(self, table_name: str, column_name: str, **changes: Any) -> None:
        # NULL is part of the type.
        type_, nullable = changes.pop("type_", None), changes.pop("nullable", None)
        if type_ is not None or nullable is not None:
            given = type_ if type_ is not None else changes.get("existing_type")
            if given is None:
                raise ValueError(f"changing whether {column_name} is nullable needs its existing_type")
            spelling = self._spelling(sa.types.to_instance(given))
            if nullable is False:
                spelling = _types.parse_type(spelling).name.replace(
                    f"Nullable({_plain(spelling)})", _plain(spelling)
                )
            elif nullable or (
                changes.get("existing_nullable") is not False and not isinstance(given, Native)
            ):
                spelling = or_null(spelling)
            self._exec(_ModifyColumn(table_name, column_name, spelling, changes.get("schema")))
        super().alter_column(table_name, column_name, **changes)

    def compare_type(self, inspector_column: Any, metadata_column: Any) -> bool:
        return _plain(self._spelling(inspector_column.type)) != _plain(self._spelling(metadata_column.type))

    def render_type(self, type_obj: Any, autogen_context: Any) -> Any:
        if not isinstance(type_obj, Native):
            return False
        autogen_context.imports.add("import chnative.sqlalchemy")
        return f"chnative.sqlalchemy.types.{type_obj!r}"

    def _spelling(self, type_: Any) -> str:
        return self.dialect.type_compiler_instance.process(type_)


def _plain(spelling: str) -> str:
    return _types.parse_type(spelling).plain.name


class _ModifyColumn(base.AlterColumn):
    def __init__(self, table: str, column: str, change: str, schema: str | None) -> None:
        super().__init__(table, column, schema=schema)
        self.change = change


def _alter(element: Any, compiler: Any, action: str, change: str) -> str:
    table = base.alter_table(compiler, element.table_name, element.schema)
    return f"{table} {action} COLUMN {base.format_column_name(compiler, element.column_name)} {change}"


@compiles(_ModifyColumn, "clickhouse")
def _modify_column(element: _ModifyColumn, compiler: Any, **_: Any) -> str:
    return _alter(element, compiler, "MODIFY", compiler._expression(element.change))


@compiles(base.ColumnName, "clickhouse")
def _rename_column(element: Any, compiler: Any, **_: Any) -> str:
    return _alter(element, compiler, "RENAME", f"TO {base.format_column_name(compiler, element.newname)}")


@compiles(base.ColumnComment, "clickhouse")
def _comment_column(element: Any, compiler: Any, **_: Any) -> str:
    return _alter(element, compiler, "COMMENT", compiler._string(element.comment or ""))


@compiles(base.ColumnDefault, "clickhouse")
def _set_default(element: Any, compiler: Any, **_: Any) -> str:
    if element.default is None:
        return _alter(element, compiler, "MODIFY", "REMOVE DEFAULT")
    return _alter(
        element, compiler, "MODIFY", f"DEFAULT {base.format_server_default(compiler, element.default)}"
    )


@compiles(base.RenameTable, "clickhouse")
def _rename_table(element: Any, compiler: Any, **_: Any) -> str:
    old, new = (
        base.format_table_name(compiler, name, element.schema)
        for name in (element.table_name, element.new_table_name)
    )
    return f"RENAME TABLE {old} TO {new}"
