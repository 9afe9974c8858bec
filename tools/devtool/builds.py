"""The build folders, and how each is configured."""

import os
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

    @property
    def folder(self) -> Path:
        return ROOT / self.name

    @property
    def prefix(self) -> Path:
        """Where `install` puts the library, and where the tests take it from."""
        return self.folder / "stage"

    def configure(self) -> None:
        env = {"CC": f"ccache {self.compilers[0]}", "CXX": f"ccache {self.compilers[1]}", **self.env}
        options = [f"--prefix={self.prefix}", "--libdir=lib", "-Dtests=true", "-Dwerror=true", *self.options]
        stamp = self.folder / "configured-with"
        recipe = repr((env, options))
        if not stamp.exists() or stamp.read_text() != recipe:
            shutil.rmtree(self.folder, ignore_errors=True)
            run("meson", "setup", self.folder, *options, env=env, capture=True)
            stamp.write_text(recipe)

    def compile(self, *ninja_arguments: str) -> None:
        self.configure()
        run("ninja", "-C", self.name, f"-j{CORES}", *ninja_arguments)

    def install(self) -> None:
        self.compile()
        run("meson", "install", "-C", self.name, "--no-rebuild", "--only-changed", "--quiet")

    def user_environment(self) -> dict[str, str]:
        """What a program needs to build against the installed library, and to load it."""
        return {
            "PKG_CONFIG_PATH": str(self.prefix / "lib" / "pkgconfig"),
            "LD_LIBRARY_PATH": str(self.prefix / "lib"),
            "PATH": f"{self.prefix / 'bin'}{os.pathsep}{os.environ['PATH']}",
        }


MAIN = Build("build", ("-Doptimization=2", "-Ddebug=false"))
