"""Places and processes."""

import fcntl
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "chnative"
# Where the steps of a release leave what they have built.
PACKAGES = ROOT / "build-packages"
VERSION = re.findall(r"\bversion: '(.*)'", (ROOT / "meson.build").read_text())[0]
CORES = len(os.sched_getaffinity(0))

Word = str | Path


class DevError(Exception):
    """A failure that is shown as one message, with no traceback."""


def say(message: str) -> None:
    print(f"== {message}", file=sys.stderr, flush=True)


def run(*command: Word, env: Mapping[str, str] | None = None, cwd: Path = ROOT, capture: bool = False) -> str:
    """Runs a command that must succeed. With `capture`, returns its standard output."""
    try:
        done = subprocess.run(
            command,
            env={**os.environ, **(env or {})},
            cwd=cwd,
            stdout=subprocess.PIPE if capture else None,
            text=True,
            check=False,
        )
    except FileNotFoundError as error:
        raise DevError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode != 0:
        words = shlex.join(map(str, command))
        raise DevError(f"{done.stdout or ''}`{words}` ended with status {done.returncode}")
    return done.stdout or ""


def project_files(*patterns: str) -> list[str]:
    """The working tree's files, committed or not, without those that git ignores."""
    listing = run(
        "git", "ls-files", "--cached", "--others", "--exclude-standard", "--", *patterns, capture=True
    )
    return [name for name in listing.splitlines() if (ROOT / name).exists()]


@contextmanager
def exclusive(name: str) -> Iterator[None]:
    """Keeps other checkouts and test workers out of one part of the cache."""
    CACHE.mkdir(parents=True, exist_ok=True)
    with (CACHE / f"{name}.lock").open("w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield
