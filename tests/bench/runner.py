"""Measures contenders in turns, and checks each of their answers against the server's."""

import functools
import os
import statistics
import subprocess
import tempfile
from collections.abc import Callable, Mapping
from contextlib import ExitStack, closing
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

from bench.contenders import MEASURE, WIRE, Contender
from bench.recording import HOST, Recording
from bench.tls import TlsFront
from bench.workloads import Job, Workloads
from devtool.shell import DevError

UNSUPPORTED = 3


class Figures(NamedTuple):
    """Seconds, bytes, and a count."""

    cpu: float
    wall: float
    peak: float
    faults: float
    largest_block: float


@dataclass(frozen=True)
class Entry:
    """`route` is replay, tls (a replay behind a terminator) or live.

    With floor, ssl_floor or base64, that bare loop of wire.c stands in for the contender, on its recording.
    """

    contender: Contender
    job: Job
    compression: str = "none"
    route: str = "replay"


class UnsupportedError(DevError):
    """The contender cannot do this workload."""


class Runner:
    def __init__(self, workloads: Workloads, repeats: int, folder: Path) -> None:
        self.workloads, self.repeats, self.folder = workloads, repeats, folder
        self._ask = functools.cache(workloads.server.sql)

    def compare(self, entries: Mapping[str, Entry], repeats: int | None = None) -> dict[str, Figures]:
        """The medians for each entry. One whose contender declines its job is left out."""
        with ExitStack() as stack:
            record = functools.cache(lambda entry: self._record(entry, stack))
            runs = {}
            for name, entry in entries.items():
                try:
                    runs[name] = self._prepare(entry, record, stack)
                except UnsupportedError:
                    continue
            samples: dict[str, list[Figures]] = {name: [] for name in runs}
            for _ in range(min(self.repeats, repeats or self.repeats)):
                for name, run in runs.items():
                    samples[name].append(run())
        return {
            name: Figures(*map(statistics.median, zip(*all_, strict=True))) for name, all_ in samples.items()
        }

    def _prepare(
        self, entry: Entry, record: Callable[[Entry], Recording], stack: ExitStack
    ) -> Callable[[], Figures]:
        if entry.route == "live":
            self._run_live(entry, self._server_port(entry))
            return lambda: self._run_live(entry, self._server_port(entry))
        recording = record(Entry(entry.contender, entry.job, entry.compression))
        folder = Path(tempfile.mkdtemp(dir=self.folder))
        script = folder / "script"
        bare = entry.route in ("floor", "base64")
        # A client does not wait for an answer between the blocks of an insert, so neither does the floor.
        script.write_text(recording.script(one_turn=bare and entry.job.inserts))
        port = stack.enter_context(recording.replay(WIRE, script))
        if bare:
            return lambda: _measure(entry.route, [str(WIRE), entry.route, str(script), str(port)], {})[1]
        if entry.route in ("tls", "ssl_floor"):
            front = TlsFront(port, folder)
            stack.enter_context(front)
            if entry.route == "ssl_floor":
                return lambda: _measure(
                    entry.route, [str(WIRE), entry.route, str(script), str(front.port)], {}
                )[1]
            secure = entry.contender.with_options(secure="true", tls_ca_file=front.certificate)
            entry, port = Entry(secure, entry.job, entry.compression), front.port
        return lambda: self._run(entry, port, entry.job.connections)

    def _record(self, entry: Entry, stack: ExitStack) -> Recording:
        recording = stack.enter_context(closing(Recording()))
        with recording.proxy(self._server_port(entry)) as port:
            self._run_live(entry, port)
        return recording

    def _server_port(self, entry: Entry) -> int:
        server = self.workloads.server
        return server.http_port if entry.contender.scheme == "http" else server.tcp_port

    def _run_live(self, entry: Entry, port: int) -> Figures:
        figures = self._run(entry, port, 1)
        if entry.job.inserts:
            _check_sum(
                entry, self.workloads.take_inserted_sum(), int(self._ask(entry.job.oracle)) * entry.job.count
            )
        return figures

    def _run(self, entry: Entry, port: int, connections: int) -> Figures:
        contender, job = entry.contender, entry.job
        options = urlencode([("compression", entry.compression), *contender.options])
        # Not every contender can send settings.
        asks_zstd = entry.compression == "zstd" and not job.inserts and "SETTINGS" not in job.sql
        env = {
            "BENCH_WORKLOAD": job.workload,
            "BENCH_HOST": HOST,
            "BENCH_PORT": str(port),
            "BENCH_COMPRESSION": entry.compression,
            "BENCH_SQL": job.sql + (" SETTINGS network_compression_method = 'zstd'" if asks_zstd else ""),
            "BENCH_CA_FILE": str(dict(contender.options).get("tls_ca_file", "")),
            "BENCH_COUNT": str(job.count),
            "BENCH_ARRAYS": str(self.workloads.arrays),
            "BENCH_URL": f"{contender.scheme}://{HOST}:{port}?{options}",
            "BENCH_CONNECTIONS": str(connections),
        }
        total, figures = _measure(contender.name, list(contender.command), env)
        _check_sum(
            entry, total, job.rows if job.inserts else int(self._ask(job.oracle)) * job.count * connections
        )
        return figures


def _check_sum(entry: Entry, found: int, expected: int) -> None:
    if found != expected % 2**64:
        raise DevError(
            f"{entry.contender.name} on {entry.job.workload}: the sum is {found}, not {expected % 2**64}"
        )


def _measure(name: str, command: list[str], env: dict[str, str]) -> tuple[int, Figures]:
    done = subprocess.run(
        [MEASURE, *command], env=os.environ | env, stdout=subprocess.PIPE, text=True, check=False
    )
    if done.returncode == UNSUPPORTED:
        raise UnsupportedError(f"{name} declined {env.get('BENCH_WORKLOAD')}")
    lines = done.stdout.splitlines()
    answer = lines[0].split() if lines else []
    if done.returncode != 0 or not answer or not all(word.isdigit() for word in answer):
        raise DevError(f"{name} on {env.get('BENCH_WORKLOAD')}: status {done.returncode}, output {answer}")
    total, largest_block, *_ = [*map(int, answer), 0]
    cpu, wall, peak_kib, faults = map(float, lines[-1].split())
    return total, Figures(cpu, wall, peak_kib * 1024, faults, largest_block)
