"""Calls into the library, following the conventions of its header.

`chn.conn_query(conn, "SELECT 1")` calls `chn_conn_query`. Text is encoded, None is NULL, a text's size may be
left out, the out-parameters left off the end are supplied and returned, and an error is raised as ChnError.
A handle comes back as a Handle, whose methods are the functions with its prefix: `conn.query("SELECT 1")`.
"""

import re

from support.library import DECLARATIONS, ffi, lib

# cffi drops names and `const`, which tell a size from a count and a borrowed handle from an owned one.
PROTOTYPES = {
    name: parameters.split(",") for name, parameters in re.findall(r"\b(chn_\w+)\(([^;{]*)\);", DECLARATIONS)
}
ERROR_OUT = ffi.typeof("chn_error **")
TEXT = ffi.typeof("char *")


class ChnError(Exception):
    """A failed call. Any accessor `chn_error_NAME` is the attribute NAME: `status`, `message` and so on."""

    def __init__(self, handle):
        super().__init__(handle.message())
        self.handle = handle

    def __getattr__(self, name):
        return getattr(self.handle, name)()

    @property
    def code(self):
        """The server's error code, or 0."""
        return self.handle.exception_code(0)


class Handle:
    """Freed, if owned, by `free()`, a `with` block or its last reference. If borrowed, it holds its owner."""

    def __init__(self, pointer, owner=None, owned=True):
        self.pointer = pointer
        self.prefix = _kind(ffi.typeof(pointer))
        self.owner = owner
        self._free = getattr(lib, f"chn_{self.prefix}_free") if owned else None

    def __getattr__(self, name):
        if f"chn_{self.prefix}_{name}" not in PROTOTYPES:
            raise AttributeError(f"there is no function chn_{self.prefix}_{name}")
        return lambda *arguments: call(f"chn_{self.prefix}_{name}", self, *arguments)

    def free(self):
        release, self._free = self._free, None
        if release:
            release(self.pointer)
            self.pointer = ffi.NULL

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.free()

    __del__ = free


def call(name, *arguments):
    """Returns the out-parameters (one, or a tuple) if any were left off, or else the function's own result.

    A status that is neither CHN_OK nor an error, such as CHN_DONE or CHN_AGAIN, leaves handles as None; use
    `call_with_status` to see it. A `const char *` is returned as str, and sized data as bytes.
    """
    result, outputs = call_with_status(name, *arguments)
    if not outputs:
        return result
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def call_with_status(name, *arguments):
    function = getattr(lib, name)
    signature = ffi.typeof(function)
    declarations = PROTOTYPES[name]
    keep_alive = []
    inputs = _with_sizes([_to_c(argument, keep_alive) for argument in arguments], declarations)
    slots = [ffi.new(parameter) for parameter in signature.args[len(inputs) :]]
    result = function(*inputs, *slots)
    if slots and signature.args[-1] is ERROR_OUT and (error := slots.pop()[0]) != ffi.NULL:
        raise ChnError(Handle(error))

    owner = arguments[0] if arguments else None
    values = {
        _name(text): (slot[0], text) for slot, text in zip(slots, declarations[len(inputs) :], strict=False)
    }
    size = values.pop("size", [None])[0]
    outputs = [
        # The bytes of a string column are not a string.
        value if label == "bytes" else _from_c(value, size, owner, owned="const" not in text.split())
        for label, (value, text) in values.items()
    ]
    if signature.result.kind != "pointer":
        return result, outputs if outputs or size is None else [size]
    result = _from_c(result, size, owner, owned=name.endswith("_retain"))
    return result, [result, *outputs]


class Functions:
    """`chn.name(...)` calls chn_name, and `chn.NAME` is the constant CHN_NAME."""

    def __getattr__(self, name):
        if name.isupper():
            return getattr(lib, f"CHN_{name}")
        if f"chn_{name}" not in PROTOTYPES:
            raise AttributeError(f"there is no function chn_{name}")
        return lambda *arguments: call(f"chn_{name}", *arguments)


chn = Functions()


def _name(declaration):
    return re.findall(r"\w+", declaration)[-1]


def _to_c(value, keep_alive):
    if isinstance(value, Handle):
        return value.pointer
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        keep_alive.append([ffi.new("char[]", item.encode()) for item in value])
        return keep_alive[-1]
    return ffi.NULL if value is None else value


def _with_sizes(arguments, declarations):
    for index, declaration in enumerate(declarations[1:], 1):
        if index <= len(arguments) and re.fullmatch(r"\s*size_t \w*size\s*", declaration):
            text, following = arguments[index - 1], arguments[index : index + 1]
            if isinstance(text, bytes) and not (following and isinstance(following[0], int)):
                arguments.insert(index, len(text))
    return arguments


def _from_c(value, size, owner, owned):
    if not isinstance(value, ffi.CData) or ffi.typeof(value).kind != "pointer":
        return value
    if value == ffi.NULL:
        return None
    if ffi.typeof(value) is TEXT:
        return _decode(ffi.string(value) if size is None else ffi.unpack(value, size))
    if kind := _kind(ffi.typeof(value)):
        owned = owned and f"chn_{kind}_free" in PROTOTYPES
        return Handle(value, None if owned else owner, owned)
    return value if size is None else ffi.buffer(value, size)[:]


def _decode(data):
    return data.decode(errors="surrogateescape")


def _kind(pointer_type):
    match = re.fullmatch(r"(?:struct )?chn_(\w+) \*", pointer_type.cname)
    return match and match[1]
