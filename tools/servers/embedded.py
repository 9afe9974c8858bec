"""Turns the chDB wheel unpacked at argv[1] into a server: it contains ClickHouse's TCP and HTTP handlers."""

import importlib
import os
import sys

# Only chDB's one-shot entry point may listen, and only while it runs a query.
STATEMENTS = """
    SYSTEM START LISTEN TCP;
    SYSTEM START LISTEN HTTP;
    SELECT sleep(3) FROM system.numbers
    SETTINGS max_block_size = 1, max_threads = 1, log_queries = 0 FORMAT Null
"""


def main() -> None:
    # Unless it believes itself interactive, the engine aborts at the first failed login.
    _, terminal = os.openpty()
    os.dup2(terminal, 0)

    # The package opens a connection as it is imported, which would leave logging off for the whole process.
    # So its extension module is loaded alone.
    sys.path.insert(0, os.path.join(sys.argv[1], "chdb"))
    engine = importlib.import_module("_chdb")
    sys.exit(engine.query(STATEMENTS).error_message())


if __name__ == "__main__":
    main()
