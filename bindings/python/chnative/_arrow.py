"""Arrow's PyCapsule interface, both ways.

Consumers release capsules and streams while an exception is being raised, when a ctypes callback would
destroy that exception. So no Python code runs then: what was handed out is kept here, and `sweep` frees
it once the consumer has let go.
"""

import _thread
import ctypes
import sys
import threading
from collections.abc import Generator, Iterator
from ctypes import addressof, c_char_p, c_void_p, py_object
from typing import Any

from chnative._abi import ArrowArray, ArrowArrayStream, ArrowSchema, lib
from chnative._calls import Handle, call, create
from chnative.errors import DataError, ProgrammingError

_CAPSULE_NAMES = {
    ArrowSchema: b"arrow_schema",
    ArrowArray: b"arrow_array",
    ArrowArrayStream: b"arrow_array_stream",
}
_new_capsule = ctypes.PYFUNCTYPE(py_object, c_void_p, c_char_p, c_void_p)(("PyCapsule_New", ctypes.pythonapi))
_capsule_pointer = ctypes.PYFUNCTYPE(c_void_p, py_object, c_char_p)(
    ("PyCapsule_GetPointer", ctypes.pythonapi)
)

# Resumes a generator. A Ctrl-C that is pending then strikes inside its `try`, and not on entry to a function.
_RESUME = ctypes.CFUNCTYPE(None, py_object)(next)


class _Export:
    def __init__(self, structure: Any, feed: Handle | None = None, filler: object = None) -> None:
        self.structure, self.feed, self.filler = structure, feed, filler
        self.capsule = _new_capsule(addressof(structure), _CAPSULE_NAMES[type(structure)], None)
        self._own_references = sys.getrefcount(self.capsule)

    def hand_out(self) -> object:
        capsule = self.capsule
        sweep()
        _exports.add(self)
        return capsule

    def try_to_end(self) -> bool:
        if sys.getrefcount(self.capsule) > self._own_references:
            return False
        _release(self.structure)
        return not lib.chn_feed_is_open(self.feed)


class _PendingInterrupt:
    """Makes Ctrl-C pending again when it is dropped, which ctypes does after the last Python code."""

    __del__ = staticmethod(_thread.interrupt_main)


_exports: set[_Export] = set()
_sweeping = threading.Lock()


def sweep() -> None:
    if not _exports or _sweeping.locked():
        return
    with _sweeping:
        _exports.difference_update([export for export in _exports.copy() if export.try_to_end()])


def export_schema(block: Handle, options: Handle) -> object:
    schema = ArrowSchema()
    call(lib.chn_block_export_arrow, block, options, schema, None)
    return _Export(schema).hand_out()


def export_array(block: Handle, options: Handle) -> object:
    array = ArrowArray()
    call(lib.chn_block_export_arrow, block, options, None, array)
    return _Export(array).hand_out()


def export_stream(header: Handle, options: Handle, blocks: Iterator[Handle]) -> object:
    stream, feed = ArrowArrayStream(), Handle(lib.chn_feed_free)
    filler = _fill(feed, blocks)
    next(filler)
    call(lib.chn_feed_new, header, options, _RESUME, id(filler), stream, feed)
    return _Export(stream, feed, filler).hand_out()


def _fill(feed: Handle, blocks: Iterator[Handle]) -> Generator[object, None, None]:
    try:
        while True:
            yield None
            lib.chn_feed_put(feed, next(blocks, None))
    except GeneratorExit:
        raise
    except BaseException as error:
        interrupted = isinstance(error, KeyboardInterrupt)
        lib.chn_feed_fail(feed, f"{type(error).__name__}: {error}".encode(errors="replace"))
        if isinstance(blocks, Generator):
            blocks.close()
    # The consumer reports an error of its own, which a handler might swallow.
    yield _PendingInterrupt() if interrupted else None


def _release(structure: Any) -> None:
    if structure.release:
        structure.release(addressof(structure))


def is_arrow(data: object) -> bool:
    return hasattr(data, "__arrow_c_stream__") or hasattr(data, "__arrow_c_array__")


class ArrowSource:
    """Another library's stream, or single batch. Its capsules own the structures."""

    def __init__(self, data: Any) -> None:
        self.stream: ArrowArrayStream | None = None
        if hasattr(data, "__arrow_c_stream__"):
            self._capsules = [data.__arrow_c_stream__()]
            stream = self.stream = _contents(self._capsules[0], ArrowArrayStream)
            self._owned_schema = _Owned(ArrowSchema())
            self._schema = self._owned_schema.structure
            _check_stream(stream, stream.get_schema(addressof(stream), addressof(self._schema)))
        else:
            self._capsules = list(data.__arrow_c_array__())
            self._schema = _contents(self._capsules[0], ArrowSchema)
        self.names = _field_names(self._schema)

    def blocks(self, header: Handle | None, first_row: int) -> Iterator[Handle]:
        """A block for each batch, converted to the header's columns if there is one."""
        for array in self._batches():
            arguments = header, self._schema, array, first_row
            block = create(lib.chn_block_import_arrow, lib.chn_block_free, *arguments)
            first_row += lib.chn_block_rows(block)
            yield block

    def _batches(self) -> Iterator[ArrowArray]:
        if self.stream is None:
            yield _contents(self._capsules[1], ArrowArray)
        while self.stream is not None:
            batch = _Owned(ArrowArray())
            _check_stream(
                self.stream, self.stream.get_next(addressof(self.stream), addressof(batch.structure))
            )
            if not batch.structure.release:
                return
            yield batch.structure


class _Owned:
    def __init__(self, structure: Any) -> None:
        self.structure = structure

    def __del__(self) -> None:
        _release(self.structure)


def _contents(capsule: object, structure: Any) -> Any:
    contents = structure.from_address(_capsule_pointer(capsule, _CAPSULE_NAMES[structure]))
    if not contents.release:
        raise ProgrammingError("the Arrow data has been consumed already")
    return contents


def _check_stream(stream: ArrowArrayStream, code: int) -> None:
    if code != 0:
        message = stream.get_last_error(addressof(stream)) or b"no message"
        raise DataError(f"the Arrow stream has failed: {message.decode(errors='replace')}")


def _field_names(schema: ArrowSchema) -> list[str]:
    if schema.format != b"+s" or not schema.n_children:
        raise ProgrammingError("the Arrow data must be a table, with a field for each column")
    fields = schema.children[: schema.n_children]
    return [(field.contents.name or b"").decode(errors="surrogateescape") for field in fields]
