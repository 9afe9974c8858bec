"""The steps of a release for Windows, macOS, musl and glibc 2.28, and the quick check that CI has of them."""

import re
import shlex
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from devtool import cross, port_packages, provision
from devtool.builds import MAIN, UNIT_TESTS, Build
from devtool.shell import CACHE, ROOT, DevError, Word, run
from devtool.tally import Check, Tally
from devtool.testing import Environment, run_googletest, run_pytest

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
    build, wheel = _package(tally, cross.WINDOWS)
    _check_exports(build.prefix / "bin/libchnative-1.dll", "llvm-readobj-19", "--coff-exports")
    with _wine_server():
        _test(tally, build, {**addresses, **WINE_ENV}, [WINE], ".exe")
        _test_wheel(tally, wheel, {**addresses, **WINE_ENV}, WINE, cross.WINDOWS.python() / "python.exe")


def test_macos(tally: Tally, _addresses: Environment) -> None:
    """Nothing here can run what is built."""
    build, _ = _package(tally, cross.MACOS)
    for user in ("bin/chnative", "lib/libadbc_driver_chnative.dylib", "lib/python/chnative/_native.abi3.so"):
        _check_finds_library(build.prefix / user)
    tally.checks([Check("the unit tests link", ["ninja", "-C", build.folder, UNIT_TESTS])])


def test_musl(tally: Tally, addresses: Environment) -> None:
    build, _ = _package(tally, cross.MUSL, "-Dstatic_cli=true")
    if "NEEDED" in run("readelf", "--dynamic", build.prefix / "bin/chnative", capture=True):
        raise DevError("the command is not static")
    _test(tally, build, addresses, [])


def test_glibc(tally: Tally, addresses: Environment) -> None:
    build, wheel = _package(tally, cross.OLD_GLIBC)
    _check_exports(build.prefix / "lib/libchnative.so", "nm", "--dynamic", "--defined-only")
    _test(tally, build, addresses, [])
    _test_wheel(tally, wheel, addresses, cross.OLD_GLIBC.python() / "bin/python")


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


def _package(tally: Tally, target: cross.Target, *options: str) -> tuple[Build, Path]:
    """Builds, installs and packs a port. Returns the build and its wheel."""
    build = target.build(*options)
    build.install()
    port_packages.pack_archive(target, build)
    if target.system != "linux":
        go = {
            "GOOS": target.system,
            "GOARCH": "arm64" if target is cross.MACOS else "amd64",
            "CGO_ENABLED": "1",
        }
        env = {**build.user_environment(), **go, "CC": shlex.join(target.compiler("cc"))}
        tally.checks([Check("the Go package compiles", ["go", "build", "."], env, ROOT / "bindings/go")])
    return build, port_packages.pack_wheel(target, build)


def _test_wheel(tally: Tally, wheel: Path, env: Environment, *python: Word) -> None:
    with tempfile.TemporaryDirectory() as site:
        shutil.unpack_archive(wheel, site, "zip")
        tally.checks([Check("the wheel", [*python, ROOT / "tests/python/ported_package.py", site], env)])


def _check_exports(library: Path, *lister: str) -> None:
    wanted = set(re.findall(r"chn_\w+", (ROOT / "capi/exports.map").read_text()))
    found = set(re.findall(r"(?:Name:| T) (\w+)", run(*lister, library, capture=True)))
    if found != wanted:
        raise DevError(f"{library.name} differs from exports.map in {', '.join(sorted(found ^ wanted))}")


def _check_finds_library(user: Path) -> None:
    """Follows the load commands of a file for macOS, as its loader would."""
    commands = run("llvm-otool-19", "-l", user, capture=True)
    names = re.findall(r"name @rpath/(libchnative\S+)", commands)
    folders = re.findall(r"path @loader_path(\S*)", commands)
    if not any(Path(f"{user.parent}{folder}/{name}").exists() for name in names for folder in folders):
        raise DevError(f"{user.name} would not find the library")


def _test(tally: Tally, build: Build, env: Environment, launcher: list[Word], suffix: str = "") -> None:
    build.compile(UNIT_TESTS + suffix)
    run_googletest(tally, build, env, launcher=launcher, suffix=suffix)
    MAIN.install()
    command = shlex.join(map(str, [*launcher, build.prefix / f"bin/chnative{suffix}"]))
    env = env | {"CHN_TEST_PORTED_COMMAND": command}
    run_pytest(tally, MAIN, env, "--dist=load", "tests/python/ported_command.py")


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
