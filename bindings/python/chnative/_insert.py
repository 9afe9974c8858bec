"""Running an insert, as steps."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from ctypes import c_void_p
from itertools import chain, islice
from typing import Any

from chnative import _abi
from chnative._abi import Status, lib
from chnative._arrow import ArrowSource, is_arrow
from chnative._block import Block, Table
from chnative._calls import Function, Handle, SharedHandle, Steps, create, get_text
from chnative._decode import Decoder
from chnative._encode import Encoder
from chnative._options import Settings, insert_query, set_query_options
from chnative._rows import build_blocks
from chnative._session import Operation, Progress, ProgressCallback, Session
from chnative.errors import DataError, Error, ProgrammingError


def insert_into_table(
    session: Session,
    table: str,
    data: Any,
    columns: Sequence[str] | None,
    database: str | None,
    settings: Settings | None,
    options: Settings,
    on_progress: ProgressCallback | None,
) -> Steps[int]:
    if isinstance(columns, str):
        raise ProgrammingError("columns is a list of names, not one str")
    source, names = _open_source(data)
    query = insert_query(database, table, list(names if columns is None else columns))
    set_query_options(query, settings, options)
    return Insert(session, on_progress).run(query, source)


def _open_source(data: Any) -> tuple[Any, Sequence[str]]:
    """Something to send, and the columns that it names, if it does."""
    if isinstance(data, Block | Table):
        return data, data.names
    if is_arrow(data):
        source = ArrowSource(data)
        return source, source.names
    if isinstance(data, Mapping):
        return _columns_as_rows(data), list(data)
    rows = iter(data)
    first = list(islice(rows, 1))
    return chain(first, rows), list(first[0]) if first and isinstance(first[0], Mapping) else []


def _columns_as_rows(columns: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    for name, values in columns.items():
        if isinstance(values, str | bytes | Mapping) or not hasattr(values, "__len__"):
            raise DataError(f"column {name!r} is not a list of values; put a single row in a list")
    lengths = {name: len(values) for name, values in columns.items()}
    if len(set(lengths.values())) > 1:
        raise DataError(f"the columns differ in length: {lengths}")
    return (dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True))


class Insert(Operation):
    def __init__(self, session: Session, on_progress: ProgressCallback | None) -> None:
        super().__init__(session, SharedHandle(lib.chn_insert_free, "insert"), on_progress)

    def read_progress(self) -> Progress:
        return Progress(written_rows=lib.chn_insert_rows(self.handle))

    def run(self, query: Handle, source: Any) -> Steps[int]:
        try:
            self.session.start(lib.chn_conn_start_insert, query, self)
            header = yield from self._header()
            try:
                yield from self._send(header, source)
            except Exception as error:
                yield from self._give_up(error)
                raise
            yield from self._call(lib.chn_insert_finish)
            return self.progress.written_rows
        finally:
            self.close()

    def _header(self) -> Steps[Block]:
        def get_header(insert: c_void_p, *outputs: object) -> Any:
            return lib.chn_result_header(lib.chn_insert_result(insert), *outputs)

        header = Handle(lib.chn_block_free)
        if (yield from self.handle.until_done(get_header, header)) == Status.DONE:
            raise ProgrammingError("the statement has ended without asking for rows")
        with self.handle.lock:
            zone = get_text(lib.chn_result_text, lib.chn_insert_result(self.handle), _abi.RESULT_TIME_ZONE)
        return Block(header, Decoder(zone), self.session.options)

    def _send(self, header: Block, source: Any) -> Steps[None]:
        if isinstance(source, ArrowSource) and source.stream is not None:
            yield from self._call(lib.chn_insert_write_arrow, source.stream)
            return
        for block in _blocks(header, source):
            yield from self._call(lib.chn_insert_write, block)
            yield False

    def _call(self, function: Function, *arguments: object) -> Steps[None]:
        while self.handle.call(function, *arguments) == Status.AGAIN:
            self.report_progress()
            yield True
        self.report_progress()

    def _give_up(self, error: Exception) -> Steps[None]:
        """An insert that has sent nothing can end empty. Any other is aborted, with its connection."""
        has_sent, ended = self.progress.written_rows > 0, False
        if not has_sent:
            with suppress(Error):
                yield from self.handle.until_done(lib.chn_insert_finish)
                ended = True
        if isinstance(error, DataError | ProgrammingError):
            error.connection_alive, error.retry_safe = ended, not has_sent
            if has_sent:
                error.args = (f"{error}; earlier rows may have been stored, and the connection is closed",)


def _blocks(header: Block, source: Any) -> Iterable[Handle]:
    if isinstance(source, Block):
        return [source._handle]
    if isinstance(source, Table):
        return [block._handle for block in source.blocks]
    if isinstance(source, ArrowSource):
        arguments = header._handle, source.schema, source.array, 0
        return [create(lib.chn_block_import_arrow, lib.chn_block_free, *arguments)]
    return build_blocks(header, source, Encoder(header._decoder.time_zone))
