"""`tools/dev test --debian`: builds the packages offline in one clean root, and uses them in another."""

import os
import shutil
import tempfile
from pathlib import Path

from devtool import provision
from devtool.shell import ROOT, DevError, Word, project_files, run
from devtool.tally import Check, Tally

OUTPUT = ROOT / "build-debian"
BUILD_LOG = OUTPUT / "build.log"
SAMPLE = "/usr/share/doc/libchnative-dev/examples/sum.c"
APT = "DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends"
# Run with the server's URL as $1.
USE = f"""
    cc {SAMPLE} -o /sum $(pkg-config --cflags --libs chnative)
    test "$(/sum "$1" 'SELECT number FROM numbers(1000)')" = 499500
    test "$(chnative query "$1" "SELECT toDateTime(0, 'Asia/Seoul')")" = '1970-01-01 09:00:00'
    test -f "$(sed -n 's/^shared = "\\(.*\\)"/\\1/p' /etc/adbc/drivers/chnative.toml)"
"""


def check_packages(tally: Tally, url: str) -> None:
    shutil.rmtree(OUTPUT, ignore_errors=True)
    OUTPUT.mkdir()
    with tempfile.TemporaryDirectory(dir=OUTPUT) as scratch:
        builder, user = clean_root(Path(scratch) / "builder"), clean_root(Path(scratch) / "user")
        _build(builder)
        packages = sorted(OUTPUT.glob("*.deb"))
        run("cp", *packages, user)
        run(*inside(user, f"apt-get -qq update; {APT} install /*.deb gcc libc6-dev pkgconf"), capture=True)
        checks = [
            Check("lintian", ["lintian", "--fail-on=error,warning", *OUTPUT.glob("*.changes")]),
            # PIE is the compiler's default, so it is not in the log. lintian checks for it.
            Check("hardening flags", ["blhc", "--bindnow", BUILD_LOG]),
            Check("the sample and the command", [*inside(user, USE), url]),
        ]
        tally.checks(checks)


def clean_root(root: Path, packages: str = "") -> Path:
    if os.geteuid() != 0:
        raise DevError("a clean root is entered with chroot, so this step needs root")
    provision.require("release")
    run("cp", "--archive", provision.cached("debian-root", _bootstrap), root)
    if packages:
        run(*inside(root, f"apt-get -qq update; {APT} install {packages}"), capture=True)
    return root


def _bootstrap(folder: Path) -> None:
    run("debootstrap", "--variant=minbase", provision.SUITE, folder, capture=True)


def inside(root: Path, script: str) -> list[Word]:
    path = "PATH=/usr/sbin:/usr/bin:/sbin:/bin"
    return ["chroot", root, "env", "--ignore-environment", path, "sh", "-ec", script, "sh"]


def _build(root: Path) -> None:
    source = root / "packages" / "libchnative"
    source.mkdir(parents=True)
    run("cp", "--archive", "--parents", *project_files(), source)
    enter = "cd /packages/libchnative"
    run(*inside(root, f"{enter}; apt-get -qq update; {APT} build-dep ."), capture=True)
    build = inside(root, f"{enter}; dpkg-buildpackage --no-sign 2>&1")
    BUILD_LOG.write_text(run("unshare", "--net", *build, capture=True))
    run("cp", *(path for path in source.parent.iterdir() if path.is_file()), OUTPUT)
