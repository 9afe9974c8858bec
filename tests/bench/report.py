"""Tables, and their places in docs/benchmarks.md."""

import os
import re
from collections.abc import Sequence
from pathlib import Path

from devtool.shell import CORES, ROOT, DevError, run

PAGE = ROOT / "docs" / "benchmarks.md"
CHART = ROOT / "docs" / "benchmarks.svg"
ABSENT = "n/a"


def table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, rule, *rows])


def number(value: float) -> str:
    """Three significant digits, in plain notation."""
    return f"{value:,.0f}" if value >= 100 else f"{value:.{1 if value >= 10 else 2 if value >= 1 else 3}f}"


def megabytes(size: float) -> str:
    return f"{size / 1e6:,.1f}"


def machine() -> str:
    models = re.findall(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text()) or [os.uname().machine]
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") / 2**30
    [system] = re.findall(r'PRETTY_NAME="(.*)"', Path("/etc/os-release").read_text())
    kernel = ".".join(os.uname().release.split(".")[:2])
    compiler = run("g++", "-dumpfullversion", capture=True).strip()
    return f"{models[0]}, {CORES} cores, {memory:.0f} GiB; {system}, Linux {kernel}; g++ {compiler} at `-O2`"


def write_section(name: str, content: str) -> None:
    opening, closing = f"<!-- {name} -->", f"<!-- end of {name} -->"
    before, found, rest = PAGE.read_text().partition(opening)
    _, closed, after = rest.partition(closing)
    if not (found and closed):
        raise DevError(f"{PAGE} lacks {opening} or {closing}")
    PAGE.write_text(f"{before}{opening}\n\n{content}\n\n{closing}{after}")
