"""The test servers are what the other tests take them for."""

import os
import subprocess
import sys
import time

import pytest

from servers import PASSWORDS, ServerError
from servers.child import is_listening
from support import ROOT

pytestmark = pytest.mark.unsanitized


def test_engine_version_and_users(any_server):
    alice = {"user": "alice", "password": PASSWORDS["alice"]}
    assert any_server.sql("SELECT version()", **alice).startswith(f"{any_server.engine}.")
    with pytest.raises(ServerError, match="password"):
        any_server.sql("SELECT 1", user="alice", password="wrong")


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
