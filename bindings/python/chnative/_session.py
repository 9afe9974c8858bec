"""A connection and its operations as steps, which the blocking and the asyncio classes both drive."""

import weakref
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from chnative import _abi, _arrow
from chnative._abi import lib
from chnative._calls import Function, Handle, SharedHandle, Steps, call, create, get_text
from chnative._options import Options


class Progress(NamedTuple):
    """Totals so far. An insert has `written_rows` alone, which counts the rows sent."""

    read_rows: int = 0
    read_bytes: int = 0
    total_rows_to_read: int = 0
    total_bytes_to_read: int = 0
    written_rows: int = 0
    written_bytes: int = 0
    elapsed_ns: int = 0


class Summary(Progress):
    """The progress of a query, with its id."""

    query_id: str = ""

    @property
    def elapsed(self) -> float:
        """In seconds, as the server counts them."""
        return self.elapsed_ns / 1e9

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, query_id={self.query_id!r})"


_PROGRESS_NUMBERS = [getattr(_abi, f"RESULT_{name.upper()}") for name in Progress._fields]
_NO_PROGRESS = Progress()


@dataclass(frozen=True)
class ServerInfo:
    version: tuple[int, int, int]
    #: The revision of the protocol that both sides speak.
    revision: int
    display_name: str
    time_zone: str
    address: str


class PoolCounts(NamedTuple):
    in_use: int
    idle: int
    waiting: int


class Operation:
    """One use of a connection, with its cancel token. `handle` is its result or insert, if it has one."""

    def __init__(
        self, session: "Session", handle: SharedHandle, on_progress: Callable[[Progress], object] | None
    ) -> None:
        self.session, self.handle, self.on_progress = session, handle, on_progress
        self.token = create(lib.chn_cancel_new, lib.chn_cancel_free)
        self.progress = _NO_PROGRESS
        #: It has succeeded and let go of the connection, so its handle need not be closed.
        self.ended = False

    def cancel(self) -> None:
        lib.chn_cancel_fire(self.token)
        self.session.wake(self)

    def close(self) -> None:
        """Cancelling first brings out a thread that waits in the handle."""
        if not self.ended:
            self.cancel()
            self.handle.close()

    def read_progress(self) -> Progress:
        return Progress(*[lib.chn_result_number(self.handle, which) for which in _PROGRESS_NUMBERS])

    def report_progress(self) -> None:
        with self.handle.lock:
            progress = self.read_progress() if self.handle else self.progress
        if progress != self.progress:
            self.progress = progress
            if self.on_progress:
                self.on_progress(progress)


class Session:
    """A connection. No call on it blocks for longer than `wait_ms`."""

    def __init__(self, options: Options, wait_ms: int, pool: SharedHandle | None = None) -> None:
        self.options = options
        self.handle = SharedHandle(lib.chn_conn_free, "connection")
        #: Set while an event loop watches the descriptor, to end that before it can be closed.
        self.end_watch: Callable[[], None] | None = None
        #: Under an event loop, the time at which other tasks are due their turn.
        self.turn_end = 0.0
        self._latest: Callable[[], Operation | None] = lambda: None
        if pool is None:
            call(lib.chn_conn_new, options.handle, self.handle)
        else:
            pool.call(lib.chn_pool_acquire, self.handle)
        lib.chn_conn_set_wait(self.handle, wait_ms)

    def connect(self) -> Steps[None]:
        try:
            yield from self._run(lib.chn_conn_connect)
        except BaseException:
            self.close()
            raise

    def ping(self) -> Steps[None]:
        return self._run(lib.chn_conn_ping)

    def start(self, function: Function, query: Handle, operation: Operation) -> None:
        _arrow.sweep()
        with self.handle.lock:
            self.handle.call(function, query, operation.token, operation.handle)
            self._latest = weakref.ref(operation)

    def is_closed(self) -> bool:
        """Or lost. One on which another thread has a call is neither."""
        if not self.handle.lock.acquire(blocking=False):
            return not self.handle
        try:
            return bool(lib.chn_conn_status(self.handle) == _abi.CONN_LOST)
        finally:
            self.handle.lock.release()

    def cancel(self) -> None:
        if operation := self._latest():
            operation.cancel()

    def wake(self, operation: Operation) -> None:
        if self.end_watch and operation is self._latest():
            self.end_watch()

    def close(self) -> None:
        self.cancel()
        with self.handle.lock:
            if operation := self._latest():
                operation.close()
            self.handle.close()
        _arrow.sweep()

    def server(self) -> ServerInfo:
        def number(which: int) -> int:
            return int(lib.chn_conn_server_number(self.handle, which))

        def text(which: int) -> str:
            return get_text(lib.chn_conn_server_text, self.handle, which)

        with self.handle.lock:
            self.handle.require_open()
            return ServerInfo(
                (
                    number(_abi.SERVER_VERSION_MAJOR),
                    number(_abi.SERVER_VERSION_MINOR),
                    number(_abi.SERVER_VERSION_PATCH),
                ),
                number(_abi.SERVER_NEGOTIATED_REVISION),
                text(_abi.SERVER_DISPLAY_NAME),
                text(_abi.SERVER_TIME_ZONE),
                text(_abi.SERVER_ADDRESS),
            )

    def _run(self, function: Function) -> Steps[None]:
        """Runs a call that has no handle of its own, and is given up by its token."""
        _arrow.sweep()
        operation = Operation(self, SharedHandle(lib.chn_result_free, "operation"), None)
        try:
            while self.handle.call(function, operation.token) == _abi.Status.AGAIN:
                self._latest = weakref.ref(operation)
                yield True
                # A stream that its consumer has dropped may hold the place in the pool that this waits for.
                _arrow.sweep()
        finally:
            operation.cancel()


class ConnectionBase:
    """What the blocking and the asyncio connection have in common."""

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def server(self) -> ServerInfo:
        return self._session.server()

    @property
    def closed(self) -> bool:
        """Whether it has been closed, or is lost."""
        return self._session.is_closed()

    def cancel(self) -> None:
        """Makes the running operation, if there is one, raise QueryCancelledError."""
        self._session.cancel()


class PoolBase:
    def __init__(self, options: Options) -> None:
        self._options = options
        self._handle = SharedHandle(lib.chn_pool_free, "pool")
        call(lib.chn_pool_new, options.handle, self._handle)

    @property
    def counts(self) -> PoolCounts:
        with self._handle.lock:
            kinds = (_abi.POOL_IN_USE, _abi.POOL_IDLE, _abi.POOL_WAITING)
            return PoolCounts(*(lib.chn_pool_number(self._handle, which) for which in kinds))
