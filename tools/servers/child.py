"""A listening process that cannot outlive the one that started it."""

import os
import random
import signal
import socket
import subprocess
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path

from devtool.shell import DevError, Word

START_SECONDS = 180
# Below the range that the kernel gives to outgoing connections, which could take a port during a restart.
PORTS = range(10000, 32000)


def is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def free_ports(count: int) -> list[int]:
    ports: set[int] = set()
    while len(ports) < count:
        port = random.SystemRandom().choice(PORTS)
        with socket.socket() as probe, suppress(OSError):
            probe.bind(("127.0.0.1", port))
            ports.add(port)
    return list(ports)


class Child:
    """Runs a command in `folder`, with its output in output.log, and waits until it listens on `ports`."""

    def __init__(
        self,
        command: Sequence[Word],
        folder: Path,
        ports: Sequence[int],
        env: Mapping[str, str] | None = None,
    ) -> None:
        self.log = folder / "output.log"
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(
                command,
                cwd=folder,
                env={**os.environ, **(env or {})},
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        # The pipe closes however we die. PR_SET_PDEATHSIG would also fire when the starting thread ends.
        self._watchdog = subprocess.Popen(
            ["sh", "-c", f"read _; kill -9 -{self.process.pid}"],
            stdin=subprocess.PIPE,
            start_new_session=True,
        )
        try:
            self._wait_for(ports)
        except BaseException:
            self.kill()
            raise

    def __enter__(self) -> "Child":
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()

    @property
    def running(self) -> bool:
        return self.process.poll() is None

    def send_signal(self, number: int) -> None:
        if self.running:
            os.killpg(self.process.pid, number)

    def stop(self, grace_seconds: float = 10) -> None:
        self.send_signal(signal.SIGTERM)
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace_seconds)
        self.kill()

    def kill(self) -> None:
        self.send_signal(signal.SIGKILL)
        self._watchdog.kill()
        if self._watchdog.returncode is None:
            self._watchdog.communicate()
        self.process.wait()

    def _wait_for(self, ports: Sequence[int]) -> None:
        deadline = time.monotonic() + START_SECONDS
        for port in ports:
            while not is_listening(port):
                if not self.running or time.monotonic() > deadline:
                    output = self.log.read_text(errors="replace")[-3000:]
                    raise DevError(f"{self.process.args!r} did not listen on port {port}:\n{output}")
                time.sleep(0.03)
