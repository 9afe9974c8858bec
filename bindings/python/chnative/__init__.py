"""A ClickHouse client on libchnative. `chnative.aio` is for asyncio, and `chnative.dbapi` is DB-API 2.0."""

from chnative._abi import Status
from chnative._abi import lib as _lib
from chnative._block import Block, Column, Table
from chnative._blocking import Connection, Pool, Result, connect
from chnative._session import PoolCounts, Progress, ServerInfo
from chnative.errors import (
    DatabaseError,
    DataError,
    Error,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    OperationTimeoutError,
    OutcomeUnknownError,
    ProgrammingError,
    QueryCancelledError,
    ServerError,
)
from chnative.values import NanoDatetime, NanoTimedelta, Typed

__all__ = [
    "Block",
    "Column",
    "Connection",
    "DataError",
    "DatabaseError",
    "Error",
    "InterfaceError",
    "InternalError",
    "NanoDatetime",
    "NanoTimedelta",
    "NotSupportedError",
    "OperationTimeoutError",
    "OperationalError",
    "OutcomeUnknownError",
    "Pool",
    "PoolCounts",
    "ProgrammingError",
    "Progress",
    "QueryCancelledError",
    "Result",
    "ServerError",
    "ServerInfo",
    "Status",
    "Table",
    "Typed",
    "connect",
]

__version__: str = _lib.chn_version().decode()
