"""Options and queries, from keywords."""

import ctypes
import os
import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from chnative import _abi, _native
from chnative._abi import lib
from chnative._builder import cell_text
from chnative._calls import Handle, call, create, get_text, sized, terminated, to_bytes
from chnative._host import REFUSALS
from chnative._keywords import Params, Settings
from chnative.errors import DataError, ProgrammingError

_VARIABLES = {
    "CLICKHOUSE_HOST": "host",
    "CLICKHOUSE_PORT": "port",
    "CLICKHOUSE_USERNAME": "user",
    "CLICKHOUSE_USER": "user",
    "CLICKHOUSE_PASSWORD": "password",
    "CLICKHOUSE_DB": "database",
    "CLICKHOUSE_DATABASE": "database",
    "CLICKHOUSE_SECURE": "secure",
}

# The keywords of clickhouse-connect and clickhouse-driver, and what stands for them here.
_OTHER_CLIENTS = {
    "parameters": "params=",
    "column_names": "columns=",
    "column_oriented": "a dict of columns as the data",
    "columnar": "result.blocks() to read, and a dict of columns to insert",
    "with_column_types": "result.names and result.types",
    "column_types": "nothing: the types are the table's",
    "column_type_names": "nothing: the types are the table's",
    "types_check": "nothing: every value is checked",
    "query_formats": "strings= and the arrow_ options",
    "column_formats": "strings= and the arrow_ options",
    "use_none": "nothing: NULL is always None",
    "query_tz": "settings={'session_timezone': ...}",
    "dsn": "the URL, as the first argument",
    "interface": "protocol=",
    "access_token": "jwt=",
    "ca_cert": "tls_ca_file=",
    "client_cert": "tls_cert_file=",
    "client_cert_key": "tls_key_file=",
    "server_host_name": "tls_server_name=",
}


class Options:
    """A URL and the keywords that override it. It never changes, so threads may share it."""

    def __init__(self, url: str | None, options: Mapping[str, Any]) -> None:
        self._url, self._options = url, options
        address = None if url is None else terminated(url, "the URL")
        self.handle = create(lib.chn_options_new, lib.chn_options_free, address)
        for name, value in _texts(options):
            call(lib.chn_options_set, self.handle, name, *sized(value))

    def changed(self, options: Mapping[str, Any]) -> "Options":
        return Options(self._url, {**self._options, **options}) if options else self

    def texts(self) -> dict[str, str]:
        """As the ADBC driver takes them."""
        given = {name.decode(): os.fsdecode(value) for name, value in _texts(self._options)}
        return given if self._url is None else {"uri": self._url, **given}

    def is_lossless(self) -> bool:
        return self.for_arrow()["arrow_lossless"] == "true"

    def for_arrow(self) -> dict[str, str]:
        """Those that decide Arrow's forms, and no secret."""
        names = [f"arrow_{name}" for name in ("strings", "dynamic", "variant", "numbers", "lossless")]
        copy, value, texts = Options(self._url, self._options), ctypes.c_char_p(), {}
        for name in [*names, "chn.arrow_offsets"]:
            call(lib.chn_options_get, copy.handle, name.encode(), value, None)
            texts[name] = (value.value or b"").decode()
        return texts


def connection_options(url: str | None, keywords: Mapping[str, Any]) -> Options:
    """With no URL, the environment comes before the keywords."""
    given = {name: value for name, value in keywords.items() if value is not None}
    if url is not None:
        return Options(url, given)
    found = {option: value for variable, option in _VARIABLES.items() if (value := os.environ.get(variable))}
    return Options(os.environ.get("CLICKHOUSE_URL") or None, found | given)


def new_query(sql: str, keywords: Mapping[str, Any]) -> Handle:
    query = create(lib.chn_query_new, lib.chn_query_free, *sized(sql))
    if keywords:
        _set_query_options(query, keywords)
    return query


def insert_query(
    database: str | None, table: str, columns: Sequence[str], keywords: Mapping[str, Any]
) -> Handle:
    names = list(map(to_bytes, columns))
    query = create(
        lib.chn_query_new_insert,
        lib.chn_query_free,
        None if database is None else terminated(database, "the database's name"),
        terminated(table, "the table's name"),
        (ctypes.c_char_p * len(names))(*names),
        (ctypes.c_size_t * len(names))(*map(len, names)),
        len(names),
    )
    _set_query_options(query, keywords)
    return query


def marker_names(query: Handle) -> list[str]:
    return [
        get_text(lib.chn_query_marker, query, i)
        for i in range(lib.chn_query_number(query, _abi.QUERY_MARKERS))
    ]


def set_params(query: Handle, params: Params) -> None:
    if isinstance(params, str | bytes) or not isinstance(params, Mapping | Sequence):
        raise ProgrammingError(f"parameters are a mapping or a sequence, not {type(params).__name__}")
    for key, value in params.items() if isinstance(params, Mapping) else enumerate(params, 1):
        builder = lib.chn_query_param(query, terminated(str(key), "a parameter's name"))
        if not builder:
            raise ProgrammingError(f"a parameter cannot have the name {key!r}")
        try:
            _native.put_value(builder, value)
        except REFUSALS as error:
            refusal = DataError(f"parameter {key!r}: {error}")
            refusal.connection_alive = refusal.retry_safe = True
            raise refusal from None


def _set_query_options(query: Handle, keywords: Mapping[str, Any]) -> None:
    for name, value in _texts(keywords):
        call(lib.chn_query_set, query, name, *sized(value))


def _texts(keywords: Mapping[str, Any]) -> Iterator[tuple[bytes, str | bytes]]:
    """None leaves an option as it is."""
    if foreign := keywords.keys() & _OTHER_CLIENTS.keys():
        name = min(foreign)
        raise ProgrammingError(
            f"{name}= is another client's keyword. In its place, use {_OTHER_CLIENTS[name]}"
        )
    # A keyword cannot have the dot of `chn.`.
    options = {re.sub("^chn_", "chn.", name): value for name, value in keywords.items()}
    settings: Settings = options.pop("settings", None) or {}
    options |= {f"setting.{name}": value for name, value in settings.items()}
    for name, value in options.items():
        if value is not None:
            yield terminated(name, "an option's name"), _text(name, value)


def _text(name: str, value: Any) -> str | bytes:
    if isinstance(value, int | float):
        return str(int(value) if isinstance(value, int) else value)
    if isinstance(value, str | bytes):
        return value
    if isinstance(value, os.PathLike):
        return os.fsencode(value)
    if isinstance(value, Mapping) and name.startswith("setting."):
        return cell_text("Map(String, String)", {key: _text(key, item) for key, item in value.items()})
    raise TypeError(f"{name} takes text or a number, not {type(value).__name__}")
