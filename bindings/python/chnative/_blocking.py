"""The blocking interface. It waits outside the GIL, and surfaces often enough to notice Ctrl-C."""

from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

from chnative import _abi, _arrow
from chnative._block import Block, Row, Table
from chnative._calls import Handle, Steps, T
from chnative._insert import insert_into_table
from chnative._options import Options, OptionValue, Settings
from chnative._result import LogCallback, Params, ResultBase, Strings
from chnative._session import ConnectionBase, PoolBase, Progress, ProgressCallback, Session
from chnative.errors import InterfaceError

_WAIT_MS = 50


def run(steps: Steps[T]) -> T:
    with closing(steps):
        try:
            while True:
                next(steps)
        except StopIteration as end:
            value: T = end.value
            return value


class Result(ResultBase):
    """A running query. Read it once: as rows, as blocks, or as an Arrow stream."""

    def __iter__(self) -> Iterator[Row]:
        while run(self._refill()):
            yield from self._rows

    def fetchone(self) -> Row | None:
        return next(self._rows, None) or next(iter(self), None)

    def fetchall(self) -> list[Row]:
        return run(self._fetch_all())

    def blocks(self) -> Iterator[Block]:
        while (block := run(self._next_block())) is not None:
            yield block

    def read_all(self) -> Table:
        """The remaining blocks, unconverted."""
        return run(self._read_all())

    def __arrow_c_schema__(self) -> object:
        return self._header.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self._require_unread()
        # Most of the waiting, and most errors, come before the first block. Here they keep their classes.
        run(self._await(_abi.EVENT_DATA))
        return _arrow.export_stream(self._header._handle, self._options.handle, self._handles())

    def __enter__(self) -> "Result":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _handles(self) -> Iterator[Handle]:
        # A consumer may ask for one stream to learn the schema, and for another to read.
        self._require_unread()
        with closing(self):
            for block in self.blocks():
                yield block._handle

    def _require_unread(self) -> None:
        if self._begun:
            raise InterfaceError("the result has been read already; to read it many times, use read_all()")


class Connection(ConnectionBase):
    """One session, which runs one operation at a time. Any thread may cancel or close it."""

    def query(
        self,
        sql: str,
        params: Params | None = None,
        *,
        settings: Settings | None = None,
        on_progress: ProgressCallback | None = None,
        on_log: LogCallback | None = None,
        strings: Strings = "str",
        **options: OptionValue,
    ) -> Result:
        """Starts a query and waits for its columns. `options` are query options, or begin with `arrow_`."""
        result = Result(self._session, sql, params, settings, options, on_progress, on_log, strings)
        run(result._open())
        return result

    def execute(
        self,
        sql: str,
        params: Params | None = None,
        *,
        settings: Settings | None = None,
        on_progress: ProgressCallback | None = None,
        on_log: LogCallback | None = None,
        **options: OptionValue,
    ) -> Progress:
        """Runs a statement to its end, and drops any rows."""
        return run(Result(self._session, sql, params, settings, options, on_progress, on_log)._drain())

    def insert(
        self,
        table: str,
        data: Any,
        columns: Sequence[str] | None = None,
        *,
        database: str | None = None,
        settings: Settings | None = None,
        on_progress: ProgressCallback | None = None,
        **options: OptionValue,
    ) -> int:
        """Inserts rows (sequences or mappings), a mapping of columns, a Block, a Table or any Arrow source.

        The columns default to those that the data names, or to all of the table's. Returns the row count.
        """
        return run(
            insert_into_table(self._session, table, data, columns, database, settings, options, on_progress)
        )

    def ping(self) -> None:
        run(self._session.ping())

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Pool(PoolBase):
    """Connections for any number of threads. It takes the arguments of `connect`, such as `pool_size`."""

    def __init__(
        self, url: str | None = None, *, settings: Settings | None = None, **options: OptionValue
    ) -> None:
        super().__init__(Options(url, settings, options))

    def connection(self) -> Connection:
        """Waits for a connection. Closing it gives it back."""
        return _open(Session(self._options, _WAIT_MS, self._handle))

    def __enter__(self) -> "Pool":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(
    url: str | None = None, *, settings: Settings | None = None, **options: OptionValue
) -> Connection:
    """Connects and logs in. Keywords are the library's options, and override the URL's."""
    return _open(Session(Options(url, settings, options), _WAIT_MS))


def _open(session: Session) -> Connection:
    run(session.connect())
    return Connection(session)
