"""The tests and linters of each folder in bindings/. What they need is in tools/requirements/bindings.*."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from devtool import provision
from devtool.builds import MAIN
from devtool.shell import ROOT
from devtool.tally import Check, Tally

FOLDER = ROOT / "bindings"
GO_MODULES = ("go", "go/chnarrow", "go/chntypes")
CARGO = {"CARGO_TARGET_DIR": str(MAIN.folder / "cargo")}

# Leads to the installed library, and for tests to the servers as well.
Environment = Mapping[str, str]


@dataclass(frozen=True)
class Binding:
    test: Callable[[Tally, Environment], None]
    lint: Callable[[Environment], Iterator[Check]]


def _test_rust(tally: Tally, env: Environment) -> None:
    tally.checks(
        [
            Check(
                "cargo test",
                ["cargo", "test", "--locked", "--all-features"],
                {**env, **CARGO},
                FOLDER / "rust",
            )
        ]
    )


def _lint_rust(env: Environment) -> Iterator[Check]:
    clippy = ["cargo", "clippy", "--locked", "--all-features", "--all-targets", "--", "-Dwarnings"]
    yield Check("rustfmt", ["cargo", "fmt", "--all", "--check"], env, FOLDER / "rust")
    yield Check("clippy", clippy, {**env, **CARGO}, FOLDER / "rust")


def _test_go(tally: Tally, env: Environment) -> None:
    tally.checks(
        Check(f"go test in {name}", ["go", "test", "-count=1", "./..."], env, FOLDER / name)
        for name in GO_MODULES
    )


def _lint_go(env: Environment) -> Iterator[Check]:
    for name in GO_MODULES:
        yield Check(f"go vet in {name}", ["go", "vet", "./..."], env, FOLDER / name)


# The C++ header and the Python package need no entry: they are tested and linted with the library.
_KNOWN = {
    "rust": Binding(_test_rust, _lint_rust),
    "go": Binding(_test_go, _lint_go),
}
BINDINGS = {name: binding for name, binding in _KNOWN.items() if (FOLDER / name).is_dir()}


def prepare() -> dict[str, str]:
    """Installs the library and the bindings' tools, and returns the variables that lead to the library."""
    provision.require("test", "bindings")
    MAIN.install()
    return MAIN.user_environment()
