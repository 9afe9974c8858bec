"""Runs every command of the README in a clean root of the newest Debian, as a new user would."""

import re
import tempfile
from collections.abc import Mapping
from pathlib import Path

from devtool import provision, roots
from devtool.shell import PACKAGES, ROOT, run
from devtool.tally import Check, Tally

# What a user of each language has already.
TOOLS = "ca-certificates cargo git golang-go python3-venv sudo"
SUFFIXES = {"cpp": "cpp", "go": "go", "python": "py", "rust": "rs"}
SUM = 499500


def follow(tally: Tally, addresses: Mapping[str, str]) -> None:
    blocks = re.findall(r"^```(\w+)\n(.*?)^```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)
    with tempfile.TemporaryDirectory(dir=PACKAGES) as scratch:
        root = roots.clean_root(Path(scratch) / "root", TOOLS, provision.NEWEST_SUITE)
        project = root / "libchnative"
        roots.copy_project(project)
        run("git", "init", "--quiet", project)
        follows_program = False
        for language, text in blocks:
            if language in SUFFIXES:
                (project / f"sum.{SUFFIXES[language]}").write_text(text)
            if language == "sh":
                script = text.replace("clickhouse://localhost", addresses["CHN_TEST_URL"])
                if follows_program:
                    script = f'printed=$({script})\necho "$printed" | tail -n 1 | grep -x {SUM}'
                command = roots.inside(root, f"cd /{project.name}\n{script}")
                tally.checks([Check(text.splitlines()[-1], command)], lambda output: output.splitlines()[-1])
            follows_program = language != "sh"
