"""Builds the Debian packages offline in one clean root, and uses them in another."""

import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from devtool.roots import APT, clean_root, copy_project, inside
from devtool.shell import PACKAGES, ROOT, run
from devtool.tally import Check, Tally

OUTPUT = ROOT / "build-debian"
BUILD_LOG = OUTPUT / "build.log"
SAMPLE = "/usr/share/doc/libchnative-dev/examples/sum.c"
# Run with the server's URL as $1.
USE = f"""
    cc {SAMPLE} -o /sum $(pkg-config --cflags --libs chnative)
    test "$(/sum "$1" 'SELECT number FROM numbers(1000)')" = 499500
    test "$(chnative query "$1" "SELECT toDateTime(0, 'Asia/Seoul')")" = '1970-01-01 09:00:00'
    test -f "$(sed -n 's/^shared = "\\(.*\\)"/\\1/p' /etc/adbc/drivers/chnative.toml)"
"""


def check_packages(tally: Tally, addresses: Mapping[str, str]) -> None:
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
            Check("the sample and the command", [*inside(user, USE), addresses["CHN_TEST_URL"]]),
        ]
        tally.checks(checks)
    run("cp", *packages, PACKAGES)


def _build(root: Path) -> None:
    source = root / "packages" / "libchnative"
    copy_project(source)
    enter = "cd /packages/libchnative"
    run(*inside(root, f"{enter}; apt-get -qq update; {APT} build-dep ."), capture=True)
    build = inside(root, f"{enter}; dpkg-buildpackage --no-sign 2>&1")
    BUILD_LOG.write_text(run("unshare", "--net", *build, capture=True))
    run("cp", *(path for path in source.parent.iterdir() if path.is_file()), OUTPUT)
