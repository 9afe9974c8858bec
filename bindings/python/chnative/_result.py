"""Running a query, as steps."""

from collections import deque
from collections.abc import Callable, Iterator, Mapping
from ctypes import c_int32
from itertools import islice
from operator import length_hint
from typing import Any, TypeVar

from chnative import _abi, _native
from chnative._abi import Status, lib
from chnative._block import Block, Reading, Table, no_columns
from chnative._calls import Handle, SharedHandle, Steps, get_text
from chnative._keywords import Params
from chnative._options import new_query, set_params
from chnative._rows import Row
from chnative._session import Operation, Progress, Session, Summary
from chnative.errors import Error, InterfaceError, ProgrammingError

R = TypeVar("R", bound="ResultBase")

_EVENTS = _abi.EVENT_HEADER | _abi.EVENT_DATA | _abi.EVENT_TOTALS | _abi.EVENT_EXTREMES
_NO_ROWS: Iterator[Row] = iter([])
_AGAIN, _DONE = Status.AGAIN.value, Status.DONE.value


class ResultBase:
    """What the blocking and the asyncio result have in common.

    Blocks wait in a queue, and the first of them is made into rows a slice at a time. After any exception
    in between, rows may be missing, so the result fails and does not go on as if none were.
    """

    _operation: Operation

    def __init__(
        self, session: Session, sql: str, params: Params | None, keywords: Mapping[str, Any]
    ) -> None:
        self._mask, self._on_log, on_progress = _EVENTS, None, None
        self._reading = Reading(session.options)
        if keywords:
            keywords = dict(keywords)
            self._on_log, on_progress = keywords.pop("on_log", None), keywords.pop("on_progress", None)
            self._mask |= (_abi.EVENT_PROGRESS if on_progress else 0) | (
                _abi.EVENT_LOG if self._on_log else 0
            )
            self._reading = _take_reading(session, keywords)
        query = new_query(sql, keywords)
        if params is not None:
            set_params(query, params)
        self._prepare(session, on_progress)
        try:
            session.start(lib.chn_conn_start_query, query, self._operation)
            self._read_query_id()
        except BaseException:
            self._fail()
            raise

    @classmethod
    def _returned_by(cls: type[R], insert: Operation) -> Steps[R]:
        """Finishes an insert that has a RETURNING clause."""
        result = cls.__new__(cls)
        result._mask, result._on_log, result._reading = _EVENTS, None, Reading(insert.session.options)
        result._prepare(insert.session, None)
        yield from insert.handle.until_done(lib.chn_insert_returned, result._operation.handle)
        result._read_query_id()
        yield from result._buffer()
        return result

    def _read_query_id(self) -> None:
        self._query_id = get_text(lib.chn_result_text, self._operation.handle, _abi.RESULT_QUERY_ID)

    def _prepare(self, session: Session, on_progress: Callable[[Progress], object] | None) -> None:
        self._others: dict[int, Handle] = {}  # the header, the totals and the extremes
        self._queue: deque[Handle] = deque()
        self._reader: object = None  # of the block whose rows are being made, from `_next_row` on
        self._next_row = self._block_rows = 0
        self._rows = _NO_ROWS
        self._late_error: Error | None = None  # to be raised after the blocks that came before it
        self._begun = self._finished = self._failed = False
        self._query_id = ""
        self._operation = Operation(session, SharedHandle(lib.chn_result_free, "result"), on_progress)

    @property
    def names(self) -> list[str]:
        return self._header.names

    @property
    def types(self) -> list[str]:
        return self._header.types

    @property
    def query_id(self) -> str:
        return self._query_id

    @property
    def progress(self) -> Progress:
        self._operation.report_progress()
        return self._operation.progress

    @property
    def summary(self) -> Summary:
        """Whole once the result has been read."""
        summary = Summary(*self.progress)
        summary.query_id = self.query_id
        return summary

    @property
    def rows_before_limit(self) -> int | None:
        """With a LIMIT, a lower bound on the rows that there would be without it. Set at the end."""
        return (
            self._number(_abi.RESULT_ROWS_BEFORE_LIMIT) if self._number(_abi.RESULT_APPLIED_LIMIT) else None
        )

    @property
    def totals(self) -> Row | None:
        """The row of WITH TOTALS, once the others have been read."""
        return next(iter(self._other_rows(_abi.EVENT_TOTALS) or []), None)

    @property
    def extremes(self) -> list[Row] | None:
        """With the setting `extremes`, the rows of minima and maxima, once the others have been read."""
        return self._other_rows(_abi.EVENT_EXTREMES)

    def cancel(self) -> None:
        """Stops the query. Reading on raises QueryCancelledError."""
        self._operation.cancel()

    @property
    def _header(self) -> Block:
        return Block(self._others.get(_abi.EVENT_HEADER) or no_columns(), self._reading)

    def _other_rows(self, event: int) -> list[Row] | None:
        return Block(self._others[event], self._reading).rows() if event in self._others else None

    def _number(self, which: int) -> int:
        """Of a query that has ended."""
        return int(lib.chn_result_number(self._operation.handle, which)) if self._operation.ended else 0

    def _fail(self) -> None:
        self._failed, self._reader, self._rows = True, None, _NO_ROWS
        self._queue.clear()
        self._operation.close()

    def _receive(self, is_enough: Callable[[], object]) -> Steps[None]:
        """Takes events until there are enough, or the query has ended."""
        operation, event, handle = self._operation, c_int32(), Handle(lib.chn_block_free)
        while not (operation.ended or is_enough()):
            status = operation.handle.call(lib.chn_result_next, self._mask, event, handle)
            if status == _AGAIN:
                yield True
            elif status == _DONE:
                operation.ended = True
            elif handle:
                self._keep(event.value, handle)
                handle = Handle(lib.chn_block_free)
            if operation.on_progress:
                operation.report_progress()
            if status != _AGAIN:
                yield False

    def _keep(self, event: int, handle: Handle) -> None:
        if event == _abi.EVENT_DATA:
            self._queue.append(handle)
        elif event == _abi.EVENT_LOG and self._on_log:
            self._on_log(Block(handle, self._reading))
        else:
            self._others[event] = handle

    def _guarded(self, steps: Steps[Any]) -> Steps[Any]:
        if self._failed:
            raise InterfaceError("the result, which failed earlier, is closed")
        try:
            return (yield from steps)
        except BaseException:
            self._fail()
            raise

    def _open(self) -> Steps[None]:
        return self._guarded(self._receive(lambda: _abi.EVENT_HEADER in self._others))

    def _await_rows(self, count: int) -> Steps[None]:
        """Until the queue has that many."""
        return self._guarded(self._receive(lambda: sum(map(lib.chn_block_rows, self._queue)) >= count))

    def _buffer(self) -> Steps[None]:
        """Takes all that is left into memory, so that the connection is free."""
        return self._guarded(self._receive(bool))

    def _buffer_for_later(self) -> Steps[None]:
        """The same for the sake of another query, whose caller is not to hear of this one's error."""

        def receive() -> Steps[None]:
            try:
                yield from self._receive(bool)
            except Error as error:
                self._late_error = error

        if not (self._failed or self._late_error):
            yield from self._guarded(receive())

    def _take(self) -> Steps[Handle | None]:
        if not self._queue:
            if self._late_error:
                raise self._late_error
            yield from self._receive(self._queue.__len__)
        if not self._queue:
            self._finished = self._begun
            return None
        self._begun = True
        return self._queue.popleft()

    def _slice(self) -> Steps[list[Row]]:
        """Empty at the end."""
        if self._reader is None:
            if (block := (yield from self._take())) is None:
                return []
            self._reader = _native.open_reader(block.value, None, self._reading.binary)
            self._next_row, self._block_rows = 0, lib.chn_block_rows(block)
        else:
            yield False
        rows = _native.read(self._reader, self._next_row)
        self._next_row += len(rows)
        if self._next_row == self._block_rows:
            self._reader = None
        return rows

    def _refill(self) -> Steps[bool]:
        """Whether `_rows` has more."""

        def refill() -> Steps[bool]:
            if not length_hint(self._rows):
                self._rows = iter((yield from self._slice()))
            return length_hint(self._rows) != 0

        return self._guarded(refill())

    def _fetch(self, count: int | None) -> Steps[list[Row]]:
        """With None, all that are left."""

        def fetch() -> Steps[list[Row]]:
            rows = list(islice(self._rows, count))
            while count is None and (more := (yield from self._slice())):
                rows += more
            while count is not None and len(rows) < count and (more := (yield from self._slice())):
                self._rows = iter(more)
                rows += islice(self._rows, count - len(rows))
            return rows

        return self._guarded(fetch())

    def _next_block(self) -> Steps[Block | None]:
        self._require_whole_blocks()
        handle = yield from self._guarded(self._take())
        return None if handle is None else Block(handle, self._reading)

    def _read_all(self) -> Steps[Table]:
        self._require_more()
        self._require_whole_blocks()

        def read() -> Steps[Table]:
            blocks = []
            while (handle := (yield from self._take())) is not None:
                blocks.append(Block(handle, self._reading))
            return Table(self._header, blocks, self.summary)

        table: Table = yield from self._guarded(read())
        return table

    def _drain(self) -> Steps[Summary]:
        self._mask &= ~_abi.EVENT_DATA
        yield from self._buffer()
        return self.summary

    def _require_whole_blocks(self) -> None:
        if self._reader is not None or length_hint(self._rows):
            raise InterfaceError("part of a block has been read as rows: read on as rows")

    def _require_more(self) -> None:
        if self._finished and not self._failed:
            raise InterfaceError(READ_ALREADY)


READ_ALREADY = "the result has been read already; to read it many times, use read_all()"


def _take_reading(session: Session, keywords: dict[str, Any]) -> Reading:
    strings = keywords.pop("strings", "str")
    if strings not in ("str", "bytes"):
        raise ProgrammingError(f"strings is 'str' or 'bytes', not {strings!r}")
    for_arrow = {name: keywords.pop(name) for name in list(keywords) if name.startswith("arrow_")}
    return Reading(session.options.changed(for_arrow), strings == "bytes")
