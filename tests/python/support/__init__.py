"""What the Python tests share: the installed library, and ways to call it."""

from support.calls import ChnError, Handle, call_with_status, chn
from support.library import PREFIX, ROOT, ffi, lib
from support.values import block_rows, blocks, column_values, query_rows, query_value, schema

__all__ = [
    "PREFIX",
    "ROOT",
    "ChnError",
    "Handle",
    "block_rows",
    "blocks",
    "call_with_status",
    "chn",
    "column_values",
    "ffi",
    "lib",
    "query_rows",
    "query_value",
    "schema",
]
