"""A ClickHouse client on libchnative. `chnative.aio` is for asyncio, and `chnative.dbapi` is DB-API 2.0."""

from chnative._abi import Status
from chnative._abi import lib as _lib
from chnative._block import Block, Column, Table
from chnative._blocking import Connection, Pool, Result, connect
from chnative._connect_keywords import ConnectKeywords
from chnative._keywords import ExecuteKeywords, InsertKeywords, OptionValue, Params, QueryKeywords, Settings
from chnative._rows import NamedRow, Row
from chnative._session import PoolCounts, Progress, ServerInfo, Summary
from chnative.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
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
from chnative.values import DEFAULT, NanoDatetime, NanoTimedelta, Typed

__all__ = [
    "DEFAULT",
    "ConnectKeywords",
    "ExecuteKeywords",
    "InsertKeywords",
    "IntegrityError",
    "OptionValue",
    "Params",
    "QueryKeywords",
    "Settings",
    "NamedRow",
    "Row",
    "Summary",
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
