"""The package as pip builds and installs it, used from outside the checkout."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import adbc_driver_manager
import pytest

from support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

# With ccache, only the first of these tests compiles anything.
BUILD_ENV = {"CC": "ccache gcc", "CXX": "ccache g++", "MESON": shutil.which("meson")}
BUILD_OPTIONS = [f"-Csetup-args=-D{option}" for option in ("optimization=2", "werror=true", "b_ndebug=false")]
SOURCES = [
    "LICENSE",
    "pyproject.toml",
    "meson.build",
    "meson_options.txt",
    "adbc",
    "bindings/cpp",
    "bindings/python",
    "capi",
    "include",
    "src",
]

USE = """
import sys
sys.path.insert(0, sys.argv[1])
import chnative, chnative.aio, chnative.dbapi
with chnative.connect(sys.argv[2]) as conn:
    print(conn.query("SELECT number, [toString(number)] FROM numbers(2)").fetchall())
print(*{line.split()[-1] for line in open("/proc/self/maps") if "libchnative" in line})
"""
USE_ADBC = """
import sys
from adbc_driver_manager import dbapi
import chnative.adbc
for conn in (dbapi.connect("chnative", sys.argv[1], autocommit=True), chnative.adbc.connect(sys.argv[1])):
    with conn, conn.execute("SELECT 7") as cursor:
        print(cursor.fetchone())
"""


def run(*command, **options):
    done = subprocess.run(command, capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The working tree's sources, committed or not, as a git repository."""
    folder = tmp_path_factory.mktemp("repository")
    run("cp", "--recursive", "--parents", *SOURCES, folder, cwd=ROOT)
    shutil.copy(ROOT / ".gitignore", folder)
    identity = ["-c", "user.name=test", "-c", "user.email=test@localhost"]
    for arguments in (["init"], ["add", "."], [*identity, "commit", "--message=sources"]):
        run("git", *arguments, cwd=folder)
    return folder


@pytest.mark.parametrize("source", [".", "git+file://{}"], ids=["folder", "git URL"])
def test_pip_install(repository, source, server, tmp_path):
    site = tmp_path / "site"
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation", "--no-cache-dir"]
    options = ["--no-compile", f"--target={site}", *BUILD_OPTIONS]
    run(*install, *options, source.format(repository), cwd=repository, env=os.environ | BUILD_ENV)

    installed = {str(path.relative_to(site)) for path in site.rglob("*") if path.is_file()}
    package = {
        str(path.relative_to(ROOT / "bindings/python"))
        for path in (ROOT / "bindings/python/chnative").rglob("*")
        if path.is_file() and path.suffix != ".pyc"
    }
    assert {name for name in installed if ".dist-info/" not in name} == {
        *package,
        "chnative/libchnative.so",
        "chnative/_native.abi3.so",
        "chnative/libadbc_driver_chnative.so",
        "etc/adbc/drivers/chnative.toml",
    }
    assert "chnative/py.typed" in package

    # With -I -S, no other package can be imported.
    output = run(sys.executable, "-I", "-S", "-c", USE, site, server.url(), cwd=tmp_path, env={})
    assert output.splitlines() == ["[(0, ['0']), (1, ['1'])]", str(site / "chnative" / "libchnative.so")]

    # The manifest's path holds where the driver manager is installed beside the package.
    shutil.copytree(Path(adbc_driver_manager.__file__).parent, site / "adbc_driver_manager")
    env = {"PYTHONPATH": str(site), "ADBC_DRIVER_PATH": str(site / "etc/adbc/drivers")}
    assert run(sys.executable, "-c", USE_ADBC, server.url(), cwd=tmp_path, env=env) == "(7,)\n" * 2
