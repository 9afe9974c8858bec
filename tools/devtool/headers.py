"""The public C headers, as text."""

import re
from pathlib import Path

from devtool.shell import ROOT

FOLDER = ROOT / "include" / "chnative"


def paths() -> list[Path]:
    return sorted(FOLDER.glob("*.h"))


def without_comments() -> str:
    return re.sub(r"/\*.*?\*/", "", "".join(path.read_text() for path in paths()), flags=re.DOTALL)
