"""Records a conversation with a real server, and plays the server's side again."""

import os
import socket
import subprocess
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

HOST = "127.0.0.1"


class Recording:
    """The server's bytes, kept in memory so that no write to disk disturbs a measurement, and its turns."""

    def __init__(self) -> None:
        self._data = os.fdopen(os.memfd_create("recording"), "wb")
        self._unanswered = 0
        self._lock = threading.Lock()
        self.turns: list[list[int]] = []

    def close(self) -> None:
        self._data.close()

    @contextmanager
    def proxy(self, server_port: int) -> Iterator[int]:
        """Gives a port on which one connection is passed to the server and recorded."""
        with socket.create_server((HOST, 0)) as listener:
            thread = threading.Thread(target=self._relay, args=(listener, server_port), daemon=True)
            thread.start()
            yield listener.getsockname()[1]
            with suppress(OSError):
                listener.shutdown(socket.SHUT_RDWR)
            thread.join()
        self._data.flush()

    def script(self, *, one_turn: bool = False) -> str:
        turns = [[sum(side) for side in zip(*self.turns, strict=True)]] if one_turn else self.turns
        return "".join(f"{client} {server}\n" for client, server in turns)

    @contextmanager
    def replay(self, wire: Path, script: Path) -> Iterator[int]:
        """Gives a port on which every connection gets the recorded answers."""
        fd = self._data.fileno()
        command = ["setpriv", "--pdeathsig=KILL", str(wire), "server", str(script), f"/proc/self/fd/{fd}"]
        with subprocess.Popen(command, stdout=subprocess.PIPE, pass_fds=[fd]) as server:
            assert server.stdout
            try:
                yield int(server.stdout.readline())
            finally:
                server.kill()

    def _relay(self, listener: socket.socket, server_port: int) -> None:
        try:
            client, _ = listener.accept()
        except OSError:  # The contender declined the job.
            return
        listener.shutdown(socket.SHUT_RDWR)
        with client, socket.create_connection((HOST, server_port)) as server:
            upstream = threading.Thread(target=_pump, args=(client, server, self._note_client), daemon=True)
            upstream.start()
            _pump(server, client, self._note_server)
            upstream.join()

    def _note_client(self, chunk: memoryview) -> None:
        with self._lock:
            self._unanswered += len(chunk)

    def _note_server(self, chunk: memoryview) -> None:
        with self._lock:
            if self._unanswered or not self.turns:
                self.turns.append([self._unanswered, 0])
                self._unanswered = 0
        self.turns[-1][1] += len(chunk)
        self._data.write(chunk)


def _pump(source: socket.socket, sink: socket.socket, note: Callable[[memoryview], None]) -> None:
    sink.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    buffer = memoryview(bytearray(1 << 20))
    with suppress(ConnectionError):
        while size := source.recv_into(buffer):
            note(buffer[:size])
            sink.sendall(buffer[:size])
    with suppress(OSError):
        sink.shutdown(socket.SHUT_RDWR)
