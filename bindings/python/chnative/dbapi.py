"""DB-API 2.0 (PEP 249). The library fills in the markers, so no value is ever read as code."""

from __future__ import annotations

import weakref
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timezone
from typing import TYPE_CHECKING, Any, NamedTuple

import chnative
from chnative import _abi, _types
from chnative._abi import Kind, lib
from chnative._blocking import run
from chnative._calls import Steps, T
from chnative._insert import Insert
from chnative._options import marker_names, new_query
from chnative._result import ResultBase
from chnative._rows import Row
from chnative._sources import Items, Rows
from chnative.errors import (
    DatabaseError,
    DataError,
    Error,
    IntegrityError,
    InterfaceError,
    InternalError,
    NotSupportedError,
    OperationalError,
    ProgrammingError,
)

if TYPE_CHECKING:
    from typing_extensions import Unpack

    from chnative._connect_keywords import ConnectKeywords
    from chnative._keywords import ExecuteKeywords, Params, Settings

__all__ = [
    "BINARY",
    "DATETIME",
    "NUMBER",
    "ROWID",
    "STRING",
    "Binary",
    "Connection",
    "Cursor",
    "DataError",
    "DatabaseError",
    "Date",
    "DateFromTicks",
    "Error",
    "IntegrityError",
    "InterfaceError",
    "InternalError",
    "NotSupportedError",
    "OperationalError",
    "ProgrammingError",
    "Time",
    "TimeFromTicks",
    "Timestamp",
    "TimestampFromTicks",
    "Warning",
    "apilevel",
    "connect",
    "paramstyle",
    "threadsafety",
]

apilevel = "2.0"
threadsafety = 1
paramstyle = "pyformat"


class Warning(Exception):
    """Required by DB-API 2.0, and never raised."""


class _TypeObject:
    """Equal to the `type_code` of each column of its kinds."""

    def __init__(self, *kinds: Kind) -> None:
        self._kinds = kinds

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, str):
            return other is self
        try:
            return _types.parse_type(other).plain.kind in self._kinds
        except Error:
            return False

    def __hash__(self) -> int:
        return hash(self._kinds)


STRING = _TypeObject(Kind.STRING, *_types.ENUMS)
BINARY = _TypeObject(Kind.FIXED_STRING, Kind.AGGREGATE_FUNCTION)
NUMBER = _TypeObject(Kind.BOOL, Kind.DECIMAL, *_types.INTEGERS, *_types.FLOATS)
DATETIME = _TypeObject(*_types.DATES, *_types.DATETIMES, *_types.DURATIONS)
ROWID = _TypeObject()

Date, Time, Timestamp, Binary = date, time, datetime, bytes


def DateFromTicks(ticks: float) -> date:
    return date.fromtimestamp(ticks)


def TimeFromTicks(ticks: float) -> time:
    return datetime.fromtimestamp(ticks).time()


def TimestampFromTicks(ticks: float) -> datetime:
    return datetime.fromtimestamp(ticks, timezone.utc)


class Description(NamedTuple):
    name: str
    type_code: str
    display_size: None
    internal_size: int | None
    precision: int | None
    scale: int | None
    null_ok: bool


class Connection:
    """Every statement commits by itself. `native` is the chnative.Connection underneath."""

    Warning, Error, InterfaceError, DatabaseError = Warning, Error, InterfaceError, DatabaseError
    DataError, OperationalError, IntegrityError = DataError, OperationalError, IntegrityError
    InternalError, ProgrammingError, NotSupportedError = InternalError, ProgrammingError, NotSupportedError

    def __init__(self, native: chnative.Connection) -> None:
        self.native = native
        self._session = native._session
        self._streaming: weakref.ref[ResultBase] | None = None

    def cursor(self, *, settings: Settings | None = None, stream: bool = False) -> Cursor:
        """`settings` go with each of its statements. With `stream`, rows arrive as they are fetched."""
        self._require_open()
        return Cursor(self, settings, stream)

    def commit(self) -> None:
        self._require_open()

    def rollback(self) -> None:
        """Has no effect: there is never a transaction to end."""

    def close(self) -> None:
        self._session.close()

    def __enter__(self) -> Connection:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _run(self, steps: Steps[T]) -> T:
        return run(steps)

    def _require_open(self) -> None:
        if not self._session.handle:
            raise InterfaceError("the connection is closed")

    def _make_idle(self) -> None:
        """A cursor that is still streaming gets the rest of its rows into memory."""
        if result := self._streaming and self._streaming():
            self._run(result._buffer_for_later())
        self._streaming = None


class Cursor:
    """`execute` runs a statement to its end and keeps its blocks, unless the cursor streams."""

    def __init__(self, connection: Connection, settings: Settings | None, stream: bool) -> None:
        self.connection = connection
        self.settings = dict(settings or {})
        self.arraysize = 1
        self.rowcount = -1
        self.description: list[Description] | None = None
        #: Of the last statement that `execute` has started.
        self.query_id: str | None = None
        self._stream = stream
        self._result: ResultBase | None = None
        self._fetched = 0
        self._closed = False

    def execute(
        self, operation: str, parameters: Params | None = None, **keywords: Unpack[ExecuteKeywords]
    ) -> Cursor:
        self._begin()
        result = self._start(operation, parameters, self._keywords(keywords))
        self.connection._run(result._open() if self._stream else result._buffer())
        if columns := result._header.columns:
            self._result, self.description = result, list(map(_describe, columns))
            if self._stream:
                self.connection._streaming = weakref.ref(result)
            else:
                self.rowcount = sum(map(lib.chn_block_rows, result._queue))
        else:
            self.connection._run(result._drain())
            self.rowcount = result._number(_abi.RESULT_INSERTED_ROWS) or -1
        return self

    def executemany(
        self, operation: str, seq_of_parameters: Iterable[Params], **keywords: Unpack[ExecuteKeywords]
    ) -> Cursor:
        """An INSERT whose VALUES are absent, or nothing but markers, is sent as blocks."""
        self._begin()
        given = self._keywords(keywords)
        options = {name: value for name, value in given.items() if not name.startswith("on_")}
        query = new_query(operation, {"markers": "pyformat"} | options)
        if lib.chn_query_number(query, _abi.QUERY_TAKES_BLOCKS):
            insert = Insert(self.connection._session, given.get("on_progress"))
            self.rowcount = self.connection._run(_insert(insert, query, seq_of_parameters))
            return self
        inserted = 0
        for parameters in seq_of_parameters:
            result = self._start(operation, parameters, given)
            self.connection._run(result._drain())
            inserted += result._number(_abi.RESULT_INSERTED_ROWS)
        self.rowcount = inserted or -1
        return self

    def fetchone(self) -> Row | None:
        if self._result is not None and (row := next(self._result._rows, None)) is not None:
            self._fetched += 1
            return row
        return next(iter(self._fetch(1)), None)

    def fetchmany(self, size: int | None = None) -> list[Row]:
        return self._fetch(self.arraysize if size is None else size)

    def fetchall(self) -> list[Row]:
        return self._fetch(None)

    def setinputsizes(self, sizes: object) -> None:
        """Has no effect, as the specification allows."""

    def setoutputsize(self, size: int, column: int | None = None) -> None:
        """Has no effect, as the specification allows."""

    def close(self) -> None:
        self._drop_result()
        self._closed = True

    def __iter__(self) -> Iterator[Row]:
        return self

    def __next__(self) -> Row:
        row = self.fetchone()
        if row is None:
            raise StopIteration
        return row

    def __enter__(self) -> Cursor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if self._closed:
            raise InterfaceError("the cursor is closed")
        if not self.connection._session.handle:
            raise InterfaceError("the connection is closed")

    def _begin(self) -> None:
        self._require_open()
        self._drop_result()
        self.description, self.rowcount, self.query_id, self._fetched = None, -1, None, 0
        self.connection._make_idle()

    def _keywords(self, keywords: Mapping[str, Any]) -> dict[str, Any]:
        return {**keywords, "settings": {**self.settings, **(keywords.get("settings") or {})}}

    def _start(self, operation: str, parameters: Params | None, keywords: dict[str, Any]) -> ResultBase:
        if parameters is not None:
            keywords = {"markers": "pyformat"} | keywords
        if isinstance(parameters, Mapping):
            # A mapping may hold more than the statement needs.
            needed = marker_names(new_query(operation, {"markers": keywords["markers"]}))
            parameters = {name: parameters[name] for name in needed if name in parameters}
        result = ResultBase(self.connection._session, operation, parameters, keywords)
        self.query_id = result.query_id
        return result

    def _drop_result(self) -> None:
        if self._result is not None:
            self._result._fail()
        self._result = None

    def _fetch(self, size: int | None) -> list[Row]:
        self._require_open()
        if self._result is None:
            raise ProgrammingError("there is no result to fetch from")
        try:
            rows = (self.connection._run if self._stream else run)(self._result._fetch(size))
            self._fetched += len(rows)
            if size is None or len(rows) < size:
                self.rowcount = self._fetched
            return rows
        except BaseException:
            self._result._fail()
            raise


def connect(url: str | None = None, **keywords: Unpack[ConnectKeywords]) -> Connection:
    return Connection(chnative.connect(url, **keywords))


class _Bound(Sequence[Any]):
    """Sets of parameters in memory, as the rows that they make."""

    def __init__(self, sets: Sequence[Any], names: list[str]) -> None:
        self._sets, self._names = sets, names

    def __len__(self) -> int:
        return len(self._sets)

    def __getitem__(self, index: Any) -> Any:
        return _row_of(self._names, self._sets[index])

    def __iter__(self) -> Iterator[Any]:
        return (_row_of(self._names, parameters) for parameters in self._sets)


def _row_of(names: list[str], parameters: Any) -> Any:
    if names[0].isdigit():
        # A marker takes a named tuple's field by its place.
        return tuple(parameters) if isinstance(parameters, tuple) else parameters
    if not isinstance(parameters, Mapping):
        raise ProgrammingError("%(name)s takes a mapping of parameters, and %s a sequence")
    try:
        return [parameters[name] for name in names]
    except KeyError as error:
        raise ProgrammingError(f"the parameter {error} is missing") from None


def _insert(insert: Insert, query: Any, sets: Iterable[Any]) -> Steps[int]:
    if names := marker_names(query):
        sets = _Bound(sets, names) if isinstance(sets, Sequence) else (_row_of(names, row) for row in sets)
    items = Items(sets)
    yield from items.look()
    return (yield from insert.run(query, Rows(items, []), Insert.finish))


def _describe(column: chnative.Column) -> Description:
    plain = column._type.plain
    precision, scale = (plain.precision, plain.scale) if plain.kind == Kind.DECIMAL else (None, None)
    return Description(
        column.name, column.type, None, plain.width or None, precision, scale, column._type.nullable
    )
