"""Each of the library's allocations fails in turn: an error that says so, no leak, no crash, no wrong row."""

import os
from pathlib import Path

import pytest

from servers import Endpoint
from servers.proxies import stunnel, stunnel_service

SOURCES = Path(__file__).parent / "programs" / "starve"
# Every allocation is swept in the plain build. The sanitized one is slower, and takes a sample.
STRIDE = "7" if "CHN_TEST_CXX" in os.environ else "1"

pytestmark = [pytest.mark.slow, pytest.mark.instrumented]


@pytest.fixture(scope="module")
def starve(compile_c):
    program = compile_c(SOURCES / "main.cpp", "-std=c++20", SOURCES / "heap.cpp", SOURCES / "scenarios.cpp")

    def sweep(scenario, url):
        assert int(program(scenario, url, STRIDE, text=True).stdout) > 10

    sweep.program = program
    return sweep


@pytest.mark.parametrize(
    "scenario",
    ["connect", "query", "server_error", "pool_and_loop", "insert", "arrow_export", "arrow_insert", "file"],
)
def test_native(starve, server, scenario):
    starve(scenario, server.url(compression="lz4", arrow_lossless="true"))


@pytest.mark.parametrize("scenario", ["query", "insert"])
def test_with_worker_threads(starve, server, scenario):
    starve(scenario, server.url(compression="zstd", compression_threads=2))


@pytest.mark.parametrize("scenario", ["connect", "query", "server_error", "insert"])
def test_http(starve, server, scenario):
    starve(scenario, server.http_url())


@pytest.mark.parametrize("library", ["auto", "mbedtls"])
def test_tls(starve, server, authority, library):
    options = {"secure": "true", "tls_ca_file": authority.file, "chn.tls_library": library}
    with stunnel({"native": stunnel_service(authority.issue("127.0.0.1"), server.tcp_port)}) as ports:
        starve("connect", Endpoint("", ports["native"], 0).url(**options))


def test_the_sweep_notices_a_leak(starve, server):
    done = starve.program("leaky", server.url(), "1", text=True, check=False)
    assert (done.returncode, "leak: of memory" in done.stderr) == (1, True)
