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
    "Block",
    "Column",
    "ConnectKeywords",
    "Connection",
    "DataError",
    "DatabaseError",
    "Error",
    "ExecuteKeywords",
    "InsertKeywords",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NamedRow",
    "NanoDatetime",
    "NanoTimedelta",
    "NotSupportedError",
    "OperationTimeoutError",
    "OperationalError",
    "OptionValue",
    "OutcomeUnknownError",
    "Params",
    "Pool",
    "PoolCounts",
    "ProgrammingError",
    "Progress",
    "QueryCancelledError",
    "QueryKeywords",
    "Result",
    "Row",
    "ServerError",
    "ServerInfo",
    "Settings",
    "Status",
    "Summary",
    "Table",
    "Typed",
    "connect",
]

__version__: str = _lib.chn_version().decode()
