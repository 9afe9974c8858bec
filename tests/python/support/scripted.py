"""A scripted native server, for what no real one here can do. It shares no code with the library."""

import socket
import struct
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from types import SimpleNamespace

PATIENCE = 120
END_OF_STREAM = b"\x05"
BLOCK_INFO = b"\x01\x00\x02\xff\xff\xff\xff\x00"
MARKER = b"\x02\x00" + BLOCK_INFO + b"\x00\x00"
# The last one before chunked framing.
REVISION = 54469


def varuint(number):
    return bytes([number]) if number < 0x80 else bytes([number & 0x7F | 0x80]) + varuint(number >> 7)


def string(text):
    data = text.encode() if isinstance(text, str) else text
    return varuint(len(data)) + data


def exception(*chain):
    """From (code, name, message, stack trace) tuples, the outermost first."""
    links = [struct.pack("<i", code) + b"".join(map(string, texts)) for code, *texts in chain]
    return b"\x02" + b"\x01".join(links) + b"\x00"


class Peer:
    def __init__(self, connection):
        connection.settimeout(PATIENCE)
        self.send = connection.sendall
        self._stream = connection.makefile("rb")

    def close(self):
        self._stream.close()

    def read(self, size):
        data = self._stream.read(size)
        if len(data) < size:
            raise EOFError
        return data

    def read_until(self, ending):
        data = b""
        while not data.endswith(ending):
            data += self.read(1)
        return data

    def varuint(self):
        [byte] = self.read(1)
        return byte if byte < 0x80 else byte & 0x7F | self.varuint() << 7

    def string(self):
        return self.read(self.varuint())

    def read_hello(self):
        assert self.varuint() == 0
        name, _, _, revision = self.string(), self.varuint(), self.varuint(), self.varuint()
        database, user, password = self.string(), self.string(), self.string()
        return SimpleNamespace(name=name, revision=revision, database=database, user=user, password=password)

    def welcome(self, revision=REVISION, password_rules=()):
        """Sends a ServerHello laid out for a revision from 54458 to 54469, and reads the Addendum."""
        hello = b"\x00" + string("Scripted") + b"\x17\x03" + varuint(revision)
        hello += string("UTC") + string("display") + b"\x01"
        if revision >= 54461:
            hello += varuint(len(password_rules))
            hello += b"".join(string(pattern) + string(message) for pattern, message in password_rules)
        if revision >= 54462:
            hello += bytes(8)
        self.send(hello)
        self.string()

    def log_in(self, **hello):
        self.read_hello()
        self.welcome(**hello)


@contextmanager
def scripted_server(script):
    """Runs `script(peer)` for one connection. Gives the `address`, and afterwards the script's `outcome`."""

    def serve():
        with listener.accept()[0] as connection:
            peer = Peer(connection)
            try:
                return script(peer)
            finally:
                peer.close()

    with socket.create_server(("127.0.0.1", 0)) as listener, ThreadPoolExecutor(1) as executor:
        listener.settimeout(PATIENCE)
        server = SimpleNamespace(address=f"127.0.0.1:{listener.getsockname()[1]}")
        server.url = f"clickhouse://{server.address}"
        served = executor.submit(serve)
        try:
            yield server
        finally:
            # Wakes an accept that no client came to.
            listener.shutdown(socket.SHUT_RDWR)
        server.outcome = served.result()
