"""Rows with names: to give them out, and to put their values in the order of an insert's columns."""

import dataclasses
import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import Any, ClassVar, TypeAlias

from chnative._types import Type
from chnative.errors import DataError, ProgrammingError
from chnative.values import DEFAULT

Row: TypeAlias = tuple[Any, ...]

# What DataFrame.itertuples() calls the index, which it adds unasked.
_PANDAS_INDEX = "Index"


class NamedRow(tuple[Any, ...]):
    """A named tuple whose fields may have any names, such as `count()`."""

    __slots__ = ()
    _fields: ClassVar[tuple[str, ...]] = ()

    def __getattr__(self, name: str) -> Any:
        raise AttributeError(f"the row has no column {name!r}")

    def _asdict(self) -> dict[str, Any]:
        return dict_maker(self._fields)(self)

    def __repr__(self) -> str:
        return (
            f"Row({', '.join(f'{name}={value!r}' for name, value in zip(self._fields, self, strict=True))})"
        )

    def __reduce__(self) -> tuple[Any, ...]:
        return _named_row, (self._fields, tuple(self))


@functools.lru_cache(maxsize=256)
def named_row_class(names: tuple[str, ...]) -> type[NamedRow]:
    places = reversed(list(enumerate(names)))
    fields = {name: property(itemgetter(place)) for place, name in places if not name.startswith("__")}
    return type("Row", (NamedRow,), {**fields, "__slots__": (), "_fields": names})


def _named_row(names: tuple[str, ...], values: Row) -> NamedRow:
    return named_row_class(names)(values)


def dict_maker(names: Sequence[str]) -> Callable[[Row], dict[str, Any]]:
    if repeated := first_repeated(names):
        raise ProgrammingError(f"two columns have the name {repeated[0]!r}: give one another with AS")
    return lambda row: dict(zip(names, row))  # noqa: B905


def first_repeated(names: Sequence[str]) -> list[str]:
    """Empty if there is none."""
    places = {name: place for place, name in enumerate(names)}
    return [name for place, name in enumerate(names) if places[name] != place][:1]


def as_mapping(row: Any) -> Mapping[str, Any] | None:
    """A row that has names, and no order of its own."""
    if isinstance(row, Mapping):
        return row
    if dataclasses.is_dataclass(row):
        return {field.name: getattr(row, field.name) for field in dataclasses.fields(row)}
    return None


def fields_of(row: Any) -> tuple[str, ...] | None:
    """The names of a row that also has an order: a named tuple, a NumPy record, a database's row."""
    if hasattr(row, "_fields"):
        return tuple(row._fields)
    if hasattr(row, "keys"):
        return tuple(map(str, row.keys()))
    names: tuple[str, ...] | None = getattr(getattr(row, "dtype", None), "names", None)
    return names


def match_fields(fields: Sequence[str], columns: Sequence[str], selects: bool) -> list[int] | None:
    """Each column's field: that of its name, or else the one in its place if that is no other column's."""
    places, wanted = {name: place for place, name in enumerate(fields)}, set(columns)
    if wanted <= places.keys() and (selects or places.keys() - wanted <= {_PANDAS_INDEX}):
        return [places[name] for name in columns]
    matched = [places.get(name, place) for place, name in enumerate(columns)]
    return matched if sorted(matched) == list(range(len(fields))) else None


def columns_for(names: Collection[str], table: Sequence[str], is_record: bool) -> list[str]:
    """The columns that rows with these names go into, in the table's order."""
    if is_record and match_fields(list(names), table, False) is not None:
        return list(table)
    given, known = set(names), {*table, *([_PANDAS_INDEX] if is_record else [])}
    return [name for name in table if name in given] + [name for name in names if name not in known]


class OtherColumns(Exception):
    """The insert must start again with these columns, or with all of the table's if there are none."""

    def __init__(self, names: Sequence[str]) -> None:
        self.names = names


class Arranger:
    """Makes a row into a tuple with a value for each column. With `selects`, other names are left out."""

    def __init__(self, names: Sequence[str], types: Sequence[Type], selects: bool) -> None:
        self._names, self._known, self._selects = names, set(names), selects
        # An absent key is NULL, which a setting can make the DEFAULT. A Nullable's DEFAULT is NULL unless
        # it has another.
        self._fillers = {
            name: DEFAULT if type_.nullable else None for name, type_ in zip(names, types, strict=True)
        }
        self._by_name = _getter(names)
        self._by_fields: dict[tuple[str, ...], Callable[[Any], Row]] = {}
        #: The last row that lacked a key for a column that is not Nullable: its number, and that key.
        self.lacking: tuple[int, str] | None = None

    def __call__(self, row: Any, number: int) -> Row:
        if type(row) is dict and row.keys() == self._known:
            return self._by_name(row)
        if (mapping := as_mapping(row)) is not None:
            return tuple(self._mapped(mapping, number))
        if (fields := fields_of(row)) is not None:
            return (self._by_fields.get(fields) or self._record_getter(fields, number))(tuple(row))
        if isinstance(row, str | bytes | bytearray) or not (
            hasattr(row, "__getitem__") and hasattr(row, "__len__")
        ):
            raise DataError(f"row {number} is of type {type(row).__name__}, not a sequence or a mapping")
        values = tuple(_array_values(row) if hasattr(row, "__array_interface__") else row)
        if len(values) != len(self._names):
            raise DataError(
                f"row {number} has {len(values)} values, but the insert has {len(self._names)} columns"
            )
        return values

    def _mapped(self, row: Mapping[str, Any], number: int) -> Iterator[Any]:
        if not self._selects and (others := [key for key in row if key not in self._known]):
            raise DataError(f"row {number}, column {others[0]!r}: the insert has no such column")
        for name, filler in self._fillers.items():
            if name not in row and filler is None:
                self.lacking = number, name
            yield row.get(name, filler)

    def _record_getter(self, fields: tuple[str, ...], number: int) -> Callable[[Any], Row]:
        places = match_fields(fields, self._names, self._selects)
        if places is None:
            raise DataError(
                f"row {number} has the fields {list(fields)}, but the insert has {list(self._names)}"
            )
        getter = self._by_fields[fields] = _getter(places)
        return getter


def _getter(keys: Sequence[Any]) -> Callable[[Any], Row]:
    return itemgetter(*keys) if len(keys) > 1 else lambda row: tuple(row[key] for key in keys)


def _array_values(array: Any) -> Any:
    from chnative._numpy import to_values

    return to_values(array)
