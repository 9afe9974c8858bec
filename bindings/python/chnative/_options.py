"""Options and queries, from keywords."""

import ctypes
import os
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, TypeAlias

from chnative._abi import lib
from chnative._calls import Handle, call, create, sized, terminated, to_bytes
from chnative._params import parameters
from chnative.errors import ProgrammingError

OptionValue: TypeAlias = str | bytes | int | float | os.PathLike[str] | None
Settings: TypeAlias = Mapping[str, OptionValue]


class Options:
    """A URL and the keywords that override it. It never changes, so threads may share it."""

    def __init__(self, url: str | None, settings: Settings | None, options: Settings) -> None:
        self._url, self._options = url, _with_settings(options, settings)
        address = None if url is None else terminated(url, "the URL")
        self.handle = create(lib.chn_options_new, lib.chn_options_free, address)
        for name, value in _texts(self._options):
            call(lib.chn_options_set, self.handle, name, *sized(value))

    def changed(self, options: Settings) -> "Options":
        return Options(self._url, None, {**self._options, **options}) if options else self


def sql_query(sql: str, params: Mapping[str, Any] | None) -> Handle:
    if not isinstance(params, Mapping | None):
        raise ProgrammingError("parameters are a mapping, by the names in the placeholders {name:Type}")
    query = create(lib.chn_query_new, lib.chn_query_free, *sized(sql))
    for name, kind, text in parameters(sql, params) if params else ():
        call(lib.chn_query_set_param, query, terminated(name, "a parameter's name"), kind, *sized(text))
    return query


def insert_query(database: str | None, table: str, columns: Sequence[str]) -> Handle:
    names = list(map(to_bytes, columns))
    return create(
        lib.chn_query_new_insert,
        lib.chn_query_free,
        None if database is None else terminated(database, "the database's name"),
        terminated(table, "the table's name"),
        (ctypes.c_char_p * len(names))(*names),
        (ctypes.c_size_t * len(names))(*map(len, names)),
        len(names),
    )


def set_query_options(query: Handle, settings: Settings | None, options: Settings) -> None:
    for name, value in _texts(_with_settings(options, settings)):
        call(lib.chn_query_set, query, name, *sized(value))


def _with_settings(options: Settings, settings: Settings | None) -> Settings:
    return {**options, **{f"setting.{name}": value for name, value in (settings or {}).items()}}


def _texts(options: Settings) -> Iterator[tuple[bytes, str | bytes]]:
    """None leaves an option as it is."""
    for name, value in options.items():
        if value is None:
            continue
        if isinstance(value, int | float):
            text: str | bytes = str(int(value) if isinstance(value, int) else value)
        elif isinstance(value, str | bytes | os.PathLike):
            text = os.fspath(value)
        else:
            raise TypeError(f"{name} takes text or a number, not {type(value).__name__}")
        yield terminated(name, "an option's name"), text
