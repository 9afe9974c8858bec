"""Installs what a command needs, from the lists in tools/requirements."""

import functools
import importlib.util
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable, Sequence
from pathlib import Path

from devtool.shell import CACHE, ROOT, DevError, exclusive, run, say

VENV = CACHE / f"venv-{sys.version_info.major}.{sys.version_info.minor}"
PYTHON = VENV / "bin" / "python"
# The releases of Debian that clean roots are made of. Test servers come from the first.
SUITE = "bookworm"
NEWEST_SUITE = "trixie"
KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
DEBIAN = "http://deb.debian.org/debian"


def require(*lists: str) -> None:
    """Installs whatever is missing from NAME.apt and NAME.pip, for each name."""
    entries = [line.partition(" unless ") for line in _read_lists(lists, "apt")]
    _install_debian([name for name, _, program in entries if not (program and shutil.which(program))])
    if pins := _read_lists(lists, "pip"):
        _install_python(pins)


def unpack_debian(*packages: str) -> Path:
    """Unpacks packages of SUITE and their libraries into the cache, which installs no service of theirs.

    Run the programs with `library_environment` of the folder returned.
    """

    def unpack(folder: Path) -> None:
        apt = _apt_of("deb", SUITE)
        plan = run(*apt, "install", "--simulate", "--no-install-recommends", "-q=1", *packages, capture=True)
        libraries = re.findall(r"^Inst (z?lib\S+)", plan, re.MULTILINE)
        # The C library has to be the one that belongs to the system's loader.
        run(*apt, "download", *packages, *(set(libraries) - {"libc6"}), cwd=folder)
        for archive in list(folder.glob("*.deb")):
            run("dpkg-deb", "--extract", archive, folder)
            archive.unlink()

    return cached(re.sub(r"[^\w.-]", "-", packages[0]).strip("-"), unpack)


def unpack_debian_source(package: str, suite: str) -> Path:
    def unpack(folder: Path) -> None:
        run(*_apt_of("deb-src", suite), "source", package, cwd=folder, capture=True)

    return next(path for path in cached(f"source-{package}-{suite}", unpack).iterdir() if path.is_dir())


@functools.cache
def _apt_of(kind: str, suite: str) -> list[str]:
    """apt-get for one release of Debian, whatever this machine runs or has installed."""
    name = f"lists-{kind}-{suite}"
    lists = CACHE / name
    places = {"Etc::SourceList": lists / "sources.list", "Etc::SourceParts": "-", "State::Lists": lists}
    places |= {"State::status": os.devnull, "Cache::pkgcache": "", "Cache::srcpkgcache": ""}
    apt = [
        "apt-get",
        "-qq",
        "-oAPT::Sandbox::User=root",
        *(f"-oDir::{k}={path}" for k, path in places.items()),
    ]
    _install_debian(["debian-archive-keyring"])
    with exclusive(name):
        lists.mkdir(exist_ok=True)
        (lists / "sources.list").write_text(f"{kind} [signed-by={KEYRING}] {DEBIAN} {suite} main\n")
        run(*apt, "-oAPT::Get::List-Cleanup=false", "update")
    return apt


def library_environment(unpacked: Path) -> dict[str, str]:
    folders = [*unpacked.glob("usr/lib/*-linux-gnu"), *unpacked.glob("lib/*-linux-gnu")]
    return {"LD_LIBRARY_PATH": os.pathsep.join(map(str, folders))}


def unpack_wheel(pin: str) -> Path:
    """Unpacks one wheel, without its dependencies, into the cache."""

    def unpack(folder: Path) -> None:
        _pip("--no-deps", "--only-binary=:all:", "--target", str(folder), pin)

    return cached(pin.replace("==", "-"), unpack)


def unpack_foreign_wheels(name: str, *platforms: str) -> Path:
    """Unpacks the packages of NAME.pip for another processor, and for the Python of SUITE."""

    def unpack(folder: Path) -> None:
        target = [f"--platform={platform}" for platform in platforms] + ["--python-version=3.11"]
        _pip(*target, "--only-binary=:all:", "--target", str(folder), *_read_lists([name], "pip"))

    return cached(f"{name}-{platforms[0]}", unpack)


def unpack_conda(*pins: str, platform: str = "", whole: bool = False) -> Path:
    """Unpacks packages of conda-forge into the cache: with `whole`, their dependencies too."""

    def unpack(folder: Path) -> None:
        if not shutil.which("micromamba"):
            raise DevError(f"this step takes {pins[0]} from conda-forge, and needs micromamba on PATH")
        folder.rmdir()
        flags = [f"--prefix={folder}", f"--relocate-prefix={CACHE / folder.name}"]
        flags += ["--override-channels", "--channel=conda-forge", *([] if whole else ["--no-deps"])]
        flags += [f"--platform={platform}", "--no-pyc"] if platform else []
        run("micromamba", "create", "--yes", "--quiet", *flags, *pins)

    return cached("-".join((*pins, platform)).replace("=", "-").strip("-"), unpack)


def cached(name: str, fill: Callable[[Path], None]) -> Path:
    """Returns a folder of the cache, which `fill` fills the first time: wholly or not at all."""
    target = CACHE / name
    with exclusive(name):
        if not target.exists():
            say(f"fetching {name} into {CACHE}")
            with tempfile.TemporaryDirectory(dir=CACHE) as scratch:
                staging = Path(scratch) / name
                staging.mkdir()
                fill(staging)
                staging.rename(target)
    return target


def _read_lists(names: Sequence[str], kind: str) -> list[str]:
    paths = [ROOT / "tools" / "requirements" / f"{name}.{kind}" for name in names]
    lines = [line for path in paths if path.exists() for line in path.read_text().splitlines()]
    return [entry for line in lines if (entry := line.partition("#")[0].strip())]


def _apt(*arguments: str) -> None:
    sudo = [] if os.geteuid() == 0 else ["sudo"]
    quiet = ["-qq", "-oDpkg::Use-Pty=0", "-oDPkg::Lock::Timeout=600"]
    with exclusive("apt"):
        run(*sudo, "env", "DEBIAN_FRONTEND=noninteractive", "apt-get", *quiet, *arguments, capture=True)


@functools.cache
def _update_apt() -> None:
    _apt("update")


def _install_debian(packages: Sequence[str]) -> None:
    if not packages:
        return
    if not shutil.which("dpkg-query"):
        raise DevError("tools/dev needs Debian or Ubuntu; elsewhere, build with meson directly")
    query = ["dpkg-query", "--show", "--showformat=${Package} ${db:Status-Status}\n", *packages]
    states = subprocess.run(query, capture_output=True, text=True, check=False).stdout.splitlines()
    if missing := sorted({name for name in packages if f"{name} installed" not in states}):
        say(f"installing {' '.join(missing)}")
        _update_apt()
        _apt("install", "--no-install-recommends", *missing)


def _install_python(pins: Sequence[str]) -> None:
    present = {path.stem.lower() for path in VENV.glob("lib/*/site-packages/*.dist-info")}
    if missing := [pin for pin in pins if pin.lower().replace("-", "_").replace("==", "-") not in present]:
        say(f"installing {' '.join(missing)} into {VENV}")
        _pip(*missing)


def _pip(*arguments: str) -> None:
    with exclusive("venv"):
        if not (VENV / "bin" / "pip").exists():
            if not importlib.util.find_spec("ensurepip"):
                _install_debian(["python3-venv", "ca-certificates"])
            run(sys.executable, "-m", "venv", VENV)
        run(PYTHON, "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *arguments)
