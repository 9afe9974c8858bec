"""Queries with options, raw formats, and a scripted HTTP peer."""

import socket
import threading
from contextlib import contextmanager, suppress

from support.calls import chn
from support.values import block_rows, blocks, column_values


def make_query(sql, **options):
    """A keyword that starts with `setting_` is a server setting."""
    query = chn.query_new(sql)
    for name, value in options.items():
        query.set(name.replace("setting_", "setting.", 1), str(value))
    return query


def rows_of(conn, query, cancel=None):
    with conn.start_query(query, cancel) as result:
        return [row for block in blocks(result) for row in block_rows(block)]


def events_of(result, mask=chn.EVENT_ALL):
    """Each event's kind and block."""
    while (event := result.next(mask))[0]:
        yield event


def raw_output(
    conn, sql, output_format, mask=chn.EVENT_DATA | chn.EVENT_TOTALS | chn.EVENT_EXTREMES, **options
):
    with conn.start_query(make_query(sql, raw_format=output_format, **options), None) as result:
        texts = [text for _, block in events_of(result, mask) for text in column_values(block.column(0))]
    return "".join(texts).encode(errors="surrogateescape")


def make_block(columns, rows):
    """`columns` maps names to types. Each value is put as its text."""
    builder = chn.builder_new(None)
    for name, type_ in columns.items():
        builder.add_column(name, type_)
    for row in rows:
        for value in row:
            builder.put_text(value if isinstance(value, bytes) else str(value))
        builder.end_row()
    return builder.finish()


def read_message(stream):
    """One request or response as it was sent; empty if the stream has ended."""
    head = b""
    while not head.endswith(b"\r\n\r\n"):
        if not (line := stream.readline()):
            return b""
        head += line
    fields = dict(line.lower().partition(b": ")[::2] for line in head.split(b"\r\n"))
    if fields.get(b"transfer-encoding") != b"chunked":
        return head + stream.read(int(fields.get(b"content-length", 0)))
    parts = [head]
    while line := stream.readline():
        parts += [line, stream.read(int(line, 16) + 2)]
        if int(line, 16) == 0:
            break
    return b"".join(parts)


def forward(port, request, until_close=False):
    """A real server's response."""
    with socket.create_connection(("127.0.0.1", port)) as peer, peer.makefile("rb") as stream:
        peer.sendall(request)
        return stream.read() if until_close else read_message(stream)


class Close(bytes):
    """A response after which the peer closes the connection."""


@contextmanager
def http_peer(respond):
    """Answers each request with `respond(request)`, and gives its port and each socket's requests."""
    sockets = []
    history = []

    def serve(connection, requests):
        with suppress(OSError), connection, connection.makefile("rb") as stream:
            while request := read_message(stream):
                requests.append(request)
                response = respond(request)
                connection.sendall(response)
                if isinstance(response, Close):
                    break

    def accept():
        with suppress(OSError):
            while True:
                sockets.append(listener.accept()[0])
                history.append([])
                threading.Thread(target=serve, args=(sockets[-1], history[-1]), daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=accept, daemon=True).start()
        try:
            yield listener.getsockname()[1], history
        finally:
            for each in (listener, *sockets):
                with suppress(OSError):
                    each.shutdown(socket.SHUT_RDWR)
