"""`tools/dev wheel`: a manylinux wheel with its libraries inside, and its check in a clean root."""

import os
import shutil
import tempfile
from collections.abc import Mapping
from pathlib import Path

from devtool import provision, roots
from devtool.shell import PACKAGES, ROOT, run, say
from devtool.tally import Check, Tally

OUTPUT = ROOT / "build-wheel"
USE = """
    python3 -m zipfile -e /*.whl /site
    PYTHONPATH=/site python3 -c 'if True:
        import sys, chnative
        conn = chnative.connect(sys.argv[1], compression="zstd")
        assert conn.query("SELECT toDateTime(0, ?)", ["Asia/Seoul"]).fetchone()[0].hour == 9' "$1"
"""


def build() -> Path:
    provision.require("build", "test", "wheel")
    shutil.rmtree(OUTPUT, ignore_errors=True)
    # auditwheel looks for patchelf on the path.
    env = {"CC": "ccache gcc", "CXX": "ccache g++", "PATH": f"{os.environ['PATH']}:{provision.PYTHON.parent}"}
    # With a meson before 1.3, as Debian 12 has, the wheel is not tagged abi3.
    env["MESON"] = str(provision.PYTHON.with_name("meson"))
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--quiet", "--no-deps", "--no-build-isolation", "-Csetup-args=-Doptimization=2"]
        run(provision.PYTHON, "-m", "pip", "wheel", *flags, f"--wheel-dir={folder}", ROOT, env=env)
        [plain] = Path(folder).glob("*.whl")
        # meson-python names the Python that built the wheel, but the module keeps to the API of 3.10.
        run(provision.PYTHON, "-m", "wheel", "tags", "--python-tag=cp310", "--remove", plain, capture=True)
        [tagged] = Path(folder).glob("*.whl")
        repair = ["repair", f"--wheel-dir={OUTPUT}"]
        run(provision.PYTHON, "-m", "auditwheel", *repair, tagged, env=env, capture=True)
    [wheel] = OUTPUT.glob("*.whl")
    return wheel


def main(_arguments: list[str]) -> int:
    say(str(build()))
    return 0


def check(tally: Tally, addresses: Mapping[str, str]) -> None:
    wheel = build()
    with tempfile.TemporaryDirectory(dir=OUTPUT) as scratch:
        root = roots.clean_root(Path(scratch) / "root", "python3 tzdata")
        shutil.copy(wheel, root)
        tally.checks([Check("the wheel", [*roots.inside(root, USE), addresses["CHN_TEST_URL"]])])
    shutil.copy(wheel, PACKAGES)
