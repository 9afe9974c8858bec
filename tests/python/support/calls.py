"""Calls into the library, following the conventions of its header.

`chn.conn_query(conn, "SELECT 1")` calls `chn_conn_query`. Text is encoded, None is NULL, the out-parameters
left off the end are supplied and returned, and an error is raised as ChnError. A handle comes back as a
Handle, whose methods are the functions with its prefix: `conn.query("SELECT 1")` is the same call.
"""

import re

from support.library import DECLARATIONS, ffi, lib

# cffi drops `const`, which is what tells a borrowed handle from an owned one.
PROTOTYPES = {
    name: (result, parameters.split(","))
    for result, name, parameters in re.findall(r"([\w\s*]+?)\b(chn_\w+)\s*\(([^;{]*)\)\s*;", DECLARATIONS)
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


class Handle:
    """Freed, if owned, by `free()`, a `with` block or its last reference. If borrowed, it holds its owner."""

    def __init__(self, pointer, owner=None, owned=True):
        self.pointer = pointer
        self.kind = _kind(ffi.typeof(pointer))
        self.owner = owner
        self._free = getattr(lib, f"chn_{self.kind}_free") if owned else None

    def __getattr__(self, name):
        if f"chn_{self.kind}_{name}" not in PROTOTYPES:
            raise AttributeError(f"there is no function chn_{self.kind}_{name}")
        return lambda *arguments: call(f"chn_{self.kind}_{name}", self, *arguments)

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


# Subclasses that add conveniences to a kind of handle: HANDLE_CLASSES["block"] = Block.
HANDLE_CLASSES = {}


def call(name, *arguments):
    """Returns the out-parameters (one, or a tuple) if any were left off, or else the function's own result.

    A status that is neither CHN_OK nor an error, such as CHN_DONE or CHN_AGAIN, leaves handles as None; use
    `call_with_status` to see it. A `const char *` is returned as str, cut to its length if that follows it.
    """
    result, outputs = call_with_status(name, *arguments)
    if not outputs:
        return result
    return outputs[0] if len(outputs) == 1 else tuple(outputs)


def call_with_status(name, *arguments):
    function = getattr(lib, name)
    signature = ffi.typeof(function)
    result_declaration, declarations = PROTOTYPES[name]
    can_fail = signature.args[-1:] == (ERROR_OUT,)
    slots = [ffi.new(parameter) for parameter in signature.args[len(arguments) :]]
    result = function(*map(_to_c, arguments), *slots)
    if can_fail and slots and (error := slots.pop()[0]) != ffi.NULL:
        raise ChnError(Handle(error))

    owner = arguments[0] if arguments else None
    values = [slot[0] for slot in slots]
    declared = declarations[len(arguments) :]
    if signature.result.kind == "pointer" and values:
        values, declared = [result, *values], [result_declaration, *declared]
    outputs = []
    while values:
        value, declaration = values.pop(0), declared.pop(0)
        if _is_text(value) and values and "size_t" in declared[0]:
            declared.pop(0)
            size = values.pop(0)
            outputs.append(_decode(ffi.unpack(value, size)) if value else None)
        else:
            outputs.append(_from_c(value, declaration, owner))
    if signature.result.kind == "pointer" and outputs:
        return None, outputs
    return _from_c(result, result_declaration, owner), outputs


class Functions:
    """`chn.name(...)` calls chn_name, and `chn.NAME` is the constant CHN_NAME."""

    def __getattr__(self, name):
        if name.isupper():
            return getattr(lib, f"CHN_{name}")
        if f"chn_{name}" not in PROTOTYPES:
            raise AttributeError(f"there is no function chn_{name}")
        return lambda *arguments: call(f"chn_{name}", *arguments)


chn = Functions()


def _to_c(value):
    if isinstance(value, Handle):
        return value.pointer
    if isinstance(value, str):
        return value.encode(errors="surrogateescape")
    return ffi.NULL if value is None else value


def _from_c(value, declaration, owner):
    if not isinstance(value, ffi.CData) or ffi.typeof(value).kind != "pointer":
        return value
    if value == ffi.NULL:
        return None
    if _is_text(value):
        return _decode(ffi.string(value))
    if kind := _kind(ffi.typeof(value)):
        owned = not re.search(r"\bconst\b", declaration) and f"chn_{kind}_free" in PROTOTYPES
        return HANDLE_CLASSES.get(kind, Handle)(value, None if owned else owner, owned)
    return value


def _is_text(value):
    return isinstance(value, ffi.CData) and ffi.typeof(value) is TEXT


def _decode(data):
    return data.decode(errors="surrogateescape")


def _kind(pointer_type):
    match = re.fullmatch(r"(?:struct )?chn_(\w+) \*", pointer_type.cname)
    return match and match[1]
