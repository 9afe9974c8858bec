"""`tools/dev test` and `tools/dev unit`."""

import os
import subprocess

from devtool import provision
from devtool.builds import MAIN, UNIT_TESTS
from devtool.shell import ROOT
from servers import standard_servers


def unit(arguments: list[str]) -> int:
    provision.require("build", "test")
    MAIN.compile(UNIT_TESTS)
    flags = [word if word.startswith("--") else f"--gtest_filter={word}" for word in arguments]
    with standard_servers() as addresses:
        return subprocess.call(
            [MAIN.folder / UNIT_TESTS, "--gtest_brief=1", *flags], env=os.environ | addresses
        )


def test(arguments: list[str]) -> int:
    provision.require("build", "test")
    MAIN.install()
    pytest = [str(provision.PYTHON), "-m", "pytest"]
    if arguments:
        return subprocess.call([*pytest, *arguments])
    return unit([]) | subprocess.call([*pytest, "-m", "not slow"], cwd=ROOT)
