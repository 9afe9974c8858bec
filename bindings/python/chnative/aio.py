"""The asyncio interface. The event loop watches the connection's descriptor, so it needs no thread.

Cancelling a task cancels its query. The arguments are those of the blocking interface.
"""

import asyncio
from collections.abc import AsyncIterator, Callable, Coroutine, Generator, Sequence
from contextlib import ExitStack, closing
from ctypes import c_int32, c_int64
from functools import wraps
from typing import Any, Generic, ParamSpec, Protocol, TypeVar

from chnative import _abi
from chnative._abi import lib
from chnative._block import Block, Row, Table
from chnative._calls import Steps, T
from chnative._insert import insert_into_table
from chnative._options import Options, OptionValue, Settings
from chnative._result import LogCallback, Params, ResultBase, Strings
from chnative._session import ConnectionBase, PoolBase, Progress, ProgressCallback, Session
from chnative.errors import InterfaceError

__all__ = ["Connection", "Pool", "Result", "connect"]


class _Closable(Protocol):
    def close(self) -> None: ...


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


async def _run(session: Session, steps: Steps[T]) -> T:
    with closing(steps):
        if session.end_watch:
            raise InterfaceError("the connection is busy: another task is waiting on it")
        while True:
            try:
                must_wait = next(steps)
            except StopIteration as end:
                value: T = end.value
                return value
            await (_wait(session) if must_wait else asyncio.sleep(0))


async def _wait(session: Session) -> None:
    if session.end_watch:
        raise InterfaceError("the connection is busy: another task is waiting on it")
    descriptor, wants, timeout_ms = c_int32(), c_int32(), c_int64()
    lib.chn_conn_watch(session.handle, descriptor, wants, timeout_ms)
    if timeout_ms.value == 0 or not session.handle:
        return await asyncio.sleep(0)

    loop, fd = asyncio.get_running_loop(), descriptor.value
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
    """A running query. For Arrow, take its blocks, or `read_all()`."""

    async def __aiter__(self) -> AsyncIterator[Row]:
        while await self._run(self._refill()):
            for row in self._rows:
                yield row

    async def fetchone(self) -> Row | None:
        return next(self._rows) if await self._run(self._refill()) else None

    async def fetchall(self) -> list[Row]:
        return await self._run(self._fetch_all())

    async def next_block(self) -> Block | None:
        return await self._run(self._next_block())

    async def blocks(self) -> AsyncIterator[Block]:
        while (block := await self.next_block()) is not None:
            yield block

    async def read_all(self) -> Table:
        return await self._run(self._read_all())

    async def __aenter__(self) -> "Result":
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()

    async def _run(self, steps: Steps[T]) -> T:
        return await _run(self._operation.session, steps)


class Connection(ConnectionBase):
    """One session, which runs one operation at a time. Use a Pool for concurrent queries."""

    @_opens
    async def query(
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
        result = Result(self._session, sql, params, settings, options, on_progress, on_log, strings)
        await result._run(result._open())
        return result

    async def execute(
        self,
        sql: str,
        params: Params | None = None,
        *,
        settings: Settings | None = None,
        on_progress: ProgressCallback | None = None,
        on_log: LogCallback | None = None,
        **options: OptionValue,
    ) -> Progress:
        result = Result(self._session, sql, params, settings, options, on_progress, on_log)
        return await result._run(result._drain())

    async def insert(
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
        steps = insert_into_table(
            self._session, table, data, columns, database, settings, options, on_progress
        )
        return await _run(self._session, steps)

    async def ping(self) -> None:
        await _run(self._session, self._session.ping())

    async def __aenter__(self) -> "Connection":
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()


class Pool(PoolBase):
    """Connections for any number of tasks."""

    def __init__(
        self, url: str | None = None, *, settings: Settings | None = None, **options: OptionValue
    ) -> None:
        super().__init__(Options(url, settings, options))

    @_opens
    async def connection(self) -> Connection:
        """Waits for a connection. Closing it gives it back."""
        return await _open(Session(self._options, 0, self._handle))

    async def __aenter__(self) -> "Pool":
        return self

    async def __aexit__(self, *exception: object) -> None:
        self.close()


@_opens
async def connect(
    url: str | None = None, *, settings: Settings | None = None, **options: OptionValue
) -> Connection:
    return await _open(Session(Options(url, settings, options), 0))


async def _open(session: Session) -> Connection:
    await _run(session, session.connect())
    return Connection(session)
