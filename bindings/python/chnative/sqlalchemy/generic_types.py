"""SQLAlchemy's own types: the ClickHouse type of each, and the values that they promise."""

from __future__ import annotations

from collections.abc import Callable
from datetime import datetime
from decimal import Decimal
from typing import Any

from sqlalchemy import types
from sqlalchemy.sql.compiler import GenericTypeCompiler

from chnative import _types
from chnative._abi import Kind
from chnative.sqlalchemy.types import Enum, Native

Processor = Callable[[Any], Any]

_NEVER_NULL = {Kind.ARRAY, Kind.MAP, Kind.TUPLE, Kind.JSON, Kind.AGGREGATE_FUNCTION}
_SPELLINGS = {
    "Int16": ["SMALLINT"],
    "Int32": ["INTEGER"],
    "Int64": ["BIGINT"],
    "Bool": ["BOOLEAN"],
    "Float32": ["REAL"],
    "Float64": ["DOUBLE", "DOUBLE_PRECISION"],
    "Date32": ["DATE"],
    "Time64(6)": ["TIME"],
    "DateTime64(6)": ["DATETIME", "TIMESTAMP"],
    # ClickHouse's JSON holds only objects, and drops their nulls.
    "String": [
        "CHAR",
        "NCHAR",
        "VARCHAR",
        "NVARCHAR",
        "TEXT",
        "CLOB",
        "NCLOB",
        "BLOB",
        "BINARY",
        "VARBINARY",
        "JSON",
    ],
}


def or_null(spelling: str) -> str:
    """The type that takes NULL too, if there is one."""
    parsed = _types.parse_type(spelling)
    if parsed.nullable or parsed.kind in _NEVER_NULL:
        return spelling
    if parsed.kind == Kind.LOW_CARDINALITY:
        return f"LowCardinality(Nullable({parsed.plain.name}))"
    return f"Nullable({spelling})"


class TypeCompiler(GenericTypeCompiler):
    def process(self, type_: types.TypeEngine[Any], **keywords: Any) -> str:
        return type_.spelling if isinstance(type_, Native) else super().process(type_, **keywords)

    def visit_FLOAT(self, type_: types.Float[Any], **_: Any) -> str:
        return "Float32" if type_.precision is not None and type_.precision <= 24 else "Float64"

    def visit_NUMERIC(self, type_: types.Numeric[Any], **_: Any) -> str:
        if type_.precision is None:
            return "Decimal(38, 10)"
        return f"Decimal({type_.precision}, {type_.scale or 0})"

    def visit_DECIMAL(self, type_: types.Numeric[Any], **_: Any) -> str:
        return self.visit_NUMERIC(type_)

    def visit_enum(self, type_: Any, **_: Any) -> str:
        if not type_.native_enum:
            return "String"
        return self.process(Enum({label: value for value, label in enumerate(type_.enums, 1)}))

    def visit_ARRAY(self, type_: types.ARRAY[Any], **_: Any) -> str:
        depth = type_.dimensions or 1
        return "Array(" * depth + self.process(type_.item_type) + ")" * depth


def _writing(spelling: str) -> Callable[..., str]:
    return lambda *_, **__: spelling


for _spelling, _names in _SPELLINGS.items():
    for _name in _names:
        setattr(TypeCompiler, f"visit_{_name}", _writing(_spelling))


class _DateTime(types.DateTime):
    def result_processor(self, *_: Any) -> Processor | None:
        # A naive value was stored by the column's clock, and comes back by the same.
        return None if self.timezone else lambda value: value and value.replace(tzinfo=None)


class _Time(types.Time):
    def result_processor(self, *_: Any) -> Processor:
        return lambda length: None if length is None else (datetime.min + length).time()


class _Binary(types.LargeBinary):
    def result_processor(self, *_: Any) -> Processor:
        return lambda value: value.encode() if isinstance(value, str) else value


class _Numeric(types.Numeric[Any]):
    def result_processor(self, *_: Any) -> Processor:
        # The server gives a float for a literal or an average.
        kind: Any = Decimal if self.asdecimal else float
        return lambda value: value if value is None or isinstance(value, kind) else kind(str(value))


class _Array(types.ARRAY[Any]):
    def literal_processor(self, dialect: Any) -> Processor:
        write_element = self.item_type.dialect_impl(dialect).literal_processor(dialect) or str

        def write(value: Any) -> str:
            return (
                f"[{', '.join(map(write, value))}]"
                if isinstance(value, list | tuple)
                else write_element(value)
            )

        return write


COLSPECS: dict[type[Any], type[Any]] = {
    types.DateTime: _DateTime,
    types.Time: _Time,
    types.Numeric: _Numeric,
    types.Float: types.Float,
    types.ARRAY: _Array,
    types._Binary: _Binary,
}
