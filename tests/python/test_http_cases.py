"""The SELECT cases over HTTP: framed on 26.9 and unframed on 26.7, also through nginx."""

from contextlib import ExitStack

import pytest

from conftest import own_database
from servers import MODERN
from support import chn, schema
from support.cases import CASES, each_case
from support.text import result_text


@pytest.fixture(scope="module", params=MODERN)
def routes(request, engines, nginx_url):
    """A database with the tables of all cases, a native connection to it, and connections over HTTP."""
    with own_database(engines(request.param)) as db, ExitStack() as stack:
        for case in CASES:
            case.prepare(db)
        framing = "JSONEachPacketBase64" if request.param == "26.9" else "none"
        urls = [db.url(), db.http_url(), nginx_url(db, compression="lz4", framing=framing)]
        native, *over_http = (stack.enter_context(chn.connect(url)) for url in urls)
        yield db, native, over_http


@each_case
def test_rows_and_header_are_those_of_tcp(case, routes):
    db, native, over_http = routes
    with case.start(native) as result:
        header = schema(result.header())
        rows = result_text(result)
    assert case.answer(db) == rows
    for conn in over_http:
        with case.start(conn) as result:
            # Only the server's TCP handler heeds this setting.
            keeps_dictionaries = "low_cardinality_allow_in_native_format" in case.settings
            assert (schema(result.header()) == header) != keeps_dictionaries
            assert result_text(result) == rows


@pytest.mark.parametrize(
    "case", [case for case in CASES if "TOTALS" in case.query], ids=lambda case: case.name
)
def test_the_command_prints_totals_and_extremes(case, routes, chnative):
    db, _, _ = routes
    assert b"\n\n" in b"\n" + case.answer(db)
    assert chnative("query", db.http_url(**case.settings), case.query).stdout == case.answer(db)
