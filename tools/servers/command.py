"""`tools/dev servers`."""

import argparse
import os
import signal
import subprocess

from servers import standard
from servers.engines import ENGINES, LATEST, NEWEST
from servers.server import CHUNKED_MODES, Server


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="tools/dev servers", description="Real ClickHouse servers on loopback."
    )
    actions = parser.add_subparsers(dest="action", required=True)
    actions.add_parser("start", help="keep one server of each engine in the background; tests then use those")
    actions.add_parser("keep", help="the same, in the foreground")
    actions.add_parser("stop", help="end the kept servers")
    actions.add_parser("status", help="show the URLs of the kept servers")
    single = actions.add_parser("run", help="run one server until Ctrl-C, or while a command runs")
    single.add_argument("--engine", choices=(*ENGINES, LATEST), default=NEWEST)
    for direction in ("--send", "--recv"):
        single.add_argument(direction, choices=CHUNKED_MODES, default="notchunked_optional")
    single.add_argument("--config", default="", metavar="XML", help="added to config.xml")
    single.add_argument("--users", default="", metavar="XML", help="added to the list of users")
    single.add_argument("command", nargs="*", help="after --; gets CHN_TEST_URL and CHN_TEST_HTTP_URL")
    options = parser.parse_args(arguments)

    if options.action == "run":
        return _run(options)
    if options.action == "keep":
        standard.keep()
    elif options.action == "start":
        standard.start_keeper()
    elif options.action == "stop":
        standard.stop_keeper()
    lines = [f"{s.engine:6} {s.url()}  {s.http_url()}" for s in standard.kept_servers().values()]
    print("\n".join(lines) or "no servers are kept")
    return 0


def _run(options: argparse.Namespace) -> int:
    with Server(
        options.engine, send=options.send, recv=options.recv, config=options.config, users=options.users
    ) as server:
        if options.command:
            urls = {"CHN_TEST_URL": server.url(), "CHN_TEST_HTTP_URL": server.http_url()}
            return subprocess.call(options.command, env=os.environ | urls)
        print(server.url(), server.http_url(), server.folder / "server.log", flush=True)
        signal.pause()
    return 0
