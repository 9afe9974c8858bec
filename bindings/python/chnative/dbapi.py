"""DB-API 2.0 (PEP 249). Parameters travel apart from the SQL, so no value is ever read as code."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date, datetime, time, timezone
from itertools import count, islice
from typing import Any, NamedTuple, TypeAlias

import chnative
from chnative import _types
from chnative._abi import Kind
from chnative._block import Row
from chnative._blocking import run
from chnative._infer import infer_type
from chnative._insert import Insert
from chnative._options import OptionValue, Settings, sql_query
from chnative._params import NOT_CODE, placeholders
from chnative._scalars import REFUSALS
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

Parameters: TypeAlias = Sequence[Any] | Mapping[str, Any]

_MARKER = re.compile(rf"({NOT_CODE})|%%|%(?:\(([^)]+)\))?s\b", re.DOTALL)
_ONE_MARKER = r"\s*%(?:\([^)]+\))?s\s*"
_PLAIN_INSERT = re.compile(
    rf"(\s*INSERT\s+INTO\b[^%]*\bVALUES)\s*(?:\(((?:{_ONE_MARKER},)*{_ONE_MARKER})\)\s*)?(?:;\s*)?",
    re.IGNORECASE,
)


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
            return _unwrap(_types.parse_type(other))[0].kind in self._kinds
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

    def __init__(self, native: chnative.Connection) -> None:
        self.native = native
        self._reader: Cursor | None = None

    def cursor(self) -> "Cursor":
        self._require_open()
        return Cursor(self)

    def commit(self) -> None:
        self._require_open()

    def rollback(self) -> None:
        raise NotSupportedError("ClickHouse has committed each statement already")

    def close(self) -> None:
        self._reader = None
        self.native.close()

    def __enter__(self) -> "Connection":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_open(self) -> None:
        if self.native.closed:
            raise InterfaceError("the connection is closed")


class Cursor:
    """Rows stream as they are fetched. If another cursor needs the connection, the rest are buffered."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection
        self.arraysize = 1
        self.rowcount = -1
        self.description: list[Description] | None = None
        self._result: chnative.Result | None = None
        self._rows: Iterator[Row] = iter(())
        self._fetched = 0
        self._closed = False

    def execute(self, operation: str, parameters: Parameters | None = None) -> "Cursor":
        insert = _PLAIN_INSERT.fullmatch(operation)
        if insert and insert[2] and parameters is not None:
            # In VALUES the server would wrap a number that is too large, and a block is checked.
            return self.executemany(operation, [parameters])
        self._begin()
        sql, params = (operation, None) if parameters is None else _bind(operation, parameters)
        result = self.connection.native.query(sql, params)
        if result.names:
            self.description = [_describe(column) for column in result._header.columns]
            self._result, self._rows, self.connection._reader = result, iter(result), self
        else:
            self.rowcount = run(result._drain()).written_rows or -1
        return self

    def executemany(self, operation: str, seq_of_parameters: Iterable[Parameters]) -> "Cursor":
        """An INSERT whose VALUES are absent, or nothing but markers, is sent as blocks."""
        self._begin()
        insert = _PLAIN_INSERT.fullmatch(operation)
        if not insert:
            for parameters in seq_of_parameters:
                self.connection.native.execute(*_bind(operation, parameters))
            return self
        names = [marker[2] for marker in _MARKER.finditer(insert[2] or "")]
        rows = ([_named(row, name) for name in names] if any(names) else row for row in seq_of_parameters)
        self.rowcount = run(
            Insert(self.connection.native._session, None).run(sql_query(insert[1], None), rows)
        )
        return self

    def fetchone(self) -> Row | None:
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

    def __enter__(self) -> "Cursor":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _require_open(self) -> None:
        self.connection._require_open()
        if self._closed:
            raise InterfaceError("the cursor is closed")

    def _begin(self) -> None:
        self._require_open()
        self._drop_result()
        if reader := self.connection._reader:
            reader._buffer_the_rest()
        self.description, self.rowcount, self._fetched = None, -1, 0

    def _drop_result(self) -> None:
        if self._result:
            self._result.close()
        self._result, self._rows = None, iter(())
        if self.connection._reader is self:
            self.connection._reader = None

    def _buffer_the_rest(self) -> None:
        self.connection._reader = None
        rows: list[Row] = []
        try:
            rows += self._rows
        except Error as error:
            self._rows = _then_raise(rows, error)
        else:
            self._rows = iter(rows)

    def _fetch(self, size: int | None) -> list[Row]:
        self._require_open()
        if self._result is None:
            raise ProgrammingError("there is no result to fetch from")
        try:
            rows = list(islice(self._rows, size))
        except BaseException:
            self._drop_result()
            raise
        self._fetched += len(rows)
        if size is None or len(rows) < size:
            self.rowcount = self._fetched
        return rows


def connect(
    url: str | None = None, *, settings: Settings | None = None, **options: OptionValue
) -> Connection:
    return Connection(chnative.connect(url, settings=settings, **options))


def _then_raise(rows: list[Row], error: Error) -> Iterator[Row]:
    yield from rows
    raise error


def _unwrap(type_: _types.Type) -> tuple[_types.Type, bool]:
    if type_.kind == Kind.LOW_CARDINALITY:
        [type_] = type_.children
    if type_.kind == Kind.NULLABLE:
        return type_.children[0], True
    return type_, type_.kind in (Kind.VARIANT, Kind.DYNAMIC)


def _describe(column: chnative.Column) -> Description:
    plain, nullable = _unwrap(column._type)
    precision, scale = (plain.precision, plain.scale) if plain.kind == Kind.DECIMAL else (None, None)
    return Description(column.name, column.type, None, plain.width or None, precision, scale, nullable)


def _named(parameters: Parameters, name: str | None) -> Any:
    if name is None or not isinstance(parameters, Mapping):
        raise ProgrammingError("%(name)s takes a mapping of parameters, and %s a sequence")
    if name not in parameters:
        raise ProgrammingError(f"the parameter {name!r} is missing")
    return parameters[name]


def _bind(operation: str, parameters: Parameters) -> tuple[str, dict[str, Any]]:
    """Turns each marker into a placeholder of the server's, with the type that suits its value."""
    if isinstance(parameters, str | bytes):
        raise ProgrammingError("parameters are a sequence or a mapping, not one string")
    # A mapping serves the server's own placeholders too.
    named = parameters.items() if isinstance(parameters, Mapping) else ()
    declared = placeholders(operation)
    params = {name: value for name, value in named if name in declared}
    positional = [] if isinstance(parameters, Mapping) else list(parameters)
    numbers = count()

    def placeholder(marker: re.Match[str]) -> str:
        if marker[1] or marker[0] == "%%":
            return marker[0].replace("%%", "%")
        number = next(numbers)
        if marker[2] or isinstance(parameters, Mapping):
            value = _named(parameters, marker[2])
        else:
            value = positional[number] if number < len(positional) else None
        if value is None:
            return "NULL"
        params[f"dbapi_{number}"] = value
        try:
            return f"{{dbapi_{number}:{infer_type(value, documents=False)}}}"
        except REFUSALS as error:
            raise DataError(
                f"parameter {marker[2] or number!r}: {str(error) or 'it is out of range'}"
            ) from None

    sql = _MARKER.sub(placeholder, operation)
    if not isinstance(parameters, Mapping) and (markers := next(numbers)) != len(positional):
        raise ProgrammingError(f"the SQL has {markers} markers, but there are {len(positional)} parameters")
    return sql, params
