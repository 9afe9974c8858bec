"""The programs that are measured, and how the packaged ones are built."""

import os
import re
import shlex
import sys
from dataclasses import dataclass, replace
from pathlib import Path

from devtool import bindings, provision
from devtool.builds import MAIN
from devtool.shell import ROOT, run

SOURCES = Path(__file__).parent
PROGRAMS = MAIN.folder / "bench"
MEASURE, WIRE, CLIENT, GATEWAY = (PROGRAMS / name for name in ("measure", "wire", "client", "gateway"))

# What ch-go and clickhouse-go announce. The C and C++ clients announce 54459, which has the same encodings.
PEER_REVISION = 54460
# The share of the rows that each is given. At full size, they would take most of the run's time.
GO_PEERS = {"ch-go": 0.3, "clickhouse-go": 0.05}


@dataclass(frozen=True)
class Contender:
    name: str
    command: tuple[str, ...]
    share: float = 1
    version: str = ""
    # For libchnative alone.
    scheme: str = "clickhouse"
    options: tuple[tuple[str, object], ...] = ()

    def with_options(self, **options: object) -> "Contender":
        return replace(self, options=(*self.options, *options.items()))


def build_ours(wrapper: str) -> Contender:
    MAIN.install()
    PROGRAMS.mkdir(exist_ok=True)
    flags = run("pkg-config", "--cflags", "--libs", "chnative", env=MAIN.user_environment(), capture=True)
    library = [*shlex.split(flags), f"-Wl,-rpath,{MAIN.prefix / 'lib'}"]
    compiler = ["gcc", "-O3", "-Wall", "-Wextra", "-Werror", "-pthread"]
    for program in (MEASURE, WIRE, CLIENT):
        sources = sorted(SOURCES.glob(f"{program.name}*.c"))
        run(*compiler, *sources, "-o", program, *{CLIENT: library, WIRE: ["-lssl"]}.get(program, []))
    run(*compiler, ROOT / "examples/programs/gateway.c", "-o", GATEWAY, *library)
    return Contender("libchnative", (*shlex.split(wrapper), str(CLIENT)))


def through_gateway() -> Contender:
    return Contender(
        "gateway", (sys.executable, str(SOURCES / "through_gateway.py"), str(GATEWAY), str(CLIENT))
    )


def build_go_peer(name: str) -> Contender:
    provision.require("bench")
    module = SOURCES / "peers"
    run("go", "build", "-trimpath", "-o", PROGRAMS / name, f"./{name}", cwd=module)
    [version] = re.findall(rf"/{name}(?:/v\d+)? (v\S+)", (module / "go.mod").read_text())
    return Contender(name, (str(PROGRAMS / name),), GO_PEERS[name], version)


def build_rust_peer() -> Contender:
    module = SOURCES / "peers" / "rust"
    run("cargo", "build", "--quiet", "--locked", "--release", cwd=module, env=bindings.CARGO)
    [version] = re.findall(r'name = "clickhouse"\nversion = "(.*)"', (module / "Cargo.lock").read_text())
    program = Path(bindings.CARGO["CARGO_TARGET_DIR"]) / "release/clickhouse-peer"
    return Contender("clickhouse crate", (str(program),), version=version, scheme="http")


def build_bindings() -> list[Contender]:
    env = {**bindings.prepare(), **bindings.CARGO}
    run(
        "cargo",
        "build",
        "--quiet",
        "--locked",
        "--release",
        "--example=bench",
        cwd=bindings.FOLDER / "rust",
        env=env,
    )
    run("go", "build", "-o", PROGRAMS / "go", "./examples/bench", cwd=bindings.FOLDER / "go", env=env)
    programs = {"Rust": Path(env["CARGO_TARGET_DIR"]) / "release/examples/bench", "Go": PROGRAMS / "go"}
    os.environ["LD_LIBRARY_PATH"] = env["LD_LIBRARY_PATH"]  # a launcher's time would count as theirs
    return [Contender(name, (str(program),)) for name, program in programs.items()]
