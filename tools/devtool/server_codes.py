"""Writes the library's list of server error codes from the newest test server."""

from devtool.shell import ROOT
from servers import NEWEST, Endpoint, standard_server

GENERATED = ROOT / "src" / "session" / "server_codes.inc"
# The library keeps a code in 16 bits.
NAMED_CODES = """
    SELECT toInt32(number) AS code, errorCodeToName(code) AS name FROM numbers(65536)
    WHERE name != '' ORDER BY code
"""


def generate(server: Endpoint) -> str:
    rows = (line.split("\t") for line in server.sql(NAMED_CODES).splitlines())
    preamble = f"// Written from ClickHouse {server.engine} by `tools/dev server-codes`. Do not edit.\n"
    return preamble + "".join(f'{{{code}, "{name}"}},\n' for code, name in rows)


def main(_arguments: list[str]) -> int:
    with standard_server(NEWEST) as server:
        GENERATED.write_text(generate(server))
    return 0
