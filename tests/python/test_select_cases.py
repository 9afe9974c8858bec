"""Every query of tests/data/select.jsonl, with the server as the oracle."""

import socket
from pathlib import Path

import pytest

from conftest import own_database
from servers import MODERN, NEWEST
from support import blocks, chn, ffi, schema
from support.cases import CASES, NOT_STORABLE, STORAGE_SETTINGS, each_case
from support.client import quote
from support.text import result_text

NEWEST_REVISION = 54492


@pytest.fixture(scope="module")
def databases(engines):
    """`databases[engine]` holds the tables of all cases."""
    with own_database(engines(MODERN[0])) as first, own_database(engines(MODERN[1])) as second:
        for db in (first, second):
            for case in CASES:
                case.prepare(db)
        yield {db.engine: db for db in (first, second)}


# To save time, the sanitizers see only the newest server.
@pytest.fixture(
    params=[pytest.param(e, marks=[] if e == NEWEST else pytest.mark.unsanitized) for e in MODERN]
)
def cases_db(request, databases):
    return databases[request.param]


@pytest.fixture(scope="module")
def splits(compile_c):
    return compile_c(Path(__file__).parent / "programs" / "splits.c", "-O1")


def setting_flags(case):
    return [f"--setting={name}={value}" for name, value in case.settings.items()]


def test_all_cases_are_loaded():
    assert len({case.name for case in CASES}) == 163


@each_case
def test_text_is_the_servers(case, cases_db, chnative):
    expected = case.answer(cases_db)
    plain = chnative("query", cases_db.url(compression="none"), case.query, *setting_flags(case))
    assert plain.stdout == expected
    with chn.connect(cases_db.url(compression="lz4")) as conn:
        assert result_text(case.start(conn)) == expected


@pytest.mark.parametrize("case", [c for c in CASES if c.name not in NOT_STORABLE], ids=lambda case: case.name)
def test_blocks_inserted_back_give_the_same_table(case, cases_db):
    settings = case.settings | STORAGE_SETTINGS | {"extremes": 0}
    with chn.connect(cases_db.url(**settings)) as conn:
        with case.start(conn) as result:
            columns = schema(result.header())
            data = list(blocks(result))
        names = [name for name, _ in columns]
        if len(set(names)) < len(names):
            assert case.name == "duplicate-column-names"
            return
        definition = ", ".join(f"{quote(name)} {type_}" for name, type_ in columns)
        cases_db.http(f"CREATE OR REPLACE TABLE copy ({definition}) ENGINE = Memory", **settings)
        with conn.insert("copy", None, 0) as insert:
            for block in data:
                insert.write(block)
            insert.finish()

    rows = sum(block.rows() for block in data)
    stored = cases_db.http("SELECT * FROM copy", **settings)
    assert sorted(stored.split(b"\n")[:-1]) == sorted(case.answer(cases_db).split(b"\n")[:rows])


@each_case
@pytest.mark.parametrize(
    "revision", [pytest.param(0, marks=[pytest.mark.slow, pytest.mark.unsanitized]), NEWEST_REVISION]
)
def test_any_split_decodes_alike_and_any_cut_fails(case, revision, databases, splits):
    db = databases[NEWEST]
    stream = case.answer(db, "Native", client_protocol_version=revision)
    binary_types = case.settings.get("output_format_native_encode_types_in_binary_format", "0")
    decoded = splits("revision", str(revision), "binary_types", binary_types, input=stream)
    assert int(decoded.stdout) == count_rows(case, db)


def count_rows(case, db):
    """A blank line comes before the totals and the extremes."""
    return (b"\n" + case.answer(db)).split(b"\n\n")[0].removesuffix(b"\n").count(b"\n")


@pytest.mark.parametrize(
    "case", [c for c in CASES if c.name.startswith(("sparse", "replicated"))], ids=lambda case: case.name
)
def test_kinds_that_only_tcp_carries_decode_byte_by_byte(case, databases):
    db = databases[NEWEST]
    with socket.create_connection(("127.0.0.1", db.tcp_port)) as peer, peer.makefile("rb") as incoming:

        @ffi.callback("chn_read_fn", error=chn.ERR_NETWORK)
        def read_one_byte(_context, buffer, _capacity, count):
            count[0] = incoming.readinto(ffi.buffer(buffer, 1))
            return chn.OK if count[0] else chn.DONE

        @ffi.callback("chn_write_fn", error=chn.ERR_NETWORK)
        def write(_context, data, size, count):
            count[0] = peer.send(ffi.buffer(data, size))
            return chn.OK

        with chn.conn_new(chn.options_new(db.url(send_profile_events=0))) as conn:
            conn.set_transport(read_one_byte, write, None, None)
            assert result_text(case.start(conn)) == case.answer(db)
