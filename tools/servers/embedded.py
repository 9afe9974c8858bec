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
    sys.path.insert(0, sys.argv[1])

    # Importing chdb opens a connection of its own, which must not see our config.xml.
    folder = os.getcwd()
    os.chdir(sys.argv[1])
    engine = importlib.import_module("chdb._chdb")
    os.chdir(folder)
    sys.exit(engine.query(STATEMENTS).error_message())


if __name__ == "__main__":
    main()
