"""The library's type trees, copied into Python once for each type."""

import functools
from collections.abc import Callable
from dataclasses import dataclass, replace

from chnative import _abi
from chnative._abi import Kind, Unit, lib
from chnative._builder import finish, new_builder
from chnative._calls import get_text

INTEGERS = frozenset(Kind[f"{sign}INT{8 << size}"] for sign in ("", "U") for size in range(6))
FLOATS = frozenset({Kind.BFLOAT16, Kind.FLOAT32, Kind.FLOAT64})
ENUMS = frozenset({Kind.ENUM8, Kind.ENUM16})
DATES = frozenset({Kind.DATE, Kind.DATE32})
DATETIMES = frozenset({Kind.DATETIME, Kind.DATETIME64})
DURATIONS = frozenset({Kind.TIME, Kind.TIME64, Kind.INTERVAL})

# Kinds that take the same Python values as a plainer one.
_ALIKE = {
    Kind.NESTED: Kind.ARRAY,
    Kind.POINT: Kind.TUPLE,
    Kind.MULTI_POINT: Kind.ARRAY,
    Kind.RING: Kind.ARRAY,
    Kind.LINE_STRING: Kind.ARRAY,
    Kind.MULTI_LINE_STRING: Kind.ARRAY,
    Kind.POLYGON: Kind.ARRAY,
    Kind.MULTI_POLYGON: Kind.ARRAY,
    Kind.GEOMETRY: Kind.VARIANT,
}

_MOST_KNOWN_TYPES = 4096


@dataclass(frozen=True, eq=False)
class Type:
    name: str
    kind: Kind
    children: tuple["Type", ...]
    child_names: tuple[str, ...]
    width: int
    precision: int
    scale: int
    dimension: int
    interval_unit: Unit
    signed: bool

    @property
    def plain(self) -> "Type":
        """Without LowCardinality and Nullable."""
        return self.children[0].plain if self.kind in (Kind.LOW_CARDINALITY, Kind.NULLABLE) else self

    @property
    def nullable(self) -> bool:
        if self.kind == Kind.LOW_CARDINALITY:
            return self.children[0].nullable
        return self.kind in (Kind.NULLABLE, Kind.VARIANT, Kind.DYNAMIC)

    def contains(self, test: Callable[["Type"], bool]) -> bool:
        parts = () if self.kind == Kind.AGGREGATE_FUNCTION else self.children
        return test(self) or any(part.contains(test) for part in parts)


_known: dict[str, Type] = {}


def column_type(column: int) -> Type:
    return _copy(lib.chn_column_type(column))


@functools.lru_cache(maxsize=256)
def parse_type(name: str) -> Type:
    block = finish(new_builder(None, [("value", name)]))
    return column_type(lib.chn_block_column(block, 0))


def _copy(pointer: int) -> Type:
    name = get_text(lib.chn_type_text, pointer, _abi.TYPE_NAME)
    known = _known.get(name)
    if known is None:
        if len(_known) >= _MOST_KNOWN_TYPES:
            _known.clear()
        known = _known[name] = _describe(pointer, name)
    return known


def _describe(pointer: int, name: str) -> Type:
    kind = Kind(lib.chn_type_kind(pointer))
    places = range(lib.chn_type_child_count(pointer))
    children = tuple(_copy(lib.chn_type_child(pointer, i)) for i in places)
    if kind == Kind.SIMPLE_AGGREGATE_FUNCTION:
        return replace(children[0], name=name)

    number = functools.partial(lib.chn_type_number, pointer)
    return Type(
        name=name,
        kind=_ALIKE.get(kind, kind),
        children=children,
        child_names=tuple(get_text(lib.chn_type_child_name, pointer, i) for i in places),
        width=number(_abi.TYPE_WIDTH),
        precision=number(_abi.TYPE_PRECISION),
        scale=number(_abi.TYPE_SCALE),
        dimension=number(_abi.TYPE_DIMENSION),
        interval_unit=Unit(number(_abi.TYPE_INTERVAL_UNIT)),
        signed=number(_abi.TYPE_STORAGE) == _abi.STORAGE_SIGNED,
    )
