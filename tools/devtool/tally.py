"""Counts what passed and what failed over the steps of a command."""

import os
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree import ElementTree

from devtool.shell import CORES, ROOT, DevError, Word, say


@dataclass(frozen=True)
class Check:
    """A command whose exit status is its verdict."""

    name: str
    command: Sequence[Word]
    env: Mapping[str, str] = field(default_factory=dict)
    cwd: Path = ROOT

    def run(self) -> tuple[bool, str]:
        try:
            done = subprocess.run(
                self.command,
                env={**os.environ, **self.env},
                cwd=self.cwd,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                check=False,
            )
        except OSError as error:
            return False, str(error)
        return done.returncode == 0, done.stdout.decode(errors="replace")


def _cpu_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system


class Tally:
    def __init__(self) -> None:
        self._passed = 0
        self._failures: list[str] = []
        self._times: list[str] = []
        self._step = ""

    @contextmanager
    def step(self, name: str) -> Iterator[None]:
        """A step that cannot go on is one failure, and the steps after it still run."""
        say(name)
        self._step = name
        start, cpu_start = time.monotonic(), _cpu_seconds()
        try:
            yield
        except DevError as error:
            print(error, flush=True)
            self._fail("could not finish")
        wall, cpu = time.monotonic() - start, _cpu_seconds() - cpu_start
        self._times.append(f"{wall:5.0f} s, {cpu:4.0f} s of CPU  {name}")

    def checks(self, checks: Iterable[Check], summary: Callable[[str], str] | None = None) -> None:
        """Runs checks side by side. Shows the output of those that fail, and a `summary` of the others'."""
        with ThreadPoolExecutor(CORES) as pool:
            for check, (passed, output) in pool.map(lambda check: (check, check.run()), checks):
                if not passed:
                    print(f"-- {check.name}\n{output[-20000:]}", flush=True)
                    self._fail(check.name)
                    continue
                self._passed += 1
                if summary:
                    print(f"{check.name}: {summary(output)}", flush=True)

    def suite(self, command: Sequence[Word], report_flag: str, env: Mapping[str, str]) -> None:
        """Runs a test program that writes a JUnit report to the path after `report_flag`."""
        with tempfile.TemporaryDirectory() as folder:
            report = Path(folder) / "report.xml"
            status = subprocess.call(
                [*command, f"{report_flag}{report}"], env={**os.environ, **env}, cwd=ROOT
            )
            cases = list(ElementTree.parse(report).iter("testcase")) if report.exists() else []
        failures_before = len(self._failures)
        for case in cases:
            outcomes = {child.tag for child in case}
            if outcomes & {"failure", "error"}:
                self._fail(f"{case.get('classname')}.{case.get('name')}")
            elif "skipped" not in outcomes:
                self._passed += 1
        if len(self._failures) == failures_before and (status != 0 or not cases):
            self._fail(f"ended with status {status} after {len(cases)} tests")

    def finish(self) -> int:
        print("", *self._times, *(f"FAILED {failure}" for failure in self._failures), sep="\n")
        print(f"{self._passed} passed, {len(self._failures)} failed", flush=True)
        return 1 if self._failures else 0

    def _fail(self, what: str) -> None:
        self._failures.append(f"{self._step}: {what}")
