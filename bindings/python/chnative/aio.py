"""The asyncio interface. The event loop watches the connection's descriptor, so it needs no thread
but for making a frame.

Cancelling a task cancels its query. The arguments are those of the blocking interface.
"""

from __future__ import annotations

import asyncio
import sys
import time
from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine, Generator, Sequence
from contextlib import ExitStack, closing
from ctypes import c_int32, c_int64
from functools import partial, wraps
from typing import TYPE_CHECKING, Any, Generic, ParamSpec, Protocol, TypeVar

from chnative import _abi
from chnative._abi import lib
from chnative._block import Block, Table
from chnative._calls import Steps, T
from chnative._insert import Insert, insert_into_table
from chnative._options import connection_options
from chnative._result import ResultBase
from chnative._rows import NamedRow, Row, dict_maker, named_row_class
from chnative._session import ConnectionBase, PoolBase, Session, Summary
from chnative.errors import InterfaceError

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from chnative._connect_keywords import ConnectKeywords
    from chnative._keywords import ExecuteKeywords, InsertKeywords, Params, QueryKeywords

__all__ = ["Connection", "Pool", "Result", "connect"]

# The seconds for which an operation may keep the loop before other tasks get their turn.
_TURN = 0.002


class _Done:
    """What `close` returns. Closing never waits, so it need not be awaited."""

    def __await__(self) -> Generator[Any, None, None]:
        yield from ()


class _Closable(Protocol):
    def close(self) -> object: ...


_Opened = TypeVar("_Opened", bound=_Closable)
_Arguments = ParamSpec("_Arguments")


class _Opening(Coroutine[Any, Any, _Opened], Generic[_Opened]):
    """A coroutine that `async with` takes too."""

    def __init__(self, coroutine: Coroutine[Any, Any, _Opened]) -> None:
        self._coroutine = coroutine

    def __await__(self) -> Generator[Any, None, _Opened]:
        return self._coroutine.__await__()

    def send(self, value: Any) -> Any:
        return self._coroutine.send(value)

    def throw(self, *exception: Any) -> Any:
        return self._coroutine.throw(*exception)

    def close(self) -> None:
        self._coroutine.close()

    async def __aenter__(self) -> _Opened:
        self._opened = await self._coroutine
        return self._opened

    async def __aexit__(self, *exception: object) -> None:
        self._opened.close()


def _opens(
    function: Callable[_Arguments, Coroutine[Any, Any, _Opened]],
) -> Callable[_Arguments, _Opening[_Opened]]:
    @wraps(function)
    def opening(*arguments: _Arguments.args, **keywords: _Arguments.kwargs) -> _Opening[_Opened]:
        return _Opening(function(*arguments, **keywords))

    return opening


class _Each(AsyncIterator[T]):
    """Unlike an asynchronous generator, it lets go of its result as soon as a loop is left."""

    def __init__(
        self, fetch: Callable[[], Awaitable[Any]], convert: Callable[[Any], T] | None = None
    ) -> None:
        self._fetch, self._convert = fetch, convert

    async def __anext__(self) -> T:
        item = await self._fetch()
        if item is None:
            raise StopAsyncIteration
        return self._convert(item) if self._convert else item


async def run(session: Session, steps: Steps[T]) -> T:
    with closing(steps):
        if session.end_watch:
            raise InterfaceError("the connection is busy: another task is waiting on it")
        resume: Callable[[], Any] = steps.__next__
        while True:
            try:
                request = resume()
            except StopIteration as end:
                value: T = end.value
                return value
            resume = steps.__next__
            if request is True:
                await _wait(session)
                session.turn_end = time.monotonic() + _TURN
            elif request is not False:
                try:
                    resume = partial(steps.send, await request)
                except Exception as error:
                    resume = partial(steps.throw, error)
            if time.monotonic() > session.turn_end:
                await asyncio.sleep(0)
                session.turn_end = time.monotonic() + _TURN


async def _wait(session: Session) -> None:
    if session.end_watch:
        raise InterfaceError("the connection is busy: another task is waiting on it")
    descriptor, wants, timeout_ms = c_int32(), c_int32(), c_int64()
    lib.chn_conn_watch(session.handle, descriptor, wants, timeout_ms)
    if timeout_ms.value == 0 or not session.handle:
        return await asyncio.sleep(0)

    loop, fd = asyncio.get_running_loop(), descriptor.value
    if sys.platform == "win32" and isinstance(loop, asyncio.ProactorEventLoop):
        raise InterfaceError("this event loop cannot watch a socket: use asyncio.SelectorEventLoop")
    ready: asyncio.Future[None] = loop.create_future()
    with ExitStack() as watches:

        def wake() -> None:
            watches.close()
            if not ready.done():
                ready.set_result(None)

        session.end_watch = wake
        watches.callback(setattr, session, "end_watch", None)
        if fd >= 0 and wants.value & _abi.WANT_READ:
            loop.add_reader(fd, wake)
            watches.callback(loop.remove_reader, fd)
        if fd >= 0 and wants.value & _abi.WANT_WRITE:
            loop.add_writer(fd, wake)
            watches.callback(loop.remove_writer, fd)
        if timeout_ms.value > 0:
            watches.callback(loop.call_later(timeout_ms.value / 1000, wake).cancel)
        await ready


class Result(ResultBase):
    """A running query. Read it once: as rows, as blocks or as a frame."""

    def __aiter__(self) -> AsyncIterator[Row]:
        self._require_more()
        return _Each(self.fetchone)

    def dicts(self) -> AsyncIterator[dict[str, Any]]:
        self._require_more()
        return _Each(self.fetchone, dict_maker(self.names))

    def namedtuples(self) -> AsyncIterator[NamedRow]:
        self._require_more()
        return _Each(self.fetchone, named_row_class(tuple(self.names)))

    async def fetchone(self) -> Row | None:
        row = next(self._rows, None)
        return next(self._rows) if row is None and await self._run(self._refill()) else row

    async def fetchmany(self, size: int) -> list[Row]:
        return await self._run(self._fetch(size))

    async def fetchall(self) -> list[Row]:
        self._require_more()
        return await self._run(self._fetch(None))

    async def next_block(self) -> Block | None:
        return await self._run(self._next_block())

    def blocks(self) -> AsyncIterator[Block]:
        self._require_more()
        return _Each(self.next_block)

    async def read_all(self) -> Table:
        return await self._run(self._read_all())

    async def to_pandas(self) -> Any:
        return await asyncio.to_thread((await self.read_all()).to_pandas)

    async def to_polars(self) -> Any:
        return await asyncio.to_thread((await self.read_all()).to_polars)

    async def to_arrow(self) -> Any:
        return await asyncio.to_thread((await self.read_all()).to_arrow)

    def close(self) -> Awaitable[None]:
        self._operation.close()
        return _Done()

    async def __aenter__(self) -> Result:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    def _run(self, steps: Steps[T]) -> Coroutine[Any, Any, T]:
        return run(self._operation.session, steps)


class Connection(ConnectionBase):
    """One session, which runs one operation at a time. Use a Pool for concurrent queries."""

    @_opens
    async def query(
        self, sql: str, params: Params | None = None, **keywords: Unpack[QueryKeywords]
    ) -> Result:
        result = Result(self._session, sql, params, keywords)
        await result._run(result._open())
        return result

    async def execute(
        self, sql: str, params: Params | None = None, **keywords: Unpack[ExecuteKeywords]
    ) -> Summary:
        return await run(self._session, Result(self._session, sql, params, keywords)._drain())

    async def insert(
        self,
        table: str,
        data: Any,
        columns: Sequence[str] | None = None,
        *,
        database: str | None = None,
        **keywords: Unpack[InsertKeywords],
    ) -> int:
        """It also takes an asynchronous iterable of rows or of frames."""
        steps = insert_into_table(
            self._session, table, data, columns, database, keywords, True, Insert.finish
        )
        return await run(self._session, steps)

    async def insert_returning(
        self,
        table: str,
        data: Any,
        returning: str,
        columns: Sequence[str] | None = None,
        *,
        database: str | None = None,
        **keywords: Unpack[InsertKeywords],
    ) -> Result:
        options = {**keywords, "returning": returning}
        steps = insert_into_table(
            self._session, table, data, columns, database, options, True, Result._returned_by
        )
        return await run(self._session, steps)

    async def ping(self) -> None:
        await run(self._session, self._session.ping())

    def close(self) -> Awaitable[None]:
        self._session.close()
        return _Done()

    async def __aenter__(self) -> Connection:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()


class Pool(PoolBase):
    """Connections for any number of tasks."""

    def __init__(self, url: str | None = None, **keywords: Unpack[ConnectKeywords]) -> None:
        super().__init__(connection_options(url, keywords))

    @_opens
    async def connection(self) -> Connection:
        """Waits for a connection. Closing it gives it back."""
        return await _open(Session(self._options, 0, self._handle))

    def close(self) -> Awaitable[None]:
        self._handle.close()
        return _Done()

    async def __aenter__(self) -> Pool:
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()


@_opens
async def connect(url: str | None = None, **keywords: Unpack[ConnectKeywords]) -> Connection:
    return await _open(Session(connection_options(url, keywords), 0))


async def _open(session: Session) -> Connection:
    await run(session, session.connect())
    return Connection(session)
