"""The archive and the wheel of each port, packed from what its build has installed."""

import shutil
import tempfile
from pathlib import Path

from devtool import cross, provision
from devtool.builds import Build
from devtool.shell import PACKAGES, ROOT, VERSION, run

# The library, by the name under which the Python module asks for it, and the ADBC driver.
_LIBRARIES = {
    "windows": ("bin/libchnative-1.dll", "bin/libadbc_driver_chnative.dll"),
    "darwin": ("lib/libchnative.1.dylib", "lib/libadbc_driver_chnative.dylib"),
    "linux": ("lib/libchnative.so.1", "lib/libadbc_driver_chnative.so"),
}
_PACKAGE = "lib/python/chnative"
_METADATA = """if True:
    import sys, tomllib, pyproject_metadata
    project = tomllib.load(open("pyproject.toml", "rb"))
    project["project"] |= {"version": sys.argv[1], "dynamic": []}
    metadata = pyproject_metadata.StandardMetadata.from_pyproject(project)
    open(sys.argv[2] + "/METADATA", "wb").write(bytes(metadata.as_rfc822()))
    with open(sys.argv[2] + "/entry_points.txt", "w") as file:
        for group, entries in metadata.entrypoints.items():
            print(f"[{group}]", *map(" = ".join, entries.items()), sep="\\n", file=file)
"""


def pack_archive(target: cross.Target, build: Build) -> None:
    """The command, the shared libraries and the headers. The rest names this machine's folders."""
    name = f"libchnative-{VERSION}-{target.triple}"
    unwanted = shutil.ignore_patterns("etc", "cmake", "pkgconfig", "python", "libchnative.a", "*.pdb")
    with tempfile.TemporaryDirectory() as scratch:
        shutil.copytree(build.prefix, Path(scratch) / name, symlinks=True, ignore=unwanted)
        _add_licences(target, Path(scratch) / name / "licenses")
        shutil.make_archive(str(PACKAGES / name), "zip" if target.system == "windows" else "gztar", scratch)


def pack_wheel(target: cross.Target, build: Build) -> Path:
    provision.require("test", "wheel")
    tag = f"cp{cross.PYTHON.replace('.', '')}-abi3-{target.wheel_platform}"
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        shutil.copytree(
            build.prefix / _PACKAGE,
            folder / "chnative",
            ignore=shutil.ignore_patterns("__pycache__", "*.a", "*.pdb"),
        )
        for library in _LIBRARIES[target.system]:
            shutil.copy(build.prefix / library, folder / "chnative")
        facts = folder / f"chnative-{VERSION}.dist-info"
        _add_licences(target, facts / "licenses")
        (facts / "WHEEL").write_text(f"Wheel-Version: 1.0\nRoot-Is-Purelib: false\nTag: {tag}\n")
        run(provision.PYTHON, "-c", _METADATA, VERSION, facts)
        run(provision.PYTHON, "-m", "wheel", "pack", f"--dest-dir={PACKAGES}", folder, capture=True)
    return PACKAGES / f"chnative-{VERSION}-{tag}.whl"


def _add_licences(target: cross.Target, folder: Path) -> None:
    """The dependencies are linked in, and their licences ask to go with them."""
    folder.mkdir(parents=True)
    shutil.copy(ROOT / "LICENSE", folder / "libchnative.txt")
    for name, path in target.licences().items():
        shutil.copy(path, folder / f"{name}.txt")
