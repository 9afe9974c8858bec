"""The compiled module, from bindings/python/native. Handles are passed as their addresses."""

from collections.abc import Callable, Iterator
from types import ModuleType
from typing import Any

def set_host(host: ModuleType, /) -> None:
    """Takes the classes and functions of chnative._host. It comes before any other call."""

def open_reader(block: int | None, column: int | None, binary: bool, /) -> object:
    """For one column's values, or with None for rows. It keeps the block alive."""

def read(reader: object, first_row: int, /) -> list[Any]:
    """As many as it can make in a millisecond, and none only at the end."""

def put_value(builder: int | None, value: object, /) -> None: ...
def put_rows(
    builder: int | None,
    header: int | None,
    rows: Iterator[Any],
    arrange: Callable[[Any, int], tuple[Any, ...]],
    first_row: int,
    nan_is_missing: bool,
    until_due: bool,
    /,
) -> bool:
    """Puts rows for a millisecond, or until the builder is due, and tells whether they have ended.

    `arrange` gets each row that is not a tuple or a list of the right length, with its number.
    """
