"""The library, and as much of its C headers as this package uses. A test compares the two."""

import ctypes
import sys
from ctypes import POINTER, c_char_p, c_int, c_int32, c_int64, c_size_t, c_uint64, c_void_p
from enum import IntEnum
from pathlib import Path
from typing import Any

# It is linked to the library, so loading it first settles which copy of that the process has.
from chnative import _native  # noqa: F401

SONAME = {"win32": "libchnative-1.dll", "darwin": "libchnative.1.dylib"}.get(sys.platform, "libchnative.so.1")


class Status(IntEnum):
    """How a call ended."""

    OK = 0
    DONE = 1
    AGAIN = 2
    NULL = 3
    ERR_MISUSE = -1
    ERR_NO_MEMORY = -2
    ERR_INTERNAL = -3
    ERR_OPTION = -4
    ERR_TYPE = -5
    ERR_VALUE = -6
    ERR_UNSUPPORTED = -7
    ERR_LIMIT = -8
    ERR_FORMAT = -9
    ERR_CHECKSUM = -10
    ERR_PROTOCOL = -11
    ERR_SERVER = -12
    ERR_CONNECT = -13
    ERR_NETWORK = -14
    ERR_TLS = -15
    ERR_HTTP = -16
    ERR_TIMEOUT = -17
    ERR_CANCELLED = -18
    ERR_BUSY = -19
    ERR_OUTCOME_UNKNOWN = -20
    ERR_CALLBACK = -21


class Kind(IntEnum):
    NOTHING = 1
    BOOL = 2
    UINT8 = 3
    UINT16 = 4
    UINT32 = 5
    UINT64 = 6
    UINT128 = 7
    UINT256 = 8
    INT8 = 9
    INT16 = 10
    INT32 = 11
    INT64 = 12
    INT128 = 13
    INT256 = 14
    BFLOAT16 = 15
    FLOAT32 = 16
    FLOAT64 = 17
    DECIMAL = 18
    DATE = 19
    DATE32 = 20
    DATETIME = 21
    DATETIME64 = 22
    TIME = 23
    TIME64 = 24
    INTERVAL = 25
    UUID = 26
    IPV4 = 27
    IPV6 = 28
    ENUM8 = 29
    ENUM16 = 30
    FIXED_STRING = 31
    STRING = 32
    NULLABLE = 33
    ARRAY = 34
    TUPLE = 35
    MAP = 36
    NESTED = 37
    LOW_CARDINALITY = 38
    VARIANT = 39
    DYNAMIC = 40
    JSON = 41
    QBIT = 42
    AGGREGATE_FUNCTION = 43
    SIMPLE_AGGREGATE_FUNCTION = 44
    POINT = 45
    MULTI_POINT = 46
    RING = 47
    LINE_STRING = 48
    MULTI_LINE_STRING = 49
    POLYGON = 50
    MULTI_POLYGON = 51
    GEOMETRY = 52


class Layout(IntEnum):
    FIXED = 1
    STRING = 2
    NULLABLE = 3
    ARRAY = 4
    TUPLE = 5
    DICTIONARY = 6
    VARIANT = 7
    OBJECT = 8


class Unit(IntEnum):
    NANOSECOND = 0
    MICROSECOND = 1
    MILLISECOND = 2
    SECOND = 3
    MINUTE = 4
    HOUR = 5
    DAY = 6
    WEEK = 7
    MONTH = 8
    QUARTER = 9
    YEAR = 10


NO_ZONE = 1_000_000
NO_ZONE_LATER = 1_000_001

TYPE_WIDTH = 1
TYPE_PRECISION = 2
TYPE_SCALE = 3
TYPE_INTERVAL_UNIT = 4
TYPE_DIMENSION = 6
TYPE_STORAGE = 11
TYPE_NAME = 101
STORAGE_SIGNED = 2

EXCEPTION_NAME = 1
EXCEPTION_MESSAGE = 2
EXCEPTION_STACK_TRACE = 3

WANT_READ = 1
WANT_WRITE = 2
SERVER_VERSION_MAJOR = 1
SERVER_VERSION_MINOR = 2
SERVER_VERSION_PATCH = 3
SERVER_NEGOTIATED_REVISION = 5
SERVER_DISPLAY_NAME = 102
SERVER_TIME_ZONE = 103
SERVER_ADDRESS = 104

CONN_LOST = 3

QUERY_MARKERS = 1
QUERY_TAKES_BLOCKS = 2
QUOTE_IDENTIFIER = 1
QUOTE_STRING = 2

EVENT_HEADER = 1
EVENT_DATA = 2
EVENT_TOTALS = 4
EVENT_EXTREMES = 8
EVENT_LOG = 16
EVENT_PROGRESS = 64
RESULT_READ_ROWS = 1
RESULT_READ_BYTES = 2
RESULT_TOTAL_ROWS_TO_READ = 3
RESULT_TOTAL_BYTES_TO_READ = 4
RESULT_WRITTEN_ROWS = 5
RESULT_WRITTEN_BYTES = 6
RESULT_ELAPSED_NS = 7
RESULT_APPLIED_LIMIT = 11
RESULT_ROWS_BEFORE_LIMIT = 12
RESULT_INSERTED_ROWS = 16
RESULT_QUERY_ID = 101

POOL_IN_USE = 1
POOL_IDLE = 2
POOL_WAITING = 3


class ArrowSchema(ctypes.Structure):
    pass


class ArrowArray(ctypes.Structure):
    pass


class ArrowArrayStream(ctypes.Structure):
    pass


Callback = ctypes.CFUNCTYPE(None, c_void_p)

ArrowSchema._fields_ = [
    ("format", c_char_p),
    ("name", c_char_p),
    ("metadata", c_void_p),
    ("flags", c_int64),
    ("n_children", c_int64),
    ("children", POINTER(POINTER(ArrowSchema))),
    ("dictionary", c_void_p),
    ("release", Callback),
    ("private_data", c_void_p),
]
ArrowArray._fields_ = [
    ("length", c_int64),
    ("null_count", c_int64),
    ("offset", c_int64),
    ("n_buffers", c_int64),
    ("n_children", c_int64),
    ("buffers", c_void_p),
    ("children", c_void_p),
    ("dictionary", c_void_p),
    ("release", Callback),
    ("private_data", c_void_p),
]
ArrowArrayStream._fields_ = [
    ("get_schema", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)),
    ("get_next", ctypes.CFUNCTYPE(c_int, c_void_p, c_void_p)),
    ("get_last_error", ctypes.CFUNCTYPE(c_char_p, c_void_p)),
    ("release", Callback),
    ("private_data", c_void_p),
]

_pointer, _text, _size = c_void_p, c_char_p, c_size_t
_out, _size_out = POINTER(c_void_p), POINTER(c_size_t)
_schema, _array, _stream = POINTER(ArrowSchema), POINTER(ArrowArray), POINTER(ArrowArrayStream)

# The functions that return a status, with their arguments up to the closing `chn_error **`.
_FALLIBLE: dict[str, list[Any]] = {
    "chn_options_new": [_text, _out],
    "chn_options_set": [_pointer, _text, _text, _size],
    "chn_options_get": [_pointer, _text, POINTER(_text), _size_out],
    "chn_cancel_new": [_out],
    "chn_conn_new": [_pointer, _out],
    "chn_conn_connect": [_pointer, _pointer],
    "chn_conn_ping": [_pointer, _pointer],
    "chn_conn_start_query": [_pointer, _pointer, _pointer, _out],
    "chn_conn_start_insert": [_pointer, _pointer, _pointer, _out],
    "chn_pool_new": [_pointer, _out],
    "chn_pool_acquire": [_pointer, _out],
    "chn_query_new": [_text, _size, _out],
    "chn_query_new_insert": [_text, _text, POINTER(_text), _size_out, _size, _out],
    "chn_query_set": [_pointer, _text, _text, _size],
    "chn_result_next": [_pointer, c_int32, POINTER(c_int32), _out],
    "chn_result_header": [_pointer, _out],
    "chn_insert_write": [_pointer, _pointer],
    "chn_insert_write_arrow": [_pointer, _stream],
    "chn_insert_finish": [_pointer],
    "chn_insert_returned": [_pointer, _out],
    "chn_block_select": [_pointer, _size_out, _size, _out],
    "chn_column_values": [_pointer, _size, _out],
    "chn_column_nulls": [_pointer, _out],
    "chn_builder_new": [_pointer, _out],
    "chn_builder_add_column": [_pointer, _text, _size, _text, _size],
    "chn_builder_end_row": [_pointer],
    "chn_slot_set_column": [_pointer, _pointer, _size],
    "chn_cell_text": [_pointer, _size, _out, _size_out],
    "chn_cell_time": [_pointer, _size, c_int32, POINTER(c_int64), POINTER(c_int32), POINTER(c_int32)],
    "chn_reader_new_memory": [_pointer, _pointer, _size, _pointer, _pointer, _out],
    "chn_reader_next": [_pointer, _out],
    "chn_writer_new": [_pointer, _pointer, _pointer, _out],
    "chn_writer_write": [_pointer, _pointer],
    "chn_builder_finish": [_pointer, _out],
    "chn_slot_set_values": [_pointer, _pointer, _size, _size, _pointer, _pointer],
    "chn_block_export_arrow": [_pointer, _pointer, _schema, _array],
    "chn_block_import_arrow": [_pointer, _schema, _array, c_uint64, _out],
    "chn_feed_new": [_pointer, _pointer, _pointer, _pointer, _stream, _out],
}

# The others, with their result first.
_PLAIN: dict[str, list[Any]] = {
    "chn_version": [_text],
    "chn_error_status": [c_int32, _pointer],
    "chn_error_message": [_text, _pointer],
    "chn_error_connection_alive": [c_int32, _pointer],
    "chn_error_retry_safe": [c_int32, _pointer],
    "chn_error_transient": [c_int32, _pointer],
    "chn_error_exception_count": [_size, _pointer],
    "chn_error_exception_code": [c_int32, _pointer, _size],
    "chn_error_exception_text": [_pointer, _pointer, _size, c_int32, _size_out],
    "chn_exception_code_name": [_text, c_int32],
    "chn_error_free": [None, _pointer],
    "chn_options_free": [None, _pointer],
    "chn_cancel_fire": [None, _pointer],
    "chn_cancel_free": [None, _pointer],
    "chn_conn_set_wait": [None, _pointer, c_int64],
    "chn_conn_watch": [c_uint64, _pointer, POINTER(c_int32), POINTER(c_int32), POINTER(c_int64)],
    "chn_conn_server_number": [c_uint64, _pointer, c_int32],
    "chn_conn_server_text": [_pointer, _pointer, c_int32, _size_out],
    "chn_conn_status": [c_int32, _pointer],
    "chn_conn_free": [None, _pointer],
    "chn_pool_number": [_size, _pointer, c_int32],
    "chn_pool_free": [None, _pointer],
    "chn_query_param": [_pointer, _pointer, _text],
    "chn_query_number": [c_uint64, _pointer, c_int32],
    "chn_query_marker": [_pointer, _pointer, _size, _size_out],
    "chn_quote": [_size, c_int32, _text, _size, _text, _size],
    "chn_query_free": [None, _pointer],
    "chn_result_number": [c_uint64, _pointer, c_int32],
    "chn_result_text": [_pointer, _pointer, c_int32, _size_out],
    "chn_result_free": [None, _pointer],
    "chn_insert_result": [_pointer, _pointer],
    "chn_insert_rows": [c_uint64, _pointer],
    "chn_insert_free": [None, _pointer],
    "chn_block_rows": [_size, _pointer],
    "chn_block_column_count": [_size, _pointer],
    "chn_block_column": [_pointer, _pointer, _size],
    "chn_block_column_name": [_pointer, _pointer, _size, _size_out],
    "chn_block_find_column": [_size, _pointer, _text, _size],
    "chn_block_free": [None, _pointer],
    "chn_column_layout": [c_int32, _pointer],
    "chn_column_type": [_pointer, _pointer],
    "chn_column_rows": [_size, _pointer],
    "chn_column_time_zone": [_pointer, _pointer, _size_out],
    "chn_column_width": [_size, _pointer],
    "chn_column_child_count": [_size, _pointer],
    "chn_column_child": [_pointer, _pointer, _size],
    "chn_type_kind": [c_int32, _pointer],
    "chn_type_child_count": [_size, _pointer],
    "chn_type_child": [_pointer, _pointer, _size],
    "chn_type_child_name": [_pointer, _pointer, _size, _size_out],
    "chn_type_number": [c_uint64, _pointer, c_int32],
    "chn_type_text": [_pointer, _pointer, c_int32, _size_out],
    "chn_builder_set_first_row": [None, _pointer, c_uint64],
    "chn_builder_due": [c_int32, _pointer],
    "chn_builder_rows": [_size, _pointer],
    "chn_builder_slot": [_pointer, _pointer, _size],
    "chn_builder_free": [None, _pointer],
    "chn_slot_child": [_pointer, _pointer, _size],
    "chn_reader_free": [None, _pointer],
    "chn_writer_take": [_pointer, _pointer, _size_out],
    "chn_writer_free": [None, _pointer],
    "chn_feed_put": [None, _pointer, _pointer],
    "chn_feed_fail": [None, _pointer, _text],
    "chn_feed_is_open": [c_int32, _pointer],
    "chn_feed_free": [None, _pointer],
}

SIGNATURES = _PLAIN | {name: [c_int32, *arguments, _out] for name, arguments in _FALLIBLE.items()}


def _load() -> ctypes.CDLL:
    """A wheel holds the library. A source tree uses the one that is installed."""
    path = next(Path(__file__).parent.glob("libchnative*"), SONAME)
    try:
        library = ctypes.CDLL(str(path))
        for name, (result, *arguments) in SIGNATURES.items():
            function = getattr(library, name)
            function.restype, function.argtypes = result, arguments
    except (OSError, AttributeError) as error:
        raise ImportError(f"chnative cannot load libchnative: {error}") from error
    return library


lib = _load()
