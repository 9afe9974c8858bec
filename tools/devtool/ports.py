"""`tools/dev test --windows`, `--macos`, `--musl` and `--glibc`, and the quick check that CI has of them."""

import re
import shlex
import shutil
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

from devtool import cross, provision
from devtool.builds import MAIN, UNIT_TESTS, Build
from devtool.shell import CACHE, CORES, ROOT, DevError, Word, run
from devtool.tally import Check, Tally

Environment = Mapping[str, str]

DEPENDENCY_HEADERS = """boost cctz lz4.h lz4frame.h lz4hc.h mbedtls psa rapidjson uv uv.h zconf.h zlib.h
    zstd.h zstd_errors.h"""
WINE = "/usr/lib/wine/wine64"
WINE_SERVER = "/usr/lib/wine/wineserver"
WINE_ENV = {
    "WINEPREFIX": str(CACHE / "wine-prefix"),
    "WINEDEBUG": "-all,err+virtual",
    "WINEDLLOVERRIDES": "mscoree=;mshtml=",
    "LC_ALL": "C.UTF-8",
}


def test_windows(tally: Tally, addresses: Environment) -> None:
    provision.require("wine")
    build = _install(cross.WINDOWS.build())
    _check_exports(build.prefix / "bin/libchnative-1.dll", "llvm-readobj-19", "--coff-exports")
    with _wine_server():
        _test(tally, build, {**addresses, **WINE_ENV}, [WINE], ".exe")


def test_macos(tally: Tally, _addresses: Environment) -> None:
    """Nothing here can run what is built."""
    build = _install(cross.MACOS.build())
    tally.checks([Check("the unit tests link", ["ninja", "-C", build.folder, UNIT_TESTS])])


def test_musl(tally: Tally, addresses: Environment) -> None:
    build = _install(cross.MUSL.build("-Dstatic_cli=true"))
    if "NEEDED" in run("readelf", "--dynamic", build.prefix / "bin/chnative", capture=True):
        raise DevError("the command is not static")
    _test(tally, build, addresses, [])


def test_glibc(tally: Tally, addresses: Environment) -> None:
    build = _install(cross.OLD_GLIBC.build())
    _check_exports(build.prefix / "lib/libchnative.so", "nm", "--dynamic", "--defined-only")
    _test(tally, build, addresses, [])


def quick_checks() -> Iterator[Check]:
    """Compiles all sources for Windows and macOS, with this machine's headers of the dependencies."""
    provision.require("build")
    output = MAIN.folder / "ports"
    shutil.rmtree(output, ignore_errors=True)
    (output / "os").mkdir(parents=True)
    cross.link_headers(output / "include", *DEPENDENCY_HEADERS.split())
    run(ROOT / "src/os/windows/embed_zones.py", "/usr/share/zoneinfo", output / "os/embedded_zones.inc")
    flags = "-std=c++20 -Wall -Wextra -Werror -DNOMINMAX -DWIN32_LEAN_AND_MEAN -Iinclude -Isrc -Ibindings/cpp"
    places = ["-isystem", str(output / "include"), f"-I{output}"]
    for target, other_family in ((cross.WINDOWS, "posix"), (cross.MACOS, "windows")):
        for folder in (*sorted(ROOT.glob("src/*/")), ROOT / "capi", ROOT / "adbc", ROOT / "tools/chnative"):
            names = [str(path.relative_to(ROOT)) for path in sorted(folder.rglob("*.cpp"))]
            wanted = [name for name in names if not re.search(f"{other_family}|linux|openssl", name)]
            unit = output / f"{target.name}-{folder.name}.cpp"
            unit.write_text("".join(f'#include "{ROOT / name}"\n' for name in wanted))
            quickly = ["-O0", "-g0", "-c", "-o", str(unit.with_suffix(".o")), str(unit)]
            yield Check(unit.stem, [*target.compiler("c++"), *flags.split(), *places, *quickly])


def _install(build: Build) -> Build:
    build.install()
    return build


def _check_exports(library: Path, *lister: str) -> None:
    wanted = set(re.findall(r"chn_\w+", (ROOT / "capi/exports.map").read_text()))
    found = set(re.findall(r"(?:Name:| T) (\w+)", run(*lister, library, capture=True)))
    if found != wanted:
        raise DevError(f"{library.name} differs from exports.map in {', '.join(sorted(found ^ wanted))}")


def _test(tally: Tally, build: Build, env: Environment, launcher: list[Word], suffix: str = "") -> None:
    build.compile(UNIT_TESTS + suffix)
    tally.suite(
        [*launcher, build.folder / (UNIT_TESTS + suffix), "--gtest_brief=1"], "--gtest_output=xml:", env
    )
    MAIN.install()
    command = shlex.join(map(str, [*launcher, build.prefix / f"bin/chnative{suffix}"]))
    pytest: list[Word] = [
        provision.PYTHON,
        "-m",
        "pytest",
        f"--numprocesses={CORES}",
        "tests/python/ported_command.py",
    ]
    tally.suite(pytest, "--junitxml=", {**env, "CHN_TEST_PORTED_COMMAND": command})


@contextmanager
def _wine_server() -> Iterator[None]:
    """Keeps Wine up between programs, each of which would otherwise take seconds to start."""
    Path(WINE_ENV["WINEPREFIX"]).mkdir(exist_ok=True)
    run(WINE_SERVER, "--persistent", env=WINE_ENV)
    try:
        run("sh", "-c", f"{WINE} wineboot --init >/dev/null 2>&1", env=WINE_ENV)
        run(WINE, "winecfg", "-v", "win10", env=WINE_ENV)
        yield
    finally:
        run(WINE_SERVER, "--kill", env=WINE_ENV)
