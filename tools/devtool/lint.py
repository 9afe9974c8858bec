"""`tools/dev lint`."""

import json
from collections.abc import Callable, Iterator
from functools import partial

from devtool import bindings, ports, provision
from devtool.builds import ASAN
from devtool.shell import ROOT, DevError, project_files
from devtool.tally import Check, Tally


def main(arguments: list[str]) -> int:
    if unknown := set(arguments) - set(LINTERS):
        raise DevError(f"there is no linter {', '.join(sorted(unknown))}; choose from {', '.join(LINTERS)}")
    provision.require("build", "sanitize", "lint")
    tally = Tally()
    for name in arguments or LINTERS:
        with tally.step(name):
            tally.checks(LINTERS[name]())
    return tally.finish()


def _format() -> Iterator[Check]:
    yield Check(
        "clang-format", ["clang-format-19", "--dry-run", "-Werror", *project_files("*.[ch]", "*.[ch]pp")]
    )
    yield Check("ruff format", [provision.PYTHON, "-m", "ruff", "format", "--check"])
    yield Check("gofmt", ["sh", "-c", '! gofmt -l "$@" 2>&1 | grep .', "gofmt", *project_files("*.go")])


def _python() -> Iterator[Check]:
    yield Check("ruff", [provision.PYTHON, "-m", "ruff", "check"])
    provision.require("test")  # for NumPy's types
    sources = [
        "tools/devtool",
        "tools/servers",
        "tests/bench",
        "bindings/python/chnative",
        "examples/programs",
        "capi",
        "src",
    ]
    yield Check("mypy", [provision.PYTHON, "-m", "mypy", "--strict", *sources])


def _clang_tidy() -> Iterator[Check]:
    ASAN.compile("build.ninja")
    units = json.loads((ASAN.folder / "compile_commands.json").read_text())
    for name in sorted({unit["file"] for unit in units if unit["file"].endswith(".cpp")}, reverse=True):
        yield Check(name, ["clang-tidy-19", "--quiet", "-p", ASAN.folder, ASAN.folder / name])
    for name in project_files("tests/python/programs/*.cpp"):
        yield Check(name, ["clang-tidy-19", "--quiet", name, "--", "-std=c++20", "-Iinclude"])
    # C parses quickly enough for the path-sensitive analyser as well.
    analyser = "--checks=clang-analyzer-core.*,clang-analyzer-unix.*"
    for name in project_files("*.c"):
        yield Check(name, ["clang-tidy-19", "--quiet", analyser, name, "--", "-Iinclude"])


def _peers() -> Iterator[Check]:
    provision.require("bindings")
    peers = ROOT / "tests" / "bench" / "peers"
    yield Check("go vet", ["go", "vet", "./..."], cwd=peers)
    yield Check("rustfmt", ["cargo", "fmt", "--check"], cwd=peers / "rust")
    yield Check("clippy", ["cargo", "clippy", "--locked", "--", "-Dwarnings"], bindings.CARGO, peers / "rust")


def _binding(binding: bindings.Binding) -> Iterator[Check]:
    return binding.lint(bindings.prepare())


LINTERS: dict[str, Callable[[], Iterator[Check]]] = {
    "format": _format,
    "python": _python,
    "clang-tidy": _clang_tidy,
    "peers": _peers,
    "ports": ports.quick_checks,
    **{f"bindings/{name}": partial(_binding, binding) for name, binding in bindings.BINDINGS.items()},
}
