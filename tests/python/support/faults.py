"""Loopback peers that misbehave: a proxy in front of a real server, and ports that refuse or never answer."""

import socket
import struct
import threading
import time
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field

from servers import Endpoint

HOST = "127.0.0.1"


@dataclass
class Flow:
    """One direction of all of a proxy's connections."""

    passed: int = 0
    limit: int | None = None
    fault: str = ""
    drip: int = 0  # if not 0, pieces of this size go out with a pause after each
    flowing: threading.Event = field(default_factory=threading.Event)

    def fail(self, fault, after=0):
        """After so many more bytes: `reset`, `close`, `half_close` (of this direction), `stall` or `flip`."""
        self.fault, self.limit = fault, self.passed + after


class Proxy:
    """`endpoint` is the server's, with the proxy's port. `up` leads to the server and `down` from it."""

    def __init__(self, server):
        self.up, self.down = Flow(), Flow()
        self.accepted = 0
        self._target = (HOST, server.tcp_port)
        self._sockets = []
        self._threads = []
        self._listener = socket.create_server((HOST, 0))
        self.port = self._listener.getsockname()[1]
        self.endpoint = Endpoint(server.engine, self.port, server.http_port, server.database)
        self.url = self.endpoint.url

    def __enter__(self):
        self._spawn(self._accept)
        return self

    def __exit__(self, *_):
        self._listener.shutdown(socket.SHUT_RDWR)
        self._threads[0].join()
        self.close_all()
        self.resume()
        for thread in self._threads:
            thread.join()
        for connection in [self._listener, *self._sockets]:
            connection.close()

    def close_all(self):
        """Closes the present connections. New ones are still taken."""
        for connection in self._sockets:
            with suppress(OSError):
                connection.shutdown(socket.SHUT_RDWR)

    def resume(self):
        self.up.flowing.set()
        self.down.flowing.set()

    def _spawn(self, *target):
        self._threads.append(threading.Thread(target=target[0], args=target[1:]))
        self._threads[-1].start()

    def _accept(self):
        with suppress(OSError):
            while True:
                client, _ = self._listener.accept()
                try:
                    server = socket.create_connection(self._target)
                except ConnectionRefusedError:
                    _reset(client)
                    continue
                self.accepted += 1
                for connection in client, server:
                    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                    self._sockets.append(connection)
                self._spawn(self._relay, self.up, client, server)
                self._spawn(self._relay, self.down, server, client)

    def _relay(self, flow, source, sink):
        try:
            while data := source.recv(flow.drip or 1 << 16):
                if flow.limit is not None and flow.passed + len(data) > flow.limit:
                    count, flow.limit = flow.limit - flow.passed, None
                    sink.sendall(data[:count])
                    flow.passed += count
                    if (data := self._strike(flow, data[count:], source, sink)) is None:
                        return
                flow.passed += len(data)
                sink.sendall(data)
                if flow.drip:
                    time.sleep(0.001)
            sink.shutdown(socket.SHUT_WR)
        except OSError:
            _reset(source, sink)

    def _strike(self, flow, rest, source, sink):
        """Returns what is still to be passed on, or None if this direction has ended."""
        if flow.fault == "flip":
            return bytes([rest[0] ^ 0x10]) + rest[1:]
        if flow.fault == "stall":
            flow.flowing.wait()
            return rest
        if flow.fault == "reset":
            _reset(source, sink)
            return None
        sink.shutdown(socket.SHUT_WR)
        if flow.fault == "close":
            source.shutdown(socket.SHUT_RDWR)
        return None


def _reset(*connections):
    for connection in connections:
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_LINGER, struct.pack("ii", 1, 0))
            # Wakes the thread that reads it, which would keep it open.
            connection.shutdown(socket.SHUT_RD)
        connection.close()


@contextmanager
def refusing_port():
    """Held on both loopback addresses, where the machine has both."""
    with ExitStack() as stack:
        bound = stack.enter_context(socket.socket())
        bound.bind((HOST, 0))
        port = bound.getsockname()[1]
        with suppress(OSError):
            stack.enter_context(socket.socket(socket.AF_INET6)).bind(("::1", port))
        yield port


@contextmanager
def silent_port():
    """Takes connections, and never answers."""
    with socket.create_server((HOST, 0)) as listener:
        yield listener.getsockname()[1]


@contextmanager
def deaf_port():
    """Never completes a TCP handshake, since its backlog is full."""
    with ExitStack() as stack:
        listener = stack.enter_context(socket.create_server((HOST, 0), backlog=0))
        for _ in range(3):
            filler = stack.enter_context(socket.socket())
            filler.setblocking(False)
            filler.connect_ex(listener.getsockname())
        yield listener.getsockname()[1]
