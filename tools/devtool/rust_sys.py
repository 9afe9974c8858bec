"""Writes the chnative-sys crate's declarations from the C headers, so that its users need no libclang."""

import re
from collections.abc import Iterator

from devtool import headers
from devtool.shell import ROOT

GENERATED = ROOT / "bindings" / "rust" / "chnative-sys" / "src" / "generated.rs"
PREAMBLE = """\
// Written from the C headers by `tools/dev rust-sys`. Do not edit.

use core::ffi::{c_char, c_int, c_void};
"""
SCALARS = {"void": "c_void", "char": "c_char", "int": "c_int", "double": "f64", "size_t": "usize"}
MACRO_VALUES = {"SIZE_MAX": ("usize", "usize::MAX"), "UINT32_MAX": ("u32", "u32::MAX")}
FUNCTION_POINTER = r"(.+?)\(\*(\w+)\)\((.*)\)"


def generate() -> str:
    source = headers.without_comments()
    items = [
        _macro(name, value) for name, value in re.findall(r"^#define (\w+) (\S+)$", source, re.MULTILINE)
    ]
    source = re.sub(r"#ifdef __cplusplus.*?#endif|#[^\n]*", "", source, flags=re.DOTALL)
    functions = []
    for statement in re.findall(r"([^;{]+(?:\{[^}]*\})?)\s*;", " ".join(source.split())):
        text = statement.strip()
        if text.startswith(("typedef ", "enum ")) or "{" in text:
            items += _definition(text)
        else:
            head, _, parameters = text.removesuffix(")").partition("(")
            result, name = _split_declarator(head)
            functions.append(f"    pub fn {name}{_signature(result, parameters)};")
    return "\n".join([PREAMBLE, *items, "", 'unsafe extern "C" {', *functions, "}", ""])


def main(_arguments: list[str]) -> int:
    GENERATED.write_text(generate())
    return 0


def _macro(name: str, value: str) -> str:
    kind, rust_value = MACRO_VALUES.get(value, ("i64", value))
    return f"pub const {name}: {kind} = {rust_value};"


def _definition(text: str) -> Iterator[str]:
    if text.startswith("enum"):
        for entry in text.partition("{")[2].rstrip("} ,").split(","):
            name, value = entry.split("=")
            yield f"pub const {name.strip()}: i32 = {value.strip()};"
    elif struct := re.fullmatch(r"struct (\w+) \{(.*)\}", text):
        fields = (f"    pub {_named(field.strip())}," for field in struct[2].split(";")[:-1])
        yield "\n".join([f"#[repr(C)] pub struct {struct[1]} {{", *fields, "}"])
    elif opaque := re.fullmatch(r"typedef struct (\w+) \1", text):
        yield f"#[repr(C)] pub struct {opaque[1]}([u8; 0], core::marker::PhantomData<*mut u8>);"
    else:
        yield f"pub type {_named(text.removeprefix('typedef ')).replace(':', ' =', 1)};"


def _named(declaration: str) -> str:
    if pointer := re.fullmatch(FUNCTION_POINTER, declaration):
        return f'{pointer[2]}: Option<unsafe extern "C" fn{_signature(pointer[1], pointer[3])}>'
    kind, name = _split_declarator(declaration)
    return f"{f'r#{name}' if name in ('type', 'loop') else name}: {_rust_type(kind)}"


def _split_declarator(declaration: str) -> tuple[str, str]:
    """A parameter that has no name ends in a star."""
    name = re.findall(r"\w*$", declaration)[0]
    return declaration.removesuffix(name).strip(), name or "_"


def _signature(result: str, parameters: str) -> str:
    listed = [] if parameters == "void" else [_named(text.strip()) for text in parameters.split(",")]
    return f"({', '.join(listed)})" + ("" if result.strip() == "void" else f" -> {_rust_type(result)}")


def _rust_type(kind: str) -> str:
    base, *pointers = kind.split("*")
    [name] = set(base.split()) - {"const", "struct"}
    rust = SCALARS.get(name) or re.sub(r"^(u|i)i?nt(\d+)_t$", r"\1\2", name)
    for pointee in [base, *pointers][:-1]:
        rust = f"*{'const' if 'const' in pointee.split() else 'mut'} {rust}"
    return rust
