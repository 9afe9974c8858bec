"""Between the library's Arrow calls and pyarrow."""

import ctypes

import pyarrow as pa

from support.calls import call_with_status, chn
from support.library import ffi
from support.streams import make_options

_capsule_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)


def address(struct):
    return int(ffi.cast("uintptr_t", struct))


def export_batch(block, **options):
    schema, array = ffi.new("struct ArrowSchema *"), ffi.new("struct ArrowArray *")
    block.export_arrow(make_options(**options), schema, array)
    return pa.RecordBatch._import_from_c(address(array), address(schema))


def export_stream(handle, **options):
    """The C stream of a result or a reader, which it takes over."""
    stream = ffi.new("struct ArrowArrayStream *")
    given = make_options(**options) if options else None
    status, _ = call_with_status(f"chn_{handle.prefix}_export_arrow", handle, given, stream)
    assert status == chn.OK
    handle._free = None
    return stream


def export_reader(handle, **options):
    stream = export_stream(handle, **options)
    return pa.RecordBatchReader._import_from_c(address(stream))


def c_structs(batch):
    schema, array = ffi.new("struct ArrowSchema *"), ffi.new("struct ArrowArray *")
    batch._export_to_c(address(array), address(schema))
    return ffi.gc(schema, lambda schema: schema.release(schema)), array


def import_batch(header, batch, first_row=0):
    return chn.block_import_arrow(header, *c_structs(batch), first_row)


def c_stream(source):
    """The stream as its producer made it, since pyarrow does not know every format."""
    capsule = source.__arrow_c_stream__()
    given = ffi.cast("struct ArrowArrayStream *", _capsule_pointer(capsule, b"arrow_array_stream"))
    stream = ffi.new("struct ArrowArrayStream *", given[0])
    given.release = ffi.NULL
    return ffi.gc(stream, lambda stream: stream.release(stream))


def insert_arrow(url, table, source):
    with chn.connect(url) as conn, conn.insert(table, None, 0) as insert:
        insert.write_arrow(c_stream(source))
        insert.finish()
