"""Blocks as a pyarrow Table or a Polars DataFrame. What those lack a type for becomes text."""

from collections.abc import Callable, Sequence
from itertools import chain
from typing import Any

from chnative import _abi
from chnative._abi import Kind, lib
from chnative._block import Block, Column
from chnative._builder import quote
from chnative._types import INTEGERS, Type, column_type, parse_type
from chnative.errors import DataError

_MOST_VARIANTS = 127
_WRAPPERS = {
    Kind.LOW_CARDINALITY: "{}",
    Kind.NULLABLE: "Nullable({})",
    Kind.ARRAY: "Array({})",
    Kind.TUPLE: "Tuple({})",
    Kind.MAP: "Map({})",
}


def to_arrow(blocks: Sequence[Block]) -> Any:
    import pyarrow

    def convert(parts: list[Block]) -> Any:
        return pyarrow.Table.from_batches([pyarrow.record_batch(part) for part in parts])

    fields, arrays = [], []
    for parts in zip(*(block.columns for block in blocks), strict=True):
        first = parts[0]
        usable = _substituted([part._pointer for part in parts], _for_arrow)
        if first._reading.options.is_lossless() or parse_type(usable).contains(_is_dynamic):
            table = convert(_with_option([part._alone() for part in parts], arrow_lossless=True))
        else:
            table = _exported(parts, usable, convert)
        fields.append(table.field(0))
        arrays.append(table.column(0))
    return pyarrow.Table.from_arrays(arrays, schema=pyarrow.schema(fields))


def to_polars(blocks: Sequence[Block]) -> Any:
    import polars

    def convert(parts: list[Block]) -> Any:
        return polars.concat([polars.DataFrame(part).to_series() for part in parts], rechunk=False)

    def series(parts: Sequence[Column]) -> Any:
        type_ = parts[0]._type
        if type_.contains(_is_python_object):
            return polars.Series(parts[0].name, list(chain.from_iterable(parts)), polars.Object)
        made = _exported(parts, _substituted([parts[0]._pointer], _for_polars), convert).alias(parts[0].name)
        wide = {Kind.INT128: "Int128", Kind.UINT128: "UInt128"}.get(type_.plain.kind, "")
        return made.cast(getattr(polars, wide)) if hasattr(polars, wide) else made

    return polars.DataFrame(
        [series(parts) for parts in zip(*(block.columns for block in blocks), strict=True)]
    )


def _exported(parts: Sequence[Column], type_name: str, convert: Callable[[list[Block]], Any]) -> Any:
    blocks = [part._alone(type_name) for part in parts]
    try:
        return convert(blocks)
    except DataError:  # a string that is not UTF-8
        return convert(_with_option(blocks, arrow_strings="binary"))


def _with_option(blocks: list[Block], **options: object) -> list[Block]:
    reading = blocks[0]._reading._replace(options=blocks[0]._reading.options.changed(options))
    return [Block(block._handle, reading) for block in blocks]


def _for_arrow(type_: Type, columns: Sequence[int]) -> str | None:
    if type_.kind in INTEGERS and type_.width > 8:
        return "Decimal(39, 0)" if type_.width == 16 else "String"
    if type_.kind == Kind.DYNAMIC:
        return _variant_of(columns)
    return "String" if type_.kind in (Kind.IPV4, Kind.IPV6) else None


def _for_polars(type_: Type, columns: Sequence[int]) -> str | None:
    is_wide = (type_.kind in INTEGERS and type_.width > 8) or type_.precision > 38
    return "String" if is_wide or type_.kind in (Kind.UUID, Kind.IPV4, Kind.IPV6) else None


def _is_dynamic(type_: Type) -> bool:
    return type_.kind == Kind.DYNAMIC


def _is_python_object(type_: Type) -> bool:
    return type_.kind in (Kind.VARIANT, Kind.DYNAMIC, Kind.JSON) or (
        type_.kind == Kind.TUPLE and not type_.children
    )


def _variant_of(columns: Sequence[int]) -> str | None:
    """For a Dynamic, the Variant of the types that it holds, which Arrow has a union for."""
    names = {
        column_type(child).name
        for column in columns
        for place in range(lib.chn_column_child_count(column))
        if lib.chn_column_rows(child := lib.chn_column_child(column, place))
    }
    return f"Variant({', '.join(sorted(names or ['String']))})" if len(names) <= _MOST_VARIANTS else None


def _substituted(columns: Sequence[int], substitute: Callable[[Type, Sequence[int]], str | None]) -> str:
    """The name of the columns' type, with other types in place of some of those in it."""
    type_ = column_type(columns[0])
    if type_.kind not in _WRAPPERS:
        return substitute(type_, columns) or type_.name
    if type_.kind == Kind.MAP:
        columns = [lib.chn_column_child(column, 0) for column in columns]
    shape = column_type(columns[0])
    places = range(lib.chn_column_child_count(columns[0]))
    children = [[lib.chn_column_child(column, place) for column in columns] for place in places]
    parts = [_substituted(child, substitute) for child in children]
    if parts == [column_type(child[0]).name for child in children]:
        return type_.name
    if type_.kind == Kind.TUPLE and all(shape.child_names):
        names = (quote(name, _abi.QUOTE_IDENTIFIER) for name in shape.child_names)
        parts = [f"{name} {part}" for name, part in zip(names, parts, strict=True)]
    return _WRAPPERS[type_.kind].format(", ".join(parts))
