"""The build folders, and how each is configured."""

import shutil
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path

from devtool.shell import CORES, ROOT, run

UNIT_TESTS = "tests/unit/unit_tests"


@dataclass(frozen=True)
class Build:
    name: str
    options: tuple[str, ...]
    compilers: tuple[str, str] = ("gcc", "g++")
    env: Mapping[str, str] = field(default_factory=dict)
    meson: str = "meson"

    @property
    def folder(self) -> Path:
        return ROOT / self.name

    @property
    def prefix(self) -> Path:
        """Where `install` puts the library, and where the tests take it from."""
        return self.folder / "stage"

    def configure(self) -> None:
        env = {"CC": f"ccache {self.compilers[0]}", "CXX": f"ccache {self.compilers[1]}", **self.env}
        parts = ["-Dtests=true", "-Dpython=true"]
        options = [f"--prefix={self.prefix}", "--libdir=lib", *parts, "-Dwerror=true", *self.options]
        stamp = self.folder / "configured-with"
        recipe = repr((env, options))
        if not stamp.exists() or stamp.read_text() != recipe:
            shutil.rmtree(self.folder, ignore_errors=True)
            run(self.meson, "setup", self.folder, *options, env=env, capture=True)
            stamp.write_text(recipe)

    def compile(self, *ninja_arguments: str) -> None:
        self.configure()
        # Lets builds share the objects that have debug information.
        run("ninja", "-C", self.name, f"-j{CORES}", *ninja_arguments, env={"CCACHE_NOHASHDIR": "1"})

    def install(self) -> None:
        self.compile()
        run(self.meson, "install", "-C", self.name, "--no-rebuild", "--only-changed", "--quiet")

    def user_environment(self) -> dict[str, str]:
        """What a program needs to build against the installed library, and to load it."""
        lib = self.prefix / "lib"
        folders = {"PKG_CONFIG_PATH": lib / "pkgconfig", "LD_LIBRARY_PATH": lib, "PYTHONPATH": lib / "python"}
        return {name: str(folder) for name, folder in folders.items()}


MAIN = Build("build", ("-Doptimization=2", "-Ddebug=false"))

# The other builds are there to be run once, and compile each folder as one unit in a third of the time.
_UNITY = ("--unity=on", "-Dunity_size=1000", "-Ddebug=false", "-Db_lundef=false")
_MOLD = {"CC_LD": "mold", "CXX_LD": "mold"}

ASAN_FLAGS = "-fsanitize=address,undefined -fno-sanitize=function,vptr -fno-sanitize-recover=all"
_FUZZ_FLAGS = f"{ASAN_FLAGS} -fsanitize=fuzzer-no-link -fno-omit-frame-pointer -gline-tables-only"
# Serves the unit tests, the Python tests, the fuzzers and, by its compile commands, clang-tidy.
ASAN = Build(
    "build-asan",
    (*_UNITY, "-Doptimization=1", "-Dfuzz=true"),
    ("clang-19", "clang++-19"),
    {"CFLAGS": _FUZZ_FLAGS, "CXXFLAGS": _FUZZ_FLAGS, "LDFLAGS": ASAN_FLAGS, **_MOLD},
)

# Unoptimised g++ code is also where coroutines take the most stack, so the deep and wide tests run here.
TSAN = Build(
    "build-tsan",
    (*_UNITY, "-Doptimization=0", "-Db_sanitize=thread", "-Dcli=false", "-Dadbc=false"),
    env={"CXXFLAGS": "-g1", **_MOLD},
)

_COVERAGE_FLAGS = "-fprofile-instr-generate -fcoverage-mapping"
COVERAGE = Build(
    "build-coverage",
    (*_UNITY, "-Doptimization=1"),
    ASAN.compilers,
    {"CXXFLAGS": _COVERAGE_FLAGS, "LDFLAGS": _COVERAGE_FLAGS},
)


def against(prefix: Path, openssl: str = "disabled") -> Build:
    """The main build with the dependencies in `prefix`. Most of it comes from ccache."""
    env = {"PKG_CONFIG_PATH": str(prefix / "lib" / "pkgconfig"), "LDFLAGS": f"-Wl,-rpath,{prefix / 'lib'}"}
    return Build(f"build-{prefix.name}", (*MAIN.options, f"-Dopenssl={openssl}"), env=env)


def with_clang(prefix: Path) -> Build:
    """With the compiler in `prefix`, but this machine's headers and libraries."""
    flags = "--no-default-config --sysroot=/ --gcc-toolchain=/usr"
    compilers = (f"{prefix}/bin/clang {flags}", f"{prefix}/bin/clang {flags} --driver-mode=g++")
    return Build("build-clang", (*_UNITY, "-Doptimization=2"), compilers)
