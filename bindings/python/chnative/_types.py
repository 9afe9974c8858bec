"""The library's type trees, copied into Python once for each type."""

import functools
from ctypes import c_int32
from dataclasses import dataclass, replace

from chnative import _abi
from chnative._abi import Kind, lib
from chnative._calls import call, create, get_text, sized

SIGNED_INTEGERS = frozenset(Kind[f"INT{bits}"] for bits in (8, 16, 32, 64, 128, 256))
INTEGERS = SIGNED_INTEGERS | {Kind[f"UINT{bits}"] for bits in (8, 16, 32, 64, 128, 256)}
FLOATS = frozenset({Kind.BFLOAT16, Kind.FLOAT32, Kind.FLOAT64})
ENUMS = frozenset({Kind.ENUM8, Kind.ENUM16})
DATES = frozenset({Kind.DATE, Kind.DATE32})
DATETIMES = frozenset({Kind.DATETIME, Kind.DATETIME64})
DURATIONS = frozenset({Kind.TIME, Kind.TIME64, Kind.INTERVAL})
_UNSIGNED = (INTEGERS - SIGNED_INTEGERS) | {Kind.BOOL, Kind.DATE, Kind.DATETIME, Kind.IPV4}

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

# Nanoseconds in each interval unit. Months, quarters and years have no fixed length.
_INTERVAL_UNITS = (1, 10**3, 10**6, *(seconds * 10**9 for seconds in (1, 60, 3600, 86400, 604800)), 0, 0, 0)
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
    #: Nanoseconds in one stored unit of a time or an interval, or 0 if that varies.
    tick: int
    time_zone: str
    labels: dict[int, str]

    @property
    def signed(self) -> bool:
        return self.kind not in _UNSIGNED

    @property
    def integer_code(self) -> str | None:
        """The `struct` code of the integers that it stores, unless they are too wide for one."""
        code = {1: "b", 2: "h", 4: "i", 8: "q"}.get(self.width)
        return code if self.signed or not code else code.upper()

    @functools.cached_property
    def label_values(self) -> dict[object, int]:
        """An Enum's values, by label and by themselves."""
        return {key: value for value, label in self.labels.items() for key in (label, value)}


_known: dict[str, Type] = {}


def column_type(column: int) -> Type:
    return _copy(lib.chn_column_type(column))


@functools.lru_cache(maxsize=256)
def parse_type(name: str) -> Type:
    builder = create(lib.chn_builder_new, lib.chn_builder_free, None)
    call(lib.chn_builder_add_column, builder, *sized("value"), *sized(name))
    block = create(lib.chn_builder_finish, lib.chn_block_free, builder)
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
    labels, value = {}, c_int32()
    for i in range(number(_abi.TYPE_ENUM_COUNT)):
        label = get_text(lib.chn_type_enum_entry, pointer, i, value)
        labels[value.value] = label
    scale = number(_abi.TYPE_SCALE)
    tick = _INTERVAL_UNITS[number(_abi.TYPE_INTERVAL_UNIT)] if kind == Kind.INTERVAL else 10**9 // 10**scale
    return Type(
        name=name,
        kind=_ALIKE.get(kind, kind),
        children=children,
        child_names=tuple(get_text(lib.chn_type_child_name, pointer, i) for i in places),
        width=number(_abi.TYPE_WIDTH),
        precision=number(_abi.TYPE_PRECISION),
        scale=scale,
        dimension=number(_abi.TYPE_DIMENSION),
        tick=tick,
        time_zone=get_text(lib.chn_type_text, pointer, _abi.TYPE_TIME_ZONE),
        labels=labels,
    )
