"""Running an insert, as steps."""

from collections import deque
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from ctypes import c_void_p
from typing import Any

from chnative._abi import ArrowArrayStream, Status, lib
from chnative._block import Block, Reading
from chnative._calls import Function, Handle, SharedHandle, Steps, T
from chnative._options import insert_query
from chnative._result import ResultBase
from chnative._rows import OtherColumns
from chnative._session import Operation, Progress, Session
from chnative._sources import Source, open_source
from chnative.errors import DataError, Error, ProgrammingError, ServerError


def insert_into_table(
    session: Session,
    table: str,
    data: Any,
    columns: Sequence[str] | None,
    database: str | None,
    keywords: Mapping[str, Any],
    can_await: bool,
    finish: "Callable[[Insert], Steps[T]]",
) -> Steps[T]:
    try:
        source = yield from open_source(data, columns, can_await)
        return (yield from _insert_source(session, database, table, source, keywords, finish))
    except BaseException:
        # Some of its rows are gone, and it would keep its own connection busy.
        if isinstance(data, ResultBase):
            data._fail()
        raise


def _insert_source(
    session: Session,
    database: str | None,
    table: str,
    source: Source,
    keywords: Mapping[str, Any],
    finish: "Callable[[Insert], Steps[T]]",
) -> Steps[T]:
    options = dict(keywords)
    on_progress = options.pop("on_progress", None)
    names = source.columns
    while True:
        insert = Insert(session, on_progress)
        try:
            return (yield from insert.run(insert_query(database, table, names, options), source, finish))
        except OtherColumns as other:
            names = other.names
        except ServerError as error:
            if insert.has_header or names or not source.fewer_columns or error.code_name != "ACCESS_DENIED":
                raise
            names = source.fewer_columns


class Insert(Operation):
    """Rows that are in memory are all converted, and so checked, before the first is sent."""

    def __init__(self, session: Session, on_progress: Callable[[Progress], object] | None) -> None:
        super().__init__(session, SharedHandle(lib.chn_insert_free, "insert"), on_progress)
        self.holds = self.has_header = False
        self._held: deque[Handle] = deque()

    def read_progress(self) -> Progress:
        return Progress(written_rows=lib.chn_insert_rows(self.handle))

    def run(self, query: Handle, source: Source, finish: "Callable[[Insert], Steps[T]]") -> Steps[T]:
        try:
            self.session.start(lib.chn_conn_start_insert, query, self)
            header = yield from self._header()
            self.has_header, self.holds = True, source.in_memory
            try:
                yield from source.send(header, self)
                self.holds = False
                while self._held:
                    yield from self.write(self._held.popleft())
            except Exception as error:
                yield from self._give_up(error)
                raise
            return (yield from finish(self))
        finally:
            self._held.clear()
            self.close()

    def finish(self) -> Steps[int]:
        yield from self._call(lib.chn_insert_finish)
        return self.progress.written_rows

    def write(self, block: Handle) -> Steps[None]:
        if self.holds:
            self._held.append(block)
        else:
            yield from self._call(lib.chn_insert_write, block)
        yield False

    def write_arrow(self, stream: ArrowArrayStream) -> Steps[None]:
        return self._call(lib.chn_insert_write_arrow, stream)

    def _header(self) -> Steps[Block]:
        def get_header(insert: c_void_p, *outputs: object) -> Any:
            return lib.chn_result_header(lib.chn_insert_result(insert), *outputs)

        header = Handle(lib.chn_block_free)
        if (yield from self.handle.until_done(get_header, header)) == Status.DONE:
            raise ProgrammingError("the statement has ended without asking for rows")
        return Block(header, Reading(self.session.options))

    def _call(self, function: Function, *arguments: object) -> Steps[None]:
        try:
            while self.handle.call(function, *arguments) == Status.AGAIN:
                self.report_progress()
                yield True
        except Error:
            self.progress = self.read_progress() if self.handle else self.progress
            raise
        self.report_progress()

    def _give_up(self, error: Exception) -> Steps[None]:
        """An insert that has sent nothing can end empty. Any other is aborted, with its connection."""
        has_sent, ended = self.progress.written_rows > 0, False
        if not has_sent:
            with suppress(Error):
                yield from self.handle.until_done(lib.chn_insert_finish)
                ended = True
        if isinstance(error, DataError | ProgrammingError) and not isinstance(error, ServerError):
            error.connection_alive, error.retry_safe = ended, not has_sent
        if (
            has_sent
            and isinstance(error, Error)
            and (error.retry_safe or isinstance(error, DataError | ProgrammingError))
        ):
            # It may be the error of another connection, whose result is the source.
            error.retry_safe = False
            error.args = (f"{error}; earlier rows may have been stored, and the connection is closed",)
