"""Exceptions, in the hierarchy of DB-API 2.0."""

from chnative._abi import Status


class Error(Exception):
    """The base of this package's exceptions."""

    status: Status = Status.ERR_MISUSE
    #: Whether the connection, with its session, can take another operation.
    connection_alive: bool = False
    #: Whether the operation is known to have had no effect, so that it can be repeated.
    retry_safe: bool = False
    #: Whether the cause tends to pass, so that a later attempt may succeed.
    transient: bool = False


class InterfaceError(Error):
    """A call out of turn: on a closed handle, or on a connection that is busy."""


class DatabaseError(Error):
    """Any failure but an InterfaceError."""


class DataError(DatabaseError, ValueError):
    """A value that its column, its parameter or a Python type cannot hold."""

    status = Status.ERR_VALUE


class ProgrammingError(DatabaseError):
    """A bad URL, option, type or set of columns."""

    status = Status.ERR_TYPE


class NotSupportedError(DatabaseError):
    """Valid, but beyond this library, server or transport."""

    status = Status.ERR_UNSUPPORTED


class InternalError(DatabaseError):
    """A fault in the library."""

    status = Status.ERR_INTERNAL


class IntegrityError(DatabaseError):
    """Required by DB-API 2.0. A violated constraint comes as a ServerError."""


class OperationalError(DatabaseError):
    """The network, the peer or a limit ended the operation. `status` says which."""


class OperationTimeoutError(OperationalError, TimeoutError):
    """A timeout passed. The message names its option."""


class QueryCancelledError(OperationalError):
    """The operation was cancelled."""


class OutcomeUnknownError(OperationalError):
    """An insert's rows were sent, but the reply was lost."""


class ServerError(DatabaseError):
    """The server sent an exception."""

    status = Status.ERR_SERVER
    code: int = 0
    name: str = ""
    message: str = ""
    stack_trace: str = ""
