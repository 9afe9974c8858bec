"""The test servers are what the other tests take them for."""

import os
import subprocess
import sys
import time

import pytest

from servers import OLDEST, PASSWORDS, SERVER_ZONE, SESSION_ZONE, Server, ServerError
from servers.child import is_listening
from support import ROOT

pytestmark = pytest.mark.unsanitized


def test_engine_version_and_users(any_server):
    alice = {"user": "alice", "password": PASSWORDS["alice"]}
    assert any_server.sql("SELECT version()", **alice).startswith(f"{any_server.engine}.")
    with pytest.raises(ServerError, match="password"):
        any_server.sql("SELECT 1", user="alice", password="wrong")


def test_zones(any_server):
    if any_server.engine == OLDEST:
        assert any_server.sql("SELECT timezone()") == SERVER_ZONE
    else:
        assert any_server.sql("SELECT serverTimezone(), timezone()").split() == [SERVER_ZONE, SESSION_ZONE]


@pytest.mark.server
def test_a_server_of_ones_own_may_have_other_zones():
    config, profile = "<timezone>Asia/Tokyo</timezone>", "<session_timezone>Asia/Seoul</session_timezone>"
    with Server(config=config, profile=profile) as server:
        assert server.sql("SELECT serverTimezone(), timezone()").split() == ["Asia/Tokyo", "Asia/Seoul"]


def test_a_server_dies_with_its_parent(tmp_path):
    script = "import servers; s = servers.Server('18.16'); s.start(); print(s.tcp_port, flush=True); input()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(
        [sys.executable, "-c", script],
        cwd=ROOT / "tools",
        env=os.environ | {"TMPDIR": str(tmp_path)},
        **pipes,
    ) as parent:
        port = int(parent.stdout.readline())
        assert is_listening(port)
        parent.kill()
    deadline = time.monotonic() + 60
    while is_listening(port):
        assert time.monotonic() < deadline
        time.sleep(0.05)
