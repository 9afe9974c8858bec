"""Native bytes to blocks and back, and Native bytes written by hand."""

import struct

from support.calls import chn
from support.values import block_rows


def make_options(**values):
    options = chn.options_new(None)
    for name, value in values.items():
        options.set(name, str(value))
    return options


def read_blocks(data, **options):
    with chn.reader_new_memory(make_options(**options), data, None, None) as reader:
        return list(iter(reader.next, None))


def read_rows(data, **options):
    return [row for block in read_blocks(data, **options) for row in block_rows(block)]


def write_blocks(blocks, **options):
    with chn.writer_new(make_options(**options), None, None) as writer:
        for block in blocks:
            writer.write(block)
        return writer.take()


def varuint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varuint(number >> 7)


def sized(text):
    data = text.encode() if isinstance(text, str) else text
    return varuint(len(data)) + data


def uint64s(*numbers):
    return struct.pack(f"<{len(numbers)}Q", *numbers)


def one_column(type_name, rows, body, kinds=None):
    """A block with the column `c`: at revision 0 or, with `kinds`, at a revision that has them."""
    info = b"" if kinds is None else b"\0"
    return info + b"\1" + varuint(rows) + sized("c") + sized(type_name) + (kinds or b"") + body
