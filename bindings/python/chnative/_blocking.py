"""The blocking interface. It waits outside the GIL, and surfaces often enough to notice Ctrl-C."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Sequence
from contextlib import closing
from itertools import islice
from typing import TYPE_CHECKING, Any

from chnative import _arrow
from chnative._block import Block, Table
from chnative._calls import Handle, Steps, T
from chnative._display import SHOWN_ROWS, html_table
from chnative._insert import Insert, insert_into_table
from chnative._options import connection_options
from chnative._result import READ_ALREADY, ResultBase
from chnative._rows import NamedRow, Row, dict_maker, named_row_class
from chnative._session import ConnectionBase, PoolBase, Session, Summary
from chnative.errors import InterfaceError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from chnative._connect_keywords import ConnectKeywords
    from chnative._keywords import ExecuteKeywords, InsertKeywords, Params, QueryKeywords

_WAIT_MS = 50


def run(steps: Steps[T]) -> T:
    try:
        while True:
            next(steps)
    except StopIteration as end:
        value: T = end.value
        return value
    except BaseException:
        steps.close()
        raise


class Result(ResultBase):
    """A running query. Read it once: as rows, as blocks, as a frame or as an Arrow stream."""

    def __iter__(self) -> Iterator[Row]:
        self._require_more()
        return self._header._rows_for(sys._getframe(1), self._each_row())

    def dicts(self) -> Iterator[dict[str, Any]]:
        return map(dict_maker(self.names), self)

    def namedtuples(self) -> Iterator[NamedRow]:
        return map(named_row_class(tuple(self.names)), self)

    def fetchone(self) -> Row | None:
        row = next(self._rows, None)
        return next(self._rows) if row is None and run(self._refill()) else row

    def fetchmany(self, size: int) -> list[Row]:
        return self._give(self._fetch(size))

    def fetchall(self) -> list[Row]:
        self._require_more()
        return self._give(self._fetch(None))

    def blocks(self) -> Iterator[Block]:
        self._require_more()
        while True:
            self._require_whole_blocks()
            if (block := self._give(self._next_block())) is None:
                return
            yield block

    def read_all(self) -> Table:
        """The remaining blocks, unconverted."""
        return run(self._read_all())

    def to_pandas(self) -> Any:
        return self.read_all().to_pandas()

    def to_polars(self) -> Any:
        return self.read_all().to_polars()

    def to_arrow(self) -> Any:
        """A pyarrow.Table."""
        return self.read_all().to_arrow()

    def close(self) -> None:
        """Cancels the query unless it has ended, and frees the connection for the next."""
        self._operation.close()

    def __arrow_c_schema__(self) -> object:
        return self._header.__arrow_c_schema__()

    def __arrow_c_stream__(self, requested_schema: object = None) -> object:
        self._require_unread()
        # Most of the waiting, and most errors, come before the first block. Here they keep their classes.
        run(self._await_rows(1))
        return _arrow.export_stream(self._header._handle, self._reading.options.handle, self._handles())

    def _repr_html_(self) -> str | None:
        """The first rows, which can still be read afterwards."""
        if self._begun or self._failed:
            return None
        run(self._await_rows(SHOWN_ROWS + 1))
        held = Table(self._header, [Block(handle, self._reading) for handle in self._queue], self.summary)
        total = len(held) if self._operation.ended else None
        return html_table(self.names, self.types, list(islice(held, SHOWN_ROWS)), total)

    def __reduce__(self) -> tuple[Any, ...]:
        """It is pickled as a Table, and can still be read afterwards."""
        self._require_unread()
        run(self._buffer())
        return Table, (self._header, [Block(handle, self._reading) for handle in self._queue], self.summary)

    def __enter__(self) -> Result:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _each_row(self) -> Iterator[Row]:
        while run(self._refill()):
            yield from self._rows

    def _give(self, steps: Steps[T]) -> T:
        """What the steps have taken out of the result is lost if Ctrl-C strikes before it is returned."""
        try:
            return run(steps)
        except BaseException:
            self._fail()
            raise

    def _handles(self) -> Iterator[Handle]:
        # A consumer may ask for one stream to learn the schema, and for another to read.
        self._require_unread()
        with closing(self):
            for block in self.blocks():
                yield block._handle

    def _require_unread(self) -> None:
        if self._begun:
            raise InterfaceError(READ_ALREADY)


class Connection(ConnectionBase):
    """One session, which runs one operation at a time. Any thread may cancel or close it."""

    def query(self, sql: str, params: Params | None = None, **keywords: Unpack[QueryKeywords]) -> Result:
        """Starts a query and waits for its columns."""
        result = Result(self._session, sql, params, keywords)
        run(result._open())
        return result

    def execute(self, sql: str, params: Params | None = None, **keywords: Unpack[ExecuteKeywords]) -> Summary:
        """Runs a statement to its end, and drops any rows."""
        return run(Result(self._session, sql, params, keywords)._drain())

    def insert(
        self,
        table: str,
        data: Any,
        columns: Sequence[str] | None = None,
        *,
        database: str | None = None,
        **keywords: Unpack[InsertKeywords],
    ) -> int:
        """Inserts rows, a frame, an iterable of frames, a dict of columns, a Result or any Arrow source.

        The columns default to those that the data names, or to all of the table's. Returns the row count.
        """
        return run(
            insert_into_table(self._session, table, data, columns, database, keywords, False, Insert.finish)
        )

    def insert_returning(
        self,
        table: str,
        data: Any,
        returning: str,
        columns: Sequence[str] | None = None,
        *,
        database: str | None = None,
        **keywords: Unpack[InsertKeywords],
    ) -> Result:
        """`insert` with a RETURNING clause: SQL such as "id, created", or a whole SELECT."""
        options = {**keywords, "returning": returning}
        return run(
            insert_into_table(
                self._session, table, data, columns, database, options, False, Result._returned_by
            )
        )

    def ping(self) -> None:
        run(self._session.ping())

    def close(self) -> None:
        """Closes the connection, or gives it back to its pool, and cancels what still runs on it."""
        self._session.close()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


class Pool(PoolBase):
    """Connections for any number of threads. It takes the arguments of `connect`, such as `pool_size`."""

    def __init__(self, url: str | None = None, **keywords: Unpack[ConnectKeywords]) -> None:
        super().__init__(connection_options(url, keywords))

    def connection(self) -> Connection:
        """Waits for a connection. Closing it gives it back."""
        return _open(Session(self._options, _WAIT_MS, self._handle))

    def close(self) -> None:
        """Closes the idle connections. Those in use go on until they are closed."""
        self._handle.close()

    def __enter__(self) -> Pool:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()


def connect(url: str | None = None, **keywords: Unpack[ConnectKeywords]) -> Connection:
    """Connects and logs in. Keywords are the library's options, and override the URL's.

    With no URL, it reads CLICKHOUSE_URL, CLICKHOUSE_HOST and their like.
    """
    return _open(Session(connection_options(url, keywords), _WAIT_MS))


def _open(session: Session) -> Connection:
    run(session.connect())
    return Connection(session)
