"""Where each server version comes from, and how it is run."""

import sys
from pathlib import Path

from devtool import provision
from devtool.shell import DevError, Word

OLDEST = "18.16"
NEWEST = "26.9"
# chDB is ClickHouse's own embedded build.
WHEELS = {"26.7": "chdb-core==26.7.3", "26.9": "chdb-core==26.9.0", "26.11": "chdb-core==26.11.1"}
# These cannot listen, and serve as clients.
OLD_WHEELS = {"23.10": "chdb==1.4.1", "24.8": "chdb==2.1.1", "25.8": "chdb==3.7.2"}
MODERN = ("26.7", "26.9")
# The engines that most tests run on.
ENGINES = (OLDEST, *MODERN)
# For the tests of what it alone has.
LATEST = "26.11"


def launch_command(engine: str) -> tuple[list[Word], dict[str, str]]:
    """Fetches an engine if need be. Its command, run with the variables returned, reads ./config.xml."""
    if engine in WHEELS:
        script = Path(__file__).with_name("embedded.py")
        return [sys.executable, "-I", "-S", script, provision.unpack_wheel(WHEELS[engine])], {}
    if engine != OLDEST:
        raise DevError(f"there is no engine {engine}; choose from {', '.join((OLDEST, *WHEELS))}")
    try:
        home = provision.unpack_debian("clickhouse-server=18.16.1*", "clickhouse-common=18.16.1*")
    except DevError as error:
        raise DevError(f"{error}\nThe tests lack ClickHouse 18.16, from Debian 12's archive") from error
    return [home / "usr/sbin/clickhouse-server", "--config-file=config.xml"], provision.library_environment(
        home
    )
