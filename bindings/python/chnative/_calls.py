"""Calling the library: owned handles, statuses as exceptions, and text."""

import ctypes
import threading
from collections.abc import Awaitable, Callable, Generator
from ctypes import c_size_t, c_void_p
from functools import partial
from operator import attrgetter
from typing import Any, TypeAlias, TypeVar

from chnative import _abi, errors
from chnative._abi import Status, lib

T = TypeVar("T")

# An operation in pieces, for blocking and asyncio alike. It yields True when it has to wait for the
# connection, and False where it merely may be paused. Under asyncio it may yield what is to be awaited.
Steps: TypeAlias = Generator[bool | Awaitable[Any], Any, T]
Function: TypeAlias = Callable[..., Any]

_ERROR_CLASSES: dict[Status, type[errors.Error]] = {
    Status.ERR_MISUSE: errors.ProgrammingError,
    Status.ERR_BUSY: errors.InterfaceError,
    Status.ERR_INTERNAL: errors.InternalError,
    Status.ERR_OPTION: errors.ProgrammingError,
    Status.ERR_TYPE: errors.ProgrammingError,
    Status.ERR_VALUE: errors.DataError,
    Status.ERR_CALLBACK: errors.DataError,
    Status.ERR_UNSUPPORTED: errors.NotSupportedError,
    Status.ERR_TIMEOUT: errors.OperationTimeoutError,
    Status.ERR_CANCELLED: errors.QueryCancelledError,
    Status.ERR_OUTCOME_UNKNOWN: errors.OutcomeUnknownError,
}


class Handle(c_void_p):
    """Owns what a call stores in it. Being the output argument itself, it leaks nothing to a Ctrl-C."""

    def __init__(self, free: Function) -> None:
        self._free = free
        self._free_contents = partial(free, c_void_p.from_address(ctypes.addressof(self)))

    def close(self) -> None:
        address, self.value = self.value, None
        self._free(address)

    # Runs no Python code, since a Ctrl-C that strikes in a finalizer is ignored.
    __del__ = property(attrgetter("_free_contents"))


class SharedHandle(Handle):
    """A handle that one thread may close while another is in a call on it."""

    def __init__(self, free: Function, noun: str) -> None:
        super().__init__(free)
        self.noun = noun
        self.lock = threading.RLock()

    def call(self, function: Function, *arguments: object) -> int:
        with self.lock:
            self.require_open()
            return call(function, self, *arguments)

    def until_done(self, function: Function, *arguments: object) -> Steps[int]:
        while (status := self.call(function, *arguments)) == Status.AGAIN:
            yield True
        return status

    def require_open(self) -> None:
        if not self:
            raise errors.InterfaceError(f"the {self.noun} is closed")

    def close(self) -> None:
        with self.lock:
            super().close()


def call(function: Function, *arguments: object) -> int:
    """Calls a function that returns a status, and raises its error."""
    error = c_void_p()
    try:
        status: int = function(*arguments, error)
        if status < 0:
            raise exception_of(error)
        return status
    finally:
        if error:
            lib.chn_error_free(error)


def create(function: Function, free: Function, *arguments: object) -> Handle:
    handle = Handle(free)
    call(function, *arguments, handle)
    return handle


def get_text(function: Function, *arguments: object) -> str:
    """Calls a function that returns text and its size. Names can hold any byte."""
    size = c_size_t()
    address = function(*arguments, size)
    return ctypes.string_at(address, size.value).decode("utf-8", "surrogateescape") if size else ""


def to_bytes(text: str | bytes) -> bytes:
    if isinstance(text, bytes):
        return text
    if not isinstance(text, str):
        raise TypeError(f"expected str or bytes, not {type(text).__name__}")
    return text.encode("utf-8", "surrogateescape")


def sized(text: str | bytes) -> tuple[bytes, int]:
    data = to_bytes(text)
    return data, len(data)


def terminated(text: str, what: str) -> bytes:
    """Text for an argument that has no size, where C would stop at a NUL."""
    data = to_bytes(text)
    if b"\0" in data:
        raise errors.ProgrammingError(f"{what} holds a NUL character")
    return data


def exception_of(error: c_void_p) -> Exception:
    status = Status(lib.chn_error_status(error))
    message = lib.chn_error_message(error).decode(errors="replace")
    if status == Status.ERR_NO_MEMORY:
        return MemoryError(message)
    if status == Status.ERR_SERVER:
        exception: errors.Error = _server_error(error, message)
    else:
        exception = _ERROR_CLASSES.get(status, errors.OperationalError)(message)
    exception.status = status
    exception.connection_alive = bool(lib.chn_error_connection_alive(error))
    exception.retry_safe = bool(lib.chn_error_retry_safe(error))
    exception.transient = bool(lib.chn_error_transient(error))
    return exception


def _server_error(error: c_void_p, message: str) -> errors.ServerError:
    if not lib.chn_error_exception_count(error):
        return errors.ServerError(message)
    code = lib.chn_error_exception_code(error, 0)
    code_name = (lib.chn_exception_code_name(code) or b"").decode()
    exception = errors.server_error_class(code_name, bool(lib.chn_error_transient(error)))(message)
    exception.code, exception.code_name = code, code_name
    exception.name, exception.message, exception.stack_trace = (
        get_text(lib.chn_error_exception_text, error, 0, which)
        for which in (_abi.EXCEPTION_NAME, _abi.EXCEPTION_MESSAGE, _abi.EXCEPTION_STACK_TRACE)
    )
    return exception
