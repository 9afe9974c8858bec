"""The tests and linters that need Rust or Go: those of the bindings, and of the ADBC driver's users."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

from devtool import provision
from devtool.builds import MAIN
from devtool.shell import ROOT, run
from devtool.tally import Check, Tally

FOLDER = ROOT / "bindings"
ADBC_USERS = ROOT / "tests" / "adbc"
GO_MODULES = ("go", "go/chnarrow", "go/chntypes")
# The Go package then waits as it does on other systems.
NO_EPOLL = {"GOFLAGS": "-tags=chnative_no_epoll"}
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
    test = ["go", "test", "-count=1", "./..."]
    checks = [Check(f"go test in {name}", test, env, FOLDER / name) for name in GO_MODULES]
    tally.checks([*checks, Check("go test without epoll", test, {**env, **NO_EPOLL}, FOLDER / "go")])


def _lint_go(env: Environment) -> Iterator[Check]:
    for name in GO_MODULES:
        yield Check(f"go vet in {name}", ["go", "vet", "./..."], env, FOLDER / name)
    yield Check("go vet without epoll", ["go", "vet", "."], {**env, **NO_EPOLL}, FOLDER / "go")


def _test_adbc(tally: Tally, env: Environment) -> None:
    version = run("pkg-config", "--modversion", "chnative", env=env, capture=True).strip()
    drivers = str(MAIN.prefix / "etc/adbc/drivers")
    env = {**env, **CARGO, "ADBC_DRIVER_PATH": drivers, "CHN_TEST_VERSION": version}
    rust_env = {**env, "CLICKHOUSE_URL": env["CHN_TEST_URL"]}
    tally.checks(
        [
            Check("Apache's validation suite", ["go", "test", "-count=1", "."], env, ADBC_USERS / "go"),
            Check("Rust's driver manager", ["cargo", "test", "--locked"], rust_env, ADBC_USERS / "rust"),
        ]
    )


def _lint_adbc(env: Environment) -> Iterator[Check]:
    clippy = ["cargo", "clippy", "--locked", "--all-targets", "--", "-Dwarnings"]
    yield Check("go vet", ["go", "vet", "."], env, ADBC_USERS / "go")
    yield Check("rustfmt", ["cargo", "fmt", "--check"], env, ADBC_USERS / "rust")
    yield Check("clippy", clippy, {**env, **CARGO}, ADBC_USERS / "rust")


# The C++ header and the Python package need no entry: they are tested and linted with the library.
BINDINGS = {
    "rust": Binding(_test_rust, _lint_rust),
    "go": Binding(_test_go, _lint_go),
    "adbc": Binding(_test_adbc, _lint_adbc),
}


def prepare() -> dict[str, str]:
    """Installs the library and the bindings' tools, and returns the variables that lead to the library."""
    provision.require("test", "bindings")
    MAIN.install()
    return MAIN.user_environment()
