"""Columns of Python values as trees of buffers, in the shape of the builder's slots."""

import json
import reprlib
from array import array
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date, time
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from itertools import accumulate, chain
from typing import Any
from uuid import UUID

from chnative._abi import NULL_DISCRIMINATOR, Kind
from chnative._infer import infer_type
from chnative._scalars import REFUSALS, pack_fixed, string_bytes
from chnative._types import DATES, DATETIMES, DURATIONS, ENUMS, FLOATS, INTEGERS, Type, parse_type
from chnative.errors import ProgrammingError
from chnative.values import NanoDatetime, Typed

_PLAIN_SEQUENCES = {list, tuple}
_FAMILIES = (INTEGERS, FLOATS, DATES, DATETIMES, DURATIONS, {Kind.STRING, Kind.FIXED_STRING})


@dataclass
class Buffers:
    values: bytes | None = None
    count: int = 0
    width: int = 1
    offsets: bytes | None = None
    rows: int = 0
    children: list["Buffers"] = field(default_factory=list)
    #: For a Dynamic, the type of each child.
    added_types: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Encoder:
    """`time_zone` is for naive datetimes in columns that name none."""

    time_zone: str = ""

    def buffers(self, type_: Type, values: Sequence[Any]) -> Buffers:
        """Raises one of REFUSALS if any value does not fit."""
        return _BY_KIND.get(type_.kind, Encoder._fixed)(self, type_, values)

    def refusal(self, type_: Type, values: Sequence[Any]) -> str | None:
        """Why the values do not fit, if they do not."""
        try:
            self.buffers(type_, values)
        except OverflowError:
            return "it is out of range"
        except RecursionError:
            return "it is nested too deeply"
        except (*REFUSALS, ProgrammingError) as error:
            return str(error)
        return None

    def first_refused(self, type_: Type, values: Sequence[Any]) -> int:
        """Finds the culprit by halving, so that the usual path need not keep count."""
        start, end = 0, len(values)
        while end - start > 1:
            middle = (start + end) // 2
            start, end = (
                (middle, end) if self.refusal(type_, values[start:middle]) is None else (start, middle)
            )
        return start

    def explain(self, type_: Type, value: Any) -> str:
        reason = "it is not Nullable" if value is None else self.refusal(type_, [value])
        return f"{type_.name} cannot take {_brief(value)}: {reason}"

    def alternative(self, type_: Type, value: Any) -> tuple[int, Any]:
        """The type of a Variant that takes a value: its natural one, or one like that, or any."""
        choices = type_.children
        if isinstance(value, Typed):
            names = [choice.name for choice in choices]
            name = parse_type(value.type).name
            if name not in names:
                raise ValueError(f"{name} is not among the types")
            return names.index(name), value.value
        natural = parse_type(infer_type(value, documents=True))
        for i in sorted(range(len(choices)), key=lambda i: _distance(natural, choices[i])):
            if self.refusal(choices[i], [value]) is None:
                return i, value
        raise ValueError("it fits none of the types")

    def _fixed(self, type_: Type, values: Sequence[Any]) -> Buffers:
        return Buffers(pack_fixed(type_, values, self.time_zone), len(values), type_.width)

    def _qbit(self, type_: Type, values: Sequence[Any]) -> Buffers:
        vectors = _sequences(values)
        if set(map(len, vectors)) - {type_.dimension}:
            raise ValueError(f"{type_.dimension} elements are expected")
        data = pack_fixed(type_.children[0], list(chain.from_iterable(vectors)), "")
        return Buffers(data, len(values), type_.dimension * type_.children[0].width)

    def _string(self, type_: Type, values: Sequence[Any]) -> Buffers:
        try:
            data = "".join(values).encode("ascii")
        except (TypeError, UnicodeEncodeError):
            values = list(map(string_bytes, values))
            data = b"".join(values)
        return Buffers(data, len(data), offsets=_offsets(values), rows=len(values))

    def _nullable(self, type_: Type, values: Sequence[Any]) -> Buffers:
        [inner] = type_.children
        filler = _filler(inner)
        nulls = bytes([value is None for value in values])
        filled = [filler if value is None else value for value in values] if any(nulls) else values
        return Buffers(nulls, len(values), children=[self.buffers(inner, filled)])

    def _low_cardinality(self, type_: Type, values: Sequence[Any]) -> Buffers:
        return Buffers(children=[self.buffers(type_.children[0], values)])

    def _array(self, type_: Type, values: Sequence[Any]) -> Buffers:
        lists = _sequences(values)
        elements = self.buffers(type_.children[0], list(chain.from_iterable(lists)))
        return Buffers(offsets=_offsets(lists), rows=len(values), children=[elements])

    def _map(self, type_: Type, values: Sequence[Any]) -> Buffers:
        if set(map(type, values)) != {dict}:
            return self._array(type_, list(map(map_pairs, values)))
        key_type, value_type = type_.children[0].children
        sides = [
            self.buffers(key_type, list(chain.from_iterable(values))),
            self.buffers(value_type, list(chain.from_iterable(map(dict.values, values)))),
        ]
        return Buffers(offsets=_offsets(values), rows=len(values), children=[Buffers(children=sides)])

    def _tuple(self, type_: Type, values: Sequence[Any]) -> Buffers:
        if not set(map(type, values)) <= _PLAIN_SEQUENCES:
            values = [tuple_elements(type_, value) for value in values]
        if set(map(len, values)) - {len(type_.children)}:
            raise ValueError(f"{len(type_.children)} elements are expected")
        if not type_.children:
            return Buffers(b"", len(values), width=0)
        children = enumerate(type_.children)
        return Buffers(
            children=[self.buffers(child, [value[i] for value in values]) for i, child in children]
        )

    def _variant(self, type_: Type, values: Sequence[Any]) -> Buffers:
        chosen = [None if value is None else self.alternative(type_, value) for value in values]
        return self._split(type_.children, chosen)

    def _dynamic(self, type_: Type, values: Sequence[Any]) -> Buffers:
        types: dict[str, tuple[int, Type]] = {}

        def choose(value: Any) -> tuple[int, Any]:
            natural = parse_type(infer_type(value, documents=True))
            if natural.kind in (Kind.NULLABLE, Kind.VARIANT, Kind.DYNAMIC, Kind.NOTHING):
                raise ValueError(f"{natural.name} is not the type of one value")
            return types.setdefault(natural.name, (len(types), natural))[0], unwrap(value)

        chosen = [None if value is None else choose(value) for value in values]
        buffers = self._split([natural for _, natural in types.values()], chosen)
        buffers.added_types = list(types)
        return buffers

    def _split(self, types: Sequence[Type], chosen: list[tuple[int, Any] | None]) -> Buffers:
        groups: list[list[Any]] = [[] for _ in types]
        for index, value in filter(None, chosen):
            groups[index].append(value)
        discriminators = array("I", [choice[0] if choice else NULL_DISCRIMINATOR for choice in chosen])
        children = [self.buffers(child, group) for child, group in zip(types, groups, strict=True)]
        return Buffers(discriminators.tobytes(), len(chosen), discriminators.itemsize, children=children)

    def _json(self, type_: Type, values: Sequence[Any]) -> Buffers:
        # The server reads the text, and would cut what its typed paths cannot hold.
        for path, child in zip(type_.child_names, type_.children, strict=True):
            found = [value for document in values for value in _at_path(document, path)]
            if reason := self.refusal(child, [v for v in found if v is not None and not isinstance(v, str)]):
                raise ValueError(f"at the path {path!r}, {reason}")
        return self._string(type_, list(map(json_text, values)))


_BY_KIND: dict[Kind, Callable[[Encoder, Type, Sequence[Any]], Buffers]] = {
    Kind.QBIT: Encoder._qbit,
    Kind.STRING: Encoder._string,
    Kind.AGGREGATE_FUNCTION: Encoder._string,
    Kind.NULLABLE: Encoder._nullable,
    Kind.LOW_CARDINALITY: Encoder._low_cardinality,
    Kind.ARRAY: Encoder._array,
    Kind.MAP: Encoder._map,
    Kind.TUPLE: Encoder._tuple,
    Kind.VARIANT: Encoder._variant,
    Kind.DYNAMIC: Encoder._dynamic,
    Kind.JSON: Encoder._json,
}


def unwrap(value: Any) -> Any:
    """A value without the Typed wrappers that have served to infer its type."""
    if isinstance(value, Typed):
        return value.value
    return tuple(map(unwrap, value)) if type(value) is tuple else value


def elements_of(value: Any) -> Sequence[Any]:
    if isinstance(value, str | bytes | bytearray | Mapping) or not isinstance(value, Collection):
        raise TypeError("a list is expected")
    return list(value)


def map_pairs(value: Any) -> Sequence[Any]:
    return list(value.items()) if isinstance(value, Mapping) else elements_of(value)


def tuple_elements(type_: Type, value: Any) -> Sequence[Any]:
    if isinstance(value, Mapping) and all(type_.child_names):
        if value.keys() != set(type_.child_names):
            raise ValueError(f"the keys {list(type_.child_names)} are expected")
        return [value[name] for name in type_.child_names]
    if isinstance(value, str | bytes | bytearray) or not isinstance(value, Sequence):
        raise TypeError("a tuple is expected")
    return value


def json_text(value: Any) -> str | bytes:
    if isinstance(value, str | bytes):
        return value
    if not isinstance(value, Mapping):
        raise TypeError("a dict is expected")
    return _JSON.encode(value)


def _json_value(value: Any) -> Any:
    if isinstance(value, NanoDatetime):
        raise ValueError("it would lose precision")
    if isinstance(value, date | time):
        return value.isoformat()
    if isinstance(value, Decimal):
        return format(value, "f")
    if isinstance(value, UUID | IPv4Address | IPv6Address):
        return str(value)
    if isinstance(value, Mapping):
        return dict(value)
    raise TypeError(f"JSON has no form for a {type(value).__name__}")


_JSON = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=_json_value)


def _at_path(node: Any, path: str) -> Iterator[Any]:
    """A dot may stand for a level, or be part of a key."""
    if not isinstance(node, Mapping):
        return
    if path in node:
        yield node[path]
    for dot, letter in enumerate(path):
        if letter == "." and path[:dot] in node:
            yield from _at_path(node[path[:dot]], path[dot + 1 :])


def _sequences(values: Sequence[Any]) -> Sequence[Sequence[Any]]:
    return values if set(map(type, values)) <= _PLAIN_SEQUENCES else list(map(elements_of, values))


def _offsets(values: Sequence[Any]) -> bytes:
    return array("Q", accumulate(map(len, values), initial=0)).tobytes()


def _filler(type_: Type) -> Any:
    """A value that the type takes, to lie under a NULL."""
    kind = type_.kind
    if kind in (Kind.NULLABLE, Kind.NOTHING, Kind.VARIANT, Kind.DYNAMIC):
        return None
    if kind == Kind.LOW_CARDINALITY:
        return _filler(type_.children[0])
    if kind == Kind.TUPLE:
        return tuple(map(_filler, type_.children))
    if kind == Kind.QBIT:
        return [0.0] * type_.dimension
    if kind in ENUMS:
        return min(type_.labels)
    return _FILLERS.get(kind, 0)


_FILLERS: dict[Kind, Any] = {
    **dict.fromkeys(FLOATS, 0.0),
    **dict.fromkeys((Kind.STRING, Kind.FIXED_STRING, Kind.AGGREGATE_FUNCTION), ""),
    **dict.fromkeys((Kind.ARRAY, Kind.MAP), ()),
    Kind.UUID: UUID(int=0),
    Kind.JSON: "{}",
}


def _distance(natural: Type, choice: Type) -> int:
    if choice.kind == Kind.LOW_CARDINALITY:
        choice = choice.children[0]
    if choice.name == natural.name:
        return 0
    if choice.kind == natural.kind:
        return 1
    if any(choice.kind in family and natural.kind in family for family in _FAMILIES):
        return 2
    # A number is a number before it is a date, a label or an address.
    return 3 if choice.kind in FLOATS or choice.kind == Kind.DECIMAL else 4


def _brief(value: Any) -> str:
    if isinstance(value, int) and value.bit_length() > 512:
        return f"an integer of {value.bit_length()} bits"
    shortener = reprlib.Repr()
    shortener.maxother = shortener.maxlong = shortener.maxstring = 100
    return shortener.repr(value)
