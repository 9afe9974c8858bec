"""One server of each engine in the default configuration, which tests share."""

import fcntl
import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import urlsplit

from devtool.shell import CACHE, ROOT, DevError, exclusive
from servers.endpoint import Endpoint
from servers.engines import ENGINES, LATEST, NEWEST, launch_command
from servers.server import Server

SHARED = (*ENGINES, LATEST)
# Written by the keeper, the process that holds long-lived servers, and locked for as long as it lives.
KEPT = CACHE / "kept-servers.json"


@contextmanager
def standard_server(engine: str) -> Iterator[Endpoint]:
    """The server named in the environment, or else a kept one, or else a new one."""
    urls = [os.environ.get(name, "") for name in _variables(engine)]
    if all(urls):
        tcp_port, http_port = (urlsplit(url).port or 0 for url in urls)
        yield Endpoint(engine, tcp_port, http_port)
    elif engine in (kept := kept_servers()):
        yield kept[engine]
    else:
        with Server(engine) as server:
            yield server


@contextmanager
def standard_servers(*, fresh: bool = False) -> Iterator[dict[str, str]]:
    """Gives the environment variables that lead tests to a server of each engine."""
    variables: dict[str, str] = {}
    with ExitStack() as stack:
        for engine in SHARED:
            server = stack.enter_context(Server(engine) if fresh else standard_server(engine))
            variables.update(zip(_variables(engine), (server.url(), server.http_url()), strict=True))
        tcp, http = (variables[name] for name in _variables(NEWEST))
        yield variables | {"CHN_TEST_URL": tcp, "CHN_TEST_HTTP_URL": http}


def kept_servers() -> dict[str, Endpoint]:
    if not _keeper_lives():
        return {}
    ports = json.loads(KEPT.read_text())["ports"]
    return {engine: Endpoint(engine, *ports[engine]) for engine in SHARED}


def start_keeper() -> None:
    with exclusive("keeper"):
        if _keeper_lives():
            return
        for engine in SHARED:
            launch_command(engine)
        log = CACHE / "kept-servers.log"
        with log.open("w") as output:
            keeper = subprocess.Popen(
                [sys.executable, ROOT / "tools" / "devtool", "servers", "keep"],
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        while not _keeper_lives():
            if keeper.poll() is not None:
                raise DevError(log.read_text())
            time.sleep(0.1)


def stop_keeper() -> None:
    if _keeper_lives():
        with KEPT.open() as record:
            KEPT.unlink()
            fcntl.flock(record, fcntl.LOCK_SH)


def keep() -> None:
    """Holds the servers, and starts any that dies again, until their record is removed."""
    draft = Path(f"{KEPT}.new")
    with draft.open("w") as record, ExitStack() as stack:
        fcntl.flock(record, fcntl.LOCK_EX)
        servers = [stack.enter_context(Server(engine)) for engine in SHARED]
        json.dump({"ports": {s.engine: [s.tcp_port, s.http_port] for s in servers}}, record)
        record.flush()
        draft.rename(KEPT)
        while KEPT.exists():
            for server in servers:
                server.start()
            time.sleep(1)


def _keeper_lives() -> bool:
    try:
        with KEPT.open() as record:
            fcntl.flock(record, fcntl.LOCK_SH | fcntl.LOCK_NB)
    except BlockingIOError:
        return True
    except FileNotFoundError:
        pass
    return False


def _variables(engine: str) -> tuple[str, str]:
    suffix = engine.replace(".", "_")
    return f"CHN_TEST_URL_{suffix}", f"CHN_TEST_HTTP_URL_{suffix}"
