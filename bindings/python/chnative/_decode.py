"""Columns as lists of Python values, each made from whole buffers."""

import json
import struct
from collections.abc import Callable, Sequence
from contextlib import suppress
from ctypes import c_void_p
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from ipaddress import IPv4Address, IPv6Address
from itertools import islice, pairwise, repeat
from typing import Any
from uuid import UUID

from chnative import _times
from chnative._abi import NULL_DISCRIMINATOR, Kind, Layout, lib
from chnative._calls import Function, call, get_text, view
from chnative._types import DATES, DURATIONS, ENUMS, FLOATS, Type, column_type
from chnative.errors import DataError

# Nonzero for each row under a NULL, whose bytes may mean nothing.
Hidden = Sequence[int] | None


@dataclass(frozen=True)
class Decoder:
    """`time_zone` is for columns that name none. `binary` leaves strings as bytes."""

    time_zone: str = ""
    binary: bool = False

    def values(self, column: int, hidden: Hidden = None) -> list[Any]:
        rows = lib.chn_column_rows(column)
        if rows == 0:
            return []
        return _BY_LAYOUT[lib.chn_column_layout(column)](self, column, rows, hidden)

    def _children(self, column: int, hidden: Hidden = None) -> list[list[Any]]:
        places = range(lib.chn_column_child_count(column))
        return [self.values(lib.chn_column_child(column, i), hidden) for i in places]

    def _fixed(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        type_, width = column_type(column), lib.chn_column_width(column)
        if type_.kind == Kind.NOTHING:
            return [None] * rows
        data = view(buffer_address(lib.chn_column_values, column, width), rows * width)
        if type_.kind == Kind.QBIT:
            elements, step = _floats(type_.children[0], data), type_.dimension
            return [elements[start : start + step] for start in range(0, len(elements), step)]
        if type_.kind in FLOATS:
            return _floats(type_, data)
        if type_.kind == Kind.UUID:
            return [UUID(int=high << 64 | low) for high, low in struct.iter_unpack("<QQ", data)]
        if type_.kind == Kind.IPV6:
            return list(map(IPv6Address, _cells(data, width)))
        if type_.kind in (Kind.FIXED_STRING, Kind.AGGREGATE_FUNCTION):
            return _cells(data, width)
        integers = _integers(type_, data)
        if type_.kind == Kind.DATETIME:
            zone = _times.find_zone(type_.time_zone or self.time_zone)
            return list(map(datetime.fromtimestamp, integers, repeat(zone)))
        convert = self._converter(type_)
        return _convert(convert, integers, hidden, type_) if convert else integers

    def _converter(self, type_: Type) -> Callable[[int], Any] | None:
        """What makes a value of one of the integers that the type stores."""
        kind, tick, labels, exponent = type_.kind, type_.tick, type_.labels, f"e-{type_.scale}"
        if kind == Kind.BOOL:
            return bool
        if kind == Kind.IPV4:
            return IPv4Address
        if kind == Kind.DECIMAL:
            # Arithmetic would round to the precision of the thread's context.
            return lambda units: Decimal(f"{units}{exponent}")
        if kind in ENUMS:
            return lambda value: labels.get(value, value)
        if kind in DATES:
            return lambda days: date.fromordinal(days + _times.EPOCH_DAY)
        if kind == Kind.DATETIME64:
            zone = _times.find_zone(type_.time_zone or self.time_zone)
            return lambda ticks: _times.make_datetime(ticks * tick, zone)
        if kind in DURATIONS and tick:
            return lambda ticks: _times.make_timedelta(ticks * tick)
        return None

    def _strings(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        offsets_at, bytes_at = c_void_p(), c_void_p()
        call(lib.chn_column_strings, column, offsets_at, bytes_at)
        offsets = _items(offsets_at.value, rows + 1, "Q")
        data = bytes(view(bytes_at.value, offsets[-1]))
        kind = column_type(column).kind
        as_text = kind == Kind.STRING and not self.binary
        if as_text and data.isascii():
            return _slices(data.decode("ascii"), offsets)
        cells = _slices(data, offsets)
        if kind == Kind.JSON:
            return [json.loads(cell.decode("utf-8", "surrogateescape") or "{}") for cell in cells]
        if not as_text:
            return cells
        try:
            return list(map(bytes.decode, cells))
        except UnicodeDecodeError:
            return list(map(_text_if_valid, cells))

    def _nullable(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        nulls = bytes(view(buffer_address(lib.chn_column_nulls, column), rows))
        [values] = self._children(column, nulls)
        if nulls.count(0) == rows:
            return values
        return [None if null else value for null, value in zip(nulls, values, strict=True)]

    def _array(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        if column_type(column).kind != Kind.MAP:
            return self._lists(column, rows)
        keys, values = self._children(lib.chn_column_child(column, 0))
        offsets = _items(buffer_address(lib.chn_column_offsets, column), rows + 1, "Q")
        pairs = zip(keys, values, strict=True)
        with suppress(TypeError):
            maps = [
                dict(islice(pairs, end - start)) if end > start else {} for start, end in pairwise(offsets)
            ]
            if sum(map(len, maps)) == len(keys):
                return maps
        return list(map(_dict_if_lossless, _slices(list(zip(keys, values, strict=True)), offsets)))

    def _lists(self, column: int, rows: int) -> list[Any]:
        [elements] = self._children(column)
        return _slices(elements, _items(buffer_address(lib.chn_column_offsets, column), rows + 1, "Q"))

    def _tuple(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        children = self._children(column, hidden)
        return list(zip(*children, strict=True)) if children else [()] * rows

    def _dictionary(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        width = lib.chn_column_width(column)
        address = buffer_address(lib.chn_column_indexes, column, width)
        [keys] = self._children(column)
        return [keys[index] for index in _items(address, rows, {1: "B", 2: "H", 4: "I", 8: "Q"}[width])]

    def _variant(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        discriminators, positions = c_void_p(), c_void_p()
        call(lib.chn_column_variants, column, discriminators, positions)
        children = self._children(column)
        places = zip(_items(discriminators.value, rows, "I"), _items(positions.value, rows, "I"), strict=True)
        return [None if child == NULL_DISCRIMINATOR else children[child][row] for child, row in places]

    def _object(self, column: int, rows: int, hidden: Hidden) -> list[Any]:
        typed_paths, others = len(column_type(column).children), lib.chn_column_child_count(column) - 1
        documents = self._lists(lib.chn_column_child(column, others), rows)
        for i in range(others):
            path = get_text(lib.chn_column_child_name, column, i)
            values = self.values(lib.chn_column_child(column, i), hidden)
            for document, value in zip(documents, values, strict=True):
                if value is not None or i < typed_paths:
                    document.append((path, value))
        return list(map(_nest, documents))


_BY_LAYOUT: dict[int, Callable[[Decoder, int, int, Hidden], list[Any]]] = {
    Layout.FIXED: Decoder._fixed,
    Layout.STRING: Decoder._strings,
    Layout.NULLABLE: Decoder._nullable,
    Layout.ARRAY: Decoder._array,
    Layout.TUPLE: Decoder._tuple,
    Layout.DICTIONARY: Decoder._dictionary,
    Layout.VARIANT: Decoder._variant,
    Layout.OBJECT: Decoder._object,
}


def buffer_address(accessor: Function, column: int, *width: int) -> int:
    address = c_void_p()
    call(accessor, column, *width, address)
    return address.value or 0


def _items(address: int | None, count: int, code: Any) -> list[int]:
    items: list[int] = view(address, count * struct.calcsize(code)).cast(code).tolist()
    return items


def _slices(whole: Sequence[Any], offsets: list[int]) -> list[Any]:
    return [whole[start:end] for start, end in pairwise(offsets)]


def _cells(data: memoryview, width: int) -> list[bytes]:
    return [cell for (cell,) in struct.iter_unpack(f"{width}s", data)]


def _integers(type_: Type, data: memoryview) -> list[int]:
    code: Any = type_.integer_code
    if not code:
        signed = type_.signed
        return [int.from_bytes(cell, "little", signed=signed) for cell in _cells(data, type_.width)]
    integers: list[int] = data.cast(code).tolist()
    return integers


def _floats(type_: Type, data: memoryview) -> list[Any]:
    if type_.kind == Kind.BFLOAT16:
        # The upper half of a Float32.
        widened = memoryview(bytearray(2 * len(data)))
        widened.cast("H")[1::2] = data.cast("H")
        data = widened
    return data.cast("d").tolist() if type_.kind == Kind.FLOAT64 else data.cast("f").tolist()


def _convert(convert: Callable[[int], Any], integers: list[int], hidden: Hidden, type_: Type) -> list[Any]:
    try:
        return list(map(convert, integers))
    except (OverflowError, ValueError):
        pass
    values = []
    for row, integer in enumerate(integers):
        try:
            values.append(None if hidden and hidden[row] else convert(integer))
        except (OverflowError, ValueError):
            raise DataError(
                f"the {type_.name} that is stored as {integer} is beyond Python's range"
            ) from None
    return values


def _text_if_valid(cell: bytes) -> str | bytes:
    try:
        return cell.decode()
    except UnicodeDecodeError:
        return cell


def _dict_if_lossless(pairs: list[tuple[Any, Any]]) -> Any:
    try:
        mapping = dict(pairs)
    except TypeError:
        return pairs
    return mapping if len(mapping) == len(pairs) else pairs


def _nest(entries: list[tuple[str | bytes, Any]]) -> dict[str, Any]:
    """Dotted paths as nested dicts. Beside a value at `a`, the path `a.b` stays one key."""
    flat = {p if isinstance(p, str) else p.decode(errors="surrogateescape"): value for p, value in entries}
    document: dict[str, Any] = {}
    for path in sorted(flat):
        node, start = document, 0
        while (dot := path.find(".", start)) >= 0 and path[:dot] not in flat:
            node, start = node.setdefault(path[start:dot], {}), dot + 1
        node[path[start:]] = flat[path]
    return document
