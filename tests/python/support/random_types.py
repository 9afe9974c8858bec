"""Random nested types, and random values of them.

Each type can put a value into a builder, give a list of values to a slot as buffers, and encode a value as
RowBinary. That last shares no code with the library, so a server that is given both can judge the other two.
"""

import struct
from itertools import accumulate

from support.calls import chn
from support.streams import sized, uint64s, varuint

NULL_DISCRIMINATOR = 0xFFFFFFFF


def set_values(slot, items, width):
    chn.slot_set_values(slot, b"".join(items), len(items), width, None, None)


def set_offsets(slot, items):
    slot.set_offsets(uint64s(0, *accumulate(map(len, items))), len(items), None, None)


def set_strings(slot, strings):
    set_offsets(slot, strings)
    slot.set_values(b"".join(strings), sum(map(len, strings)), 1, None, None)


def listed(items):
    return varuint(len(items)) + b"".join(items)


class Number:
    """Anything stored as an integer. `text` spells a stored value, if put_text is to be tried."""

    def __init__(self, name, tag, width, low, high, text=None, counts=True):
        self.name, self.tag, self.width, self.low, self.high = name, tag, width, low, high
        self.text, self.counts = text, counts

    def draw(self, rng):
        small = min(max(rng.randint(-9, 9), self.low), self.high)
        return rng.choice([self.low, self.high, small, rng.randint(self.low, self.high)])

    def encode(self, value):
        return value.to_bytes(self.width, "little", signed=value < 0)

    def put(self, builder, value, rng):
        ways = [lambda: builder.put_raw(self.encode(value))]
        if self.text:
            ways.append(lambda: builder.put_text(self.text(value)))
        # Nine or ten digits could be seconds.
        counts = self.counts and not (self.name.startswith("DateTime64") and 10**8 <= value < 10**10)
        if counts and -(2**63) <= value < 2**63:
            ways.append(lambda: builder.put_int(value))
        if counts and 0 <= value < 2**64:
            ways.append(lambda: builder.put_uint(value))
        rng.choice(ways)()

    def fill(self, slot, values, rng):
        set_values(slot, [self.encode(value) for value in values], self.width)


class Enum(Number):
    def __init__(self, width, labels):
        entries = ", ".join(f"'{label}' = {value}" for value, label in labels.items())
        super().__init__(f"Enum{8 * width}({entries})", b"", width, 0, 0, labels.get)
        self.tag = bytes([0x16 + width]) + listed([sized(labels[v]) + self.encode(v) for v in labels])
        self.values = list(labels)

    def draw(self, rng):
        return rng.choice(self.values)


class Float(Number):
    def __init__(self, name, tag, width):
        super().__init__(name, tag, width, 0, 0)

    def draw(self, rng):
        return rng.choice([0.5, float("inf"), rng.randint(1, 255) * 2.0 ** rng.randint(-90, 90), -3.0])

    def encode(self, value):
        return struct.pack("<d" if self.width == 8 else "<f", value)[-self.width :]

    def put(self, builder, value, rng):
        rng.choice([builder.put_double, lambda value: builder.put_text(repr(value))])(value)


class FixedBytes(Number):
    def __init__(self, name, tag, width):
        super().__init__(name, tag, width, 0, 256**width - 1, counts=False)


class String:
    name, tag = "String", b"\x15"

    def draw(self, rng):
        return rng.choice([b"", b"a", "é\0漢".encode(), rng.randbytes(rng.choice([3, 17, 130]))])

    def encode(self, value):
        return sized(value)

    def put(self, builder, value, rng):
        rng.choice([builder.put_text, builder.put_raw])(value)

    def fill(self, slot, values, rng):
        set_strings(slot, values)


class Nullable:
    def __init__(self, inner):
        self.inner, self.name, self.tag = inner, f"Nullable({inner.name})", b"\x23" + inner.tag

    def draw(self, rng):
        return None if rng.random() < 0.3 else self.inner.draw(rng)

    def encode(self, value):
        return b"\1" if value is None else b"\0" + self.inner.encode(value)

    def put(self, builder, value, rng):
        builder.put_null() if value is None else self.inner.put(builder, value, rng)

    def fill(self, slot, values, rng):
        set_values(slot, [bytes([value is None]) for value in values], 1)
        self.inner.fill(slot.child(0), [self.inner.draw(rng) if v is None else v for v in values], rng)


class LowCardinality:
    def __init__(self, inner):
        self.inner, self.name, self.tag = inner, f"LowCardinality({inner.name})", b"\x26" + inner.tag
        self.draw, self.encode, self.put = inner.draw, inner.encode, inner.put

    def fill(self, slot, values, rng):
        if rng.random() < 0.5:
            return self.inner.fill(slot.child(0), values, rng)
        keys = [self.inner.draw(rng), *dict.fromkeys(values)]
        width = rng.choice([2, 4, 8])
        set_values(slot, [keys.index(value).to_bytes(width, "little") for value in values], width)
        return self.inner.fill(slot.child(0), keys, rng)


class Array:
    def __init__(self, inner):
        self.inner, self.name, self.tag = inner, f"Array({inner.name})", b"\x1e" + inner.tag

    def draw(self, rng):
        return [self.inner.draw(rng) for _ in range(rng.choice([0, 1, 1, 3]))]

    def encode(self, value):
        return listed([self.inner.encode(item) for item in value])

    def put(self, builder, value, rng):
        builder.open()
        for item in value:
            self.inner.put(builder, item, rng)
        builder.close()

    def fill(self, slot, values, rng):
        set_offsets(slot, values)
        self.inner.fill(slot.child(0), [item for value in values for item in value], rng)


class Tuple:
    def __init__(self, elements, named):
        self.elements = elements
        names = [f"e{i}" if named else "" for i in range(len(elements))]
        pairs = list(zip(names, elements, strict=True))
        self.name = f"Tuple({', '.join(f'{name} {element.name}'.lstrip() for name, element in pairs)})"
        tags = [(sized(name) if named else b"") + element.tag for name, element in pairs]
        self.tag = (b"\x20" if named else b"\x1f") + listed(tags)

    def draw(self, rng):
        return [element.draw(rng) for element in self.elements]

    def encode(self, value):
        return b"".join(element.encode(item) for element, item in zip(self.elements, value, strict=True))

    def put_elements(self, builder, value, rng):
        for element, item in zip(self.elements, value, strict=True):
            element.put(builder, item, rng)

    def put(self, builder, value, rng):
        builder.open()
        self.put_elements(builder, value, rng)
        builder.close()

    def fill(self, slot, values, rng):
        for i, element in enumerate(self.elements):
            element.fill(slot.child(i), [value[i] for value in values], rng)


class Map(Array):
    def __init__(self, key, value):
        self.inner = Tuple([key, value], named=False)
        self.name, self.tag = f"Map({key.name}, {value.name})", b"\x27" + key.tag + value.tag

    def put(self, builder, value, rng):
        builder.open()
        for pair in value:
            self.inner.put_elements(builder, pair, rng)
        builder.close()


class Variant:
    """A value is None, or the index of a member and a value of it."""

    def __init__(self, members):
        self.members = sorted({member.name: member for member in members}.values(), key=lambda m: m.name)
        self.name = f"Variant({', '.join(member.name for member in self.members)})"
        self.tag = b"\x2a" + listed([member.tag for member in self.members])

    def draw(self, rng):
        index = rng.randrange(len(self.members))
        return None if rng.random() < 0.2 else (index, self.members[index].draw(rng))

    def encode(self, value):
        return b"\xff" if value is None else bytes([value[0]]) + self.members[value[0]].encode(value[1])

    def put(self, builder, value, rng):
        if value is None:
            return builder.put_null()
        builder.choose(self.members[value[0]].name)
        return self.members[value[0]].put(builder, value[1], rng)

    def member_slot(self, slot, index):
        return slot.child(index)

    def fill(self, slot, values, rng):
        set_values(slot, [struct.pack("<I", NULL_DISCRIMINATOR if v is None else v[0]) for v in values], 4)
        for index, member in enumerate(self.members):
            own = [value[1] for value in values if value is not None and value[0] == index]
            member.fill(self.member_slot(slot, index), own, rng)


class Dynamic(Variant):
    def __init__(self, members, max_types):
        super().__init__(members)
        self.name = "Dynamic" if max_types == 32 else f"Dynamic(max_types={max_types})"
        self.tag = bytes([0x2B, max_types])

    def encode(self, value):
        return (
            b"\0" if value is None else self.members[value[0]].tag + self.members[value[0]].encode(value[1])
        )

    def member_slot(self, slot, index):
        return slot.add_child(self.members[index].name)


class Json:
    """A value is a dict by path. The path `t` is typed, and the others hold values of `dynamic`."""

    PATHS = ("a", "b.c", "b.d", "z z")

    def __init__(self, typed, dynamic, max_paths):
        self.typed, self.dynamic = typed, dynamic
        self.name = f"JSON(max_dynamic_paths={max_paths}, t {typed.name})"
        self.tag = b"\x30\0" + varuint(max_paths) + b"\x20" + listed([sized("t") + typed.tag]) + b"\0\0"

    def type_of(self, path):
        return self.typed if path == "t" else self.dynamic

    def draw(self, rng):
        paths = rng.sample(["t", *self.PATHS], 1 + len(self.PATHS))
        drawn = {path: self.type_of(path).draw(rng) for path in paths if path == "t" or rng.random() < 0.5}
        return {path: value for path, value in drawn.items() if value is not None or path == "t"}

    def encode(self, value):
        return listed([sized(path) + self.type_of(path).encode(value[path]) for path in sorted(value)])

    def put(self, builder, value, rng):
        builder.open()
        for path, item in value.items():
            builder.path(path)
            self.type_of(path).put(builder, item, rng)
        builder.close()

    def fill(self, slot, values, rng):
        self.typed.fill(slot.child(0), [value["t"] for value in values], rng)
        for path in self.PATHS:
            self.dynamic.fill(slot.add_child(path), [value.get(path) for value in values], rng)


def contains(type_, kind):
    parts = [*getattr(type_, "members", []), *getattr(type_, "elements", [])]
    parts += [type_.inner] if hasattr(type_, "inner") else []
    return type(type_) is kind or any(contains(part, kind) for part in parts)


def _integer(rng):
    size, signed = rng.randrange(6), rng.random() < 0.5
    bits = 8 << size
    low = -(2 ** (bits - 1)) if signed else 0
    name = f"{'' if signed else 'U'}Int{bits}"
    return Number(name, bytes([size + (7 if signed else 1)]), bits // 8, low, low + 2**bits - 1, str)


def _decimal(rng):
    precision = rng.randint(1, 76)
    scale = rng.randint(0, precision)
    size = sum(precision > digits for digits in (9, 18, 38))
    name, tag, high = (
        f"Decimal({precision}, {scale})",
        bytes([0x19 + size, precision, scale]),
        10**precision - 1,
    )
    return Number(name, tag, 4 << size, -high, high, lambda value: f"{value}e-{scale}", counts=False)


def _dictionary_key(rng):
    width = rng.randint(1, 20)
    return rng.choice(
        [
            String(),
            String(),
            _integer(rng),
            FixedBytes(f"FixedString({width})", b"\x16" + varuint(width), width),
            FixedBytes(*rng.choice([("UUID", b"\x1d"), ("IPv6", b"\x29")]), 16),
            Number("Date", b"\x0f", 2, 0, 2**16 - 1),
            Number("Date32", b"\x10", 4, -25_567, 120_529),
            Number("DateTime", b"\x11", 4, 0, 2**32 - 1),
            Number("IPv4", b"\x28", 4, 0, 2**32 - 1),
            Number("Bool", b"\x2d", 1, 0, 1, lambda value: "true" if value else "false"),
            Float(*rng.choice([("Float32", b"\x0d", 4), ("Float64", b"\x0e", 8), ("BFloat16", b"\x31", 2)])),
        ]
    )


def _scalar(rng):
    if rng.random() < 0.6:
        return _dictionary_key(rng)
    scale, width = rng.randint(0, 9), rng.choice([1, 2])
    values = sorted(rng.sample(range(-(256**width) // 2, 256**width // 2), 3))
    tick, zone = 10**scale, "Asia/Tokyo"
    return rng.choice(
        [
            _decimal(rng),
            Enum(width, dict(zip(values, ["x", "", "é y"], strict=True))),
            Number(
                f"DateTime64({scale}, '{zone}')", bytes([0x14, scale]) + sized(zone), 8, -tick, 2**32 * tick
            ),
            Number("Time", b"\x32", 4, -3_599_999, 3_599_999),
            Number(f"Time64({scale})", bytes([0x34, scale]), 8, -3_599_999 * tick, 3_599_999 * tick),
        ]
    )


def _never_null(rng, depth):
    """A type that a Variant or a Dynamic can hold."""
    if depth == 0 or rng.random() < 0.2:
        return LowCardinality(_dictionary_key(rng)) if rng.random() < 0.2 else _scalar(rng)

    def inner():
        return random_type(rng, depth - 1)

    def tuple_type():
        return Tuple([inner() for _ in range(rng.randint(1, 3))], named=rng.random() < 0.5)

    def json_type():
        typed = rng.choice([_integer(rng), Nullable(String()), Array(_integer(rng))])
        # The server's RowBinary reader cannot take a Variant within a JSON.
        members = [member for member in _members(rng, depth) if not contains(member, Variant)]
        return Json(typed, Dynamic([String(), *members], 32), rng.choice([0, 2, 100]))

    def map_type():
        return Map(rng.choice([String(), LowCardinality(String()), _integer(rng)]), inner())

    return rng.choice([lambda: Array(inner()), tuple_type, map_type, json_type])()


def _members(rng, depth):
    return [_never_null(rng, rng.randrange(depth)) for _ in range(rng.randint(1, 4))]


def random_type(rng, depth):
    choice = rng.random()
    if choice < 0.1:
        return Nullable(_scalar(rng))
    if choice < 0.15:
        return LowCardinality(Nullable(_dictionary_key(rng)))
    if depth == 0 or choice > 0.45:
        return _never_null(rng, depth)
    if choice < 0.2:
        return Nullable(Tuple([random_type(rng, depth - 1)], named=False))
    if choice < 0.32:
        return Variant(_members(rng, depth))
    return Dynamic(_members(rng, depth), rng.choice([0, 1, 32]))
