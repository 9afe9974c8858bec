"""The public decoders and encoders of the framing formats, against the streams of a real server."""

import base64
import http.client
import json
from contextlib import closing
from urllib.parse import urlencode

import pytest

from support import ChnError, chn, ffi, lib

FRAMINGS = {
    "EventStream": "text/event-stream; charset=UTF-8; payload=base64",
    "JSONEachPacketBase64": "application/x-ndjson; charset=UTF-8; payload=base64",
    "JSONEachPacketString": "application/x-ndjson; payload=string",
}
EVENTS, BASE64, STRING = FRAMINGS.values()
AWKWARD_TEXT = r"""'a/"\\\t\x01é\xE2\x80\xA8\xFF'"""
TOTALS = f"SELECT number % 3 AS k, count(), {AWKWARD_TEXT} FROM numbers(9) GROUP BY k WITH TOTALS ORDER BY k"
FINAL = {
    EVENTS: b'event: progress\ndata: {"result_rows":"1"}\n\n',
    BASE64: b'{"packet":"progress","progress":{"result_rows":"1"}}\n',
}


@pytest.fixture(params=FRAMINGS)
def framing(request):
    return request.param


def fetch(server, framing, sql, **settings):
    fields = {"framing_output_format": framing, "default_format": "TabSeparated", "extremes": 1, **settings}
    with closing(http.client.HTTPConnection("127.0.0.1", server.http_port, timeout=300)) as connection:
        connection.request("POST", f"/?{urlencode(fields)}", sql.encode())
        response = connection.getresponse()
        return response.getheader("Content-Type"), response.read()


def decode(content_type, pieces, packets=None, options=None):
    """The packets of a body. Between two pieces, the callback has nothing."""
    script = [step for piece in pieces if piece for step in (memoryview(piece), None)][::-1]

    @ffi.callback("chn_read_fn")
    def read(_, buffer, capacity, count):
        if not script:
            return lib.CHN_DONE
        if (piece := script.pop()) is None:
            return lib.CHN_AGAIN
        count[0] = min(capacity, len(piece))
        ffi.memmove(buffer, piece, count[0])
        if len(piece) > capacity:
            script.append(piece[capacity:])
        return lib.CHN_OK

    packets = [] if packets is None else packets
    reader = chn.packet_reader_new(options, content_type, read, None)
    kind, data, size = ffi.new("chn_packet_kind *"), ffi.new("char **"), ffi.new("size_t *")
    while (status := lib.chn_packet_reader_next(reader.pointer, kind, data, size, ffi.NULL)) != lib.CHN_DONE:
        if status == lib.CHN_OK:
            packets.append((kind[0], ffi.unpack(data[0], size[0])))
        elif status != lib.CHN_AGAIN:
            reader.next()
            pytest.fail("a failure was not repeated")
    return packets


def encode(content_type, packets):
    writer = chn.packet_writer_new(content_type)
    encoded, size = ffi.new("char **"), ffi.new("size_t *")
    body = b""
    for kind, content in packets:
        writer.encode(kind, content, len(content), encoded, size)
        body += ffi.unpack(encoded[0], size[0])
    return body


def payload(packets):
    return b"".join(content for kind, content in packets if kind <= chn.PACKET_EXTREMES)


def test_payloads_join_to_the_unframed_output(server, framing):
    content_type, body = fetch(server, framing, TOTALS)
    assert content_type == FRAMINGS[framing]
    packets = decode(content_type, [body])
    assert payload(packets) == server.http(TOTALS, extremes=1)
    assert {kind for kind, _ in packets} == {1, 2, 3, chn.PACKET_PROGRESS, chn.PACKET_PROFILE_EVENTS}
    assert json.loads(packets[-1][1])["result_rows"] == "3"


@pytest.mark.parametrize("sql", [TOTALS, "SELECT number FROM numbers(200000)", "SET max_threads = 1"])
def test_encoders_repeat_the_servers_bytes(server, framing, sql):
    content_type, body = fetch(server, framing, sql, send_logs_level="trace")
    assert encode(content_type, decode(content_type, [body])) == body


def test_an_exception_is_a_packet_and_then_a_failure(server, framing):
    sql = "SELECT throwIf(number = 2, 'no/\"\\n') FROM numbers(3)"
    content_type, body = fetch(server, framing, sql, max_block_size=1)
    packets = []
    with pytest.raises(ChnError) as failure:
        decode(content_type, [body], packets)
    assert (failure.value.status, failure.value.code) == (chn.ERR_SERVER, 395)
    assert (payload(packets), packets[-1][0]) == (b"0\n0\n", chn.PACKET_EXCEPTION)
    assert encode(content_type, packets) == body


def test_every_split_and_every_cut(server, framing):
    slow = TOTALS.replace("GROUP BY", "WHERE NOT sleep(0.01) GROUP BY")
    content_type, body = fetch(
        server, framing, slow, send_profile_events=0, interactive_delay=1, max_block_size=5
    )
    whole = decode(content_type, [body])
    assert [kind for kind, _ in whole].count(chn.PACKET_PROGRESS) > 1
    assert decode(content_type, [bytes([byte]) for byte in body]) == whole
    for place in range(len(body)):
        assert decode(content_type, [body[:place], body[place:]]) == whole
        with pytest.raises(ChnError, match="cut short"):
            decode(content_type, [body[:place]])


@pytest.mark.parametrize(
    ("content_type", "body"),
    [
        (
            EVENTS,
            b": keep-alive\r\n\r\nevent: later\r\ndata: ?\r\n\r\n"
            b"id: 7\r\nevent:data\r\ndata:YWI/\r\ndata: Yw==\r\n\r\n",
        ),
        (EVENTS, b"data: YWI/Yw==\nevent: data\n\n"),
        (BASE64, b'{"packet":"later","x":[1e3,{}]}\r\n\n{"query":0, "data":"YWI/Yw==", "packet":"data"}\n'),
        (BASE64, b'{"packet":"data","data":"YWI\\/Yw==","query":{"index":0}}\n'),
    ],
)
def test_other_spellings_and_unknown_kinds_and_keys(content_type, body):
    body += FINAL[content_type]
    for place in range(len(body)):
        assert payload(decode(content_type.upper(), [body[:place], body[place:]])) == b"ab?c"


def test_logs_round_trip():
    packets = [
        (chn.PACKET_LOG, b'{"priority":"Debug","text":"a\\/b"}'),
        (chn.PACKET_PROGRESS, b'{"result_rows":"1"}'),
    ]
    assert encode(BASE64, packets).startswith(b'{"packet":"log","log":{"priority":"Debug","text":"a\\/b"}}\n')
    for content_type in FRAMINGS.values():
        assert decode(content_type, [encode(content_type, packets)]) == packets


@pytest.mark.parametrize(
    ("content_type", "body", "cause"),
    [
        (EVENTS, b"event: data\ndata: YW!j\n\n", "bad base64"),
        (EVENTS, b"event: data\ndata: YWJ\n\n", "bad base64"),
        (EVENTS, b"event: data\ndata: YWJj\nevent: log\n", "broken off"),
        (EVENTS, b"event: progress\ndata: {\n\n", "malformed JSON"),
        (BASE64, b"<html>\n", "malformed JSON"),
        (BASE64, b'{"number":1}\n', "not a framing packet"),
        (BASE64, b'{"packet":"data","data":7}\n', "lacks its content"),
        (BASE64, b"[" * 100 + b"\n", "nests over 64"),
    ],
)
def test_malformed_streams_are_named(content_type, body, cause):
    with pytest.raises(ChnError, match=cause):
        decode(content_type, [body, FINAL[content_type]])


@pytest.mark.parametrize(
    ("content_type", "start"),
    [
        (EVENTS, b"event: data\ndata: "),
        (EVENTS, b": "),
        (BASE64, b'{"packet":"data","data":"'),
        (STRING, b"{"),
    ],
)
def test_a_line_has_a_limit(content_type, start):
    options = chn.options_new(None)
    options.set("max_frame_bytes", "100000")
    with pytest.raises(ChnError, match="max_frame_bytes") as failure:
        decode(content_type, [start, base64.b64encode(bytes(200_000))], options=options)
    assert failure.value.status == chn.ERR_LIMIT


@pytest.mark.parametrize("content_type", ["application/x-ndjson; charset=UTF-8", "text/html", ""])
def test_a_content_type_without_framing_is_refused(content_type):
    with pytest.raises(ChnError, match="names no framing"):
        decode(content_type, [])
