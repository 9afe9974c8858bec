"""Running a query, as steps."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from ctypes import c_int32
from operator import length_hint
from typing import Any, Literal, TypeAlias

from chnative import _abi
from chnative._abi import Status, lib
from chnative._block import Block, Row, Table, no_columns
from chnative._calls import Handle, SharedHandle, Steps, get_text
from chnative._decode import Decoder
from chnative._options import Settings, set_query_options, sql_query
from chnative._session import Operation, Progress, ProgressCallback, Session
from chnative.errors import InterfaceError, ProgrammingError

Params: TypeAlias = Mapping[str, Any]
Strings: TypeAlias = Literal["str", "bytes"]
LogCallback: TypeAlias = Callable[[Block], object]

_EVENTS = _abi.EVENT_HEADER | _abi.EVENT_DATA | _abi.EVENT_TOTALS | _abi.EVENT_EXTREMES


class ResultBase:
    """What the blocking and the asyncio result have in common."""

    def __init__(
        self,
        session: Session,
        sql: str,
        params: Params | None,
        settings: Settings | None,
        options: Settings,
        on_progress: ProgressCallback | None,
        on_log: LogCallback | None,
        strings: Strings = "str",
    ) -> None:
        if strings not in ("str", "bytes"):
            raise ProgrammingError(f"strings is 'str' or 'bytes', not {strings!r}")
        for_arrow = {name: value for name, value in options.items() if name.startswith("arrow_")}
        query = sql_query(sql, params)
        set_query_options(query, settings, {k: value for k, value in options.items() if k not in for_arrow})
        self._options = session.options.changed(for_arrow)
        self._binary, self._on_log = strings == "bytes", on_log
        self._mask = _EVENTS | (_abi.EVENT_PROGRESS if on_progress else 0) | (_abi.EVENT_LOG if on_log else 0)
        self._blocks: dict[int, Block] = {}  # the latest of each kind of event
        self._rows: Iterator[Row] = iter(())
        self._begun = self._ended = False
        #: With a LIMIT, a lower bound on the rows that there would be without it. Set at the end.
        self.rows_before_limit: int | None = None

        self._operation = Operation(session, SharedHandle(lib.chn_result_free, "result"), on_progress)
        with self._closing_on_failure():
            session.start(lib.chn_conn_start_query, query, self._operation)
            self.query_id: str = self._text(_abi.RESULT_QUERY_ID)

    @property
    def names(self) -> list[str]:
        return self._header.names

    @property
    def types(self) -> list[str]:
        return self._header.types

    @property
    def progress(self) -> Progress:
        self._operation.report_progress()
        return self._operation.progress

    @property
    def totals(self) -> Row | None:
        """The row of WITH TOTALS, once the others have been read."""
        block = self._blocks.get(_abi.EVENT_TOTALS)
        return None if block is None else next(iter(block), None)

    @property
    def extremes(self) -> list[Row] | None:
        """With the setting `extremes`, the rows of minima and maxima, once the others have been read."""
        block = self._blocks.get(_abi.EVENT_EXTREMES)
        return None if block is None else block.rows()

    def cancel(self) -> None:
        """Stops the query. Reading on raises QueryCancelledError."""
        self._operation.cancel()

    def close(self) -> None:
        """Cancels the query unless it has ended, and frees the connection for the next."""
        self._operation.close()

    @property
    def _header(self) -> Block:
        if _abi.EVENT_HEADER not in self._blocks:
            self._blocks[_abi.EVENT_HEADER] = Block(no_columns(), Decoder(), self._options)
        return self._blocks[_abi.EVENT_HEADER]

    @contextmanager
    def _closing_on_failure(self) -> Iterator[None]:
        """After any exception rows may be missing, so the result must not go on as if none were."""
        try:
            yield
        except BaseException:
            self._ended = False
            self._blocks.pop(_abi.EVENT_DATA, None)
            if self._operation.handle:
                self._operation.handle.noun = "result, which failed earlier,"
            self.close()
            raise

    def _await(self, wanted: int) -> Steps[None]:
        """Takes events until one of this kind is held, or the end."""
        operation, event = self._operation, c_int32()
        with self._closing_on_failure():
            while wanted not in self._blocks and not self._ended:
                handle = Handle(lib.chn_block_free)
                status = yield from operation.handle.until_done(
                    lib.chn_result_next, self._mask, event, handle
                )
                if status == Status.DONE:
                    self._end()
                elif event.value == _abi.EVENT_PROGRESS:
                    operation.report_progress()
                elif handle:
                    self._keep(event.value, handle)
                yield False

    def _keep(self, event: int, handle: Handle) -> None:
        block = Block(handle, Decoder(self._text(_abi.RESULT_TIME_ZONE), self._binary), self._options)
        if event == _abi.EVENT_LOG and self._on_log:
            self._on_log(block)
        else:
            self._blocks[event] = block

    def _end(self) -> None:
        handle = self._operation.handle
        self._operation.report_progress()
        with handle.lock:
            if lib.chn_result_number(handle, _abi.RESULT_APPLIED_LIMIT):
                self.rows_before_limit = lib.chn_result_number(handle, _abi.RESULT_ROWS_BEFORE_LIMIT)
        self._ended = True
        handle.close()

    def _text(self, which: int) -> str:
        with self._operation.handle.lock:
            return get_text(lib.chn_result_text, self._operation.handle, which)

    def _open(self) -> Steps[None]:
        return self._await(_abi.EVENT_HEADER)

    def _next_block(self) -> Steps[Block | None]:
        if length_hint(self._rows):
            raise InterfaceError("part of a block has been read as rows: read on as rows")
        yield from self._await(_abi.EVENT_DATA)
        block = self._blocks.pop(_abi.EVENT_DATA, None)
        self._begun = self._begun or block is not None
        return block

    def _refill(self) -> Steps[bool]:
        """Whether `_rows` has more."""
        if length_hint(self._rows):
            return True
        block = yield from self._next_block()
        with self._closing_on_failure():
            self._rows = iter([] if block is None else block.rows())
        return block is not None

    def _fetch_all(self) -> Steps[list[Row]]:
        rows: list[Row] = []
        with self._closing_on_failure():
            while (yield from self._refill()):
                rows += self._rows
        return rows

    def _read_all(self) -> Steps[Table]:
        blocks = []
        while (block := (yield from self._next_block())) is not None:
            blocks.append(block)
        return Table(self._header, blocks)

    def _drain(self) -> Steps[Progress]:
        while (yield from self._next_block()) is not None:
            pass
        return self._operation.progress
