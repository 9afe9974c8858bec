"""The library as a guest: forks, signals, descriptors, name lookup, and what many connections cost."""

import resource
import subprocess
from pathlib import Path

import pytest

from servers import Server
from support import ROOT
from support.faults import Proxy, deaf_port, refusing_port, silent_port

PROGRAMS = Path(__file__).parent / "programs"

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def guest(compile_c):
    return compile_c(PROGRAMS / "guest.c", "-pthread")


@pytest.mark.parametrize("options", ["", "compression=lz4&compression_threads=2"])
@pytest.mark.parametrize("scenario", ["forks", "storm", "closed_standard_descriptors"])
def test_queries_work_in_an_awkward_process(guest, server, scenario, options):
    done = guest(scenario, f"clickhouse://localhost:{server.tcp_port}?{options}")
    assert (done.stdout, done.stderr) == (b"", b"")


def test_running_out_of_descriptors_is_an_error(guest, server):
    assert guest("few_descriptors", server.url()).stderr == b""


def test_signals_do_not_extend_a_timeout_and_a_handler_can_cancel(guest):
    with silent_port() as port:
        url = f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=300"
        assert guest("storm_and_silence", url).stderr == b""


def test_a_blocked_thread_can_be_cancelled(guest):
    with silent_port() as port:
        assert (
            guest("cancelled_thread", f"clickhouse://127.0.0.1:{port}?handshake_timeout_ms=0").stderr == b""
        )


def test_a_broken_pipe_raises_no_signal(guest, server):
    with Proxy(server) as proxy:
        url = proxy.url(pool_ping_after_ms="1h")
        with guest.start("broken_pipe", url, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            assert process.stdout.readline() == b"connected\n"
            proxy.close_all()
    assert process.returncode == 0


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_an_idle_connection_costs_one_descriptor_and_little_memory(guest, server, compression):
    assert int(guest("idle_cost", server.url(compression=compression)).stdout) < 20 << 10


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_ten_times_the_rows_touch_no_more_memory(guest, server, compression):
    short, long = map(int, guest("long_stream", server.url(compression=compression)).stdout.split())
    assert long < short + (2 << 20) // resource.getpagesize()


def test_names_are_looked_up_afresh_off_the_callers_thread(compile_c, server):
    lookup = compile_c(PROGRAMS / "lookup.c", "-rdynamic")
    with refusing_port() as refusing, deaf_port() as deaf:
        answers = ["stuck", "unknown", str(refusing), f"{refusing},{deaf},{server.tcp_port}"]
        lines = lookup("clickhouse://db.test?connect_timeout=2", *answers, text=True).stdout.splitlines()
    assert lines == [
        "cannot connect to db.test:9000: the name was not resolved in 2000 ms (connect_timeout)",
        "cannot connect to db.test:9000: the name was not resolved: Name or service not known",
        "cannot connect to db.test:9000 (127.0.0.1): Connection refused",
        "connected",
    ]


@pytest.mark.slow
def test_a_thousand_connections_on_one_thread(compile_c):
    program = compile_c(ROOT / "examples" / "loop.c")
    # A descriptor each, and a few for the loop.
    few = (1020, resource.getrlimit(resource.RLIMIT_NOFILE)[1])
    with Server(config="<max_concurrent_queries>0</max_concurrent_queries>") as server:
        url = server.url(handshake_timeout_ms=200_000, connect_timeout=200)
        done = program(url, "1000", preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_NOFILE, few))
    assert done.stdout == b"1000 rows\n"
