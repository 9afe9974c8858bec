"""Exceptions, in the hierarchy of DB-API 2.0."""

import re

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
    """Bad SQL, or a bad URL, option, type, set of columns or set of parameters."""

    status = Status.ERR_TYPE


class NotSupportedError(DatabaseError):
    """Valid, but beyond this library, server or transport."""

    status = Status.ERR_UNSUPPORTED


class InternalError(DatabaseError):
    """A fault in the library."""

    status = Status.ERR_INTERNAL


class IntegrityError(DatabaseError):
    """A constraint was violated."""


class OperationalError(DatabaseError):
    """The network, the peer or a limit ended the operation. `status` says which."""


class OperationTimeoutError(OperationalError, TimeoutError):
    """A timeout passed. The message names its option."""


class QueryCancelledError(OperationalError):
    """The operation was cancelled."""


class OutcomeUnknownError(OperationalError):
    """An insert's rows were sent, but the reply was lost."""


class ServerError(DatabaseError):
    """The server sent an exception. Most are also of another class, by their code."""

    status = Status.ERR_SERVER
    code: int = 0
    #: Such as "UNKNOWN_TABLE".
    code_name: str = ""
    name: str = ""
    message: str = ""
    stack_trace: str = ""


class ServerDataError(ServerError, DataError):
    """The server cannot parse, convert or compute a value."""


class ServerIntegrityError(ServerError, IntegrityError):
    """The rows violate a constraint."""


class ServerInternalError(ServerError, InternalError):
    """The server has met a fault of its own."""


class ServerNotSupportedError(ServerError, NotSupportedError):
    """The server lacks a feature, or has it switched off."""


class ServerOperationalError(ServerError, OperationalError):
    """A limit, a failed login or the server's state ended the operation."""


class ServerProgrammingError(ServerError, ProgrammingError):
    """The SQL is wrong, or names what is not there or not granted."""


# By the name of the code. The first that matches counts.
_SERVER_CLASSES: dict[type[ServerError], str] = {
    ServerIntegrityError: "VIOLATED_CONSTRAINT|CANNOT_INSERT_NULL_IN_ORDINARY_COLUMN|DUPLICATE_DATA_PART",
    ServerInternalError: "LOGICAL_ERROR|STD_EXCEPTION|UNKNOWN_EXCEPTION|CORRUPTED_DATA|CHECKSUM_DOESNT_MATCH",
    ServerNotSupportedError: "NOT_IMPLEMENTED|UNSUPPORTED_.*|.*_NOT_SUPPORTED.*|SUPPORT_IS_DISABLED",
    ServerDataError: (
        "CANNOT_(PARSE|CONVERT)_.*|.*_OUT_OF_(BOUND|RANGE).*|DECIMAL_OVERFLOW|ILLEGAL_DIVISION|INCORRECT_DATA"
        "|TYPE_MISMATCH|TOO_LARGE_STRING_SIZE|UNKNOWN_ELEMENT_OF_ENUM|SIZES_OF_ARRAYS_DONT_MATCH"
        "|FUNCTION_THROW_IF_VALUE_IS_NON_ZERO|BAD_QUERY_PARAMETER"
    ),
    ServerProgrammingError: (
        "SYNTAX_ERROR|UNKNOWN_.*|ILLEGAL_.*|BAD_.*|INVALID_.*|INCORRECT_.*|AMBIGUOUS_.*|NUMBER_OF_.*|NO_SUCH_.*"
        "|.*_ALREADY_EXISTS|TOO_(FEW|MANY)_ARGUMENTS_FOR_FUNCTION|DUPLICATE_COLUMN|THERE_IS_NO_COLUMN"
        "|NOT_FOUND_COLUMN_IN_BLOCK|NOT_AN_AGGREGATE|NO_COMMON_TYPE|MULTIPLE_EXPRESSIONS_FOR_ALIAS"
        "|CYCLIC_ALIASES|ENGINE_REQUIRED|ACCESS_DENIED"
    ),
    ServerOperationalError: (
        ".*_EXCEEDED|TOO_.*|.*TIMEOUT.*|CANNOT_.*|AUTHENTICATION_FAILED|.*_PASSWORD|READONLY|QUERY_WAS_CANCELLED.*"
        "|NOT_ENOUGH_SPACE|SESSION_.*|QUERY_WITH_SAME_ID_IS_ALREADY_RUNNING"
    ),
}


def server_error_class(code_name: str, is_transient: bool) -> type[ServerError]:
    if is_transient:
        return ServerOperationalError
    return next(
        (cls for cls, names in _SERVER_CLASSES.items() if re.fullmatch(names, code_name)), ServerError
    )
