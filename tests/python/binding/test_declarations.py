"""The ctypes declarations say what the installed headers say."""

import ctypes
import re

import pytest

import chnative
from chnative import _abi
from support import ROOT, ffi, lib
from support.library import DECLARATIONS

ARROW_STRUCTS = [_abi.ArrowSchema, _abi.ArrowArray, _abi.ArrowArrayStream]


def agrees(declared, actual):
    """Whether a ctypes type can stand for a C type."""
    if declared is None or actual.kind == "void":
        return declared is None and actual.kind == "void"
    if declared is ctypes.c_void_p:
        return actual.kind in ("pointer", "function")
    if declared is ctypes.c_char_p:
        return actual is ffi.typeof("char *")
    if issubclass(declared, ctypes._CFuncPtr):
        return actual.kind == "function" and same_signature(
            [declared._restype_, *declared._argtypes_], actual
        )
    if issubclass(declared, ctypes._Pointer):
        return actual.kind == "pointer" and agrees(declared._type_, actual.item)
    if issubclass(declared, ctypes.Structure):
        return actual.cname == f"struct {declared.__name__}"
    is_integer = actual.kind == "primitive" and actual.cname not in ("float", "double")
    return (
        is_integer
        and declared(-1).value == int(ffi.cast(actual, -1))
        and ctypes.sizeof(declared) == ffi.sizeof(actual)
    )


def same_signature(declared, function):
    actual = [function.result, *function.args]
    return len(declared) == len(actual) and all(map(agrees, declared, actual))


def test_functions():
    drifted = [
        name
        for name, types in _abi.SIGNATURES.items()
        if not same_signature(types, ffi.typeof(getattr(lib, name)))
    ]
    assert drifted == []


def test_the_package_calls_exactly_the_declared_functions():
    sources = "".join(path.read_text() for path in (ROOT / "bindings/python/chnative").glob("*.py"))
    assert set(re.findall(r"lib\.(chn_\w+)", sources)) == set(_abi.SIGNATURES)


@pytest.mark.parametrize(
    "wrong",
    [
        [ctypes.c_uint64, ctypes.c_void_p],
        [ctypes.c_uint32, ctypes.c_void_p, ctypes.c_int32],
        [ctypes.c_uint64, ctypes.c_void_p, ctypes.c_int64],
        [ctypes.c_uint64, ctypes.c_void_p, ctypes.c_uint32],
        [ctypes.c_uint64, ctypes.c_char_p, ctypes.c_int32],
        [None, ctypes.c_void_p, ctypes.c_int32],
    ],
)
def test_drift_is_noticed(wrong):
    assert not same_signature(wrong, ffi.typeof(lib.chn_result_number))


def test_constants():
    ours = {name: value for name, value in vars(_abi).items() if name.isupper() and type(value) is int}
    assert len(ours) > 30
    assert ours == {name: getattr(lib, f"CHN_{name}") for name in ours}


@pytest.mark.parametrize(
    ("enumeration", "typedef", "prefix"),
    [
        (_abi.Status, "chn_status", "CHN_"),
        (_abi.Kind, "chn_kind", "CHN_KIND_"),
        (_abi.Layout, "chn_layout", "CHN_LAYOUT_"),
    ],
)
def test_enumerations_are_whole(enumeration, typedef, prefix):
    [body] = re.findall(rf"typedef int32_t {typedef};\s*enum \{{(.*?)\}}", DECLARATIONS, re.DOTALL)
    expected = {name: getattr(lib, name) for name in re.findall(r"CHN_\w+", body)}
    assert {prefix + member.name: member.value for member in enumeration} == expected


@pytest.mark.parametrize("struct", ARROW_STRUCTS)
def test_arrow_structs(struct):
    actual = ffi.typeof(f"struct {struct.__name__}")
    assert ctypes.sizeof(struct) == ffi.sizeof(actual)
    for (name, declared), (actual_name, field) in zip(struct._fields_, actual.fields, strict=True):
        assert (name, getattr(struct, name).offset) == (actual_name, field.offset)
        assert agrees(declared, field.type)


def test_version():
    assert chnative.__version__ == ffi.string(lib.chn_version()).decode()
    assert _abi.SONAME.endswith(f".so.{chnative.__version__.split('.')[0]}")
