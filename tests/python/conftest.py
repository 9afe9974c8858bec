"""Fixtures for real servers, C programs and the command."""

import os
import shlex
import subprocess
import sys
import uuid
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path

import pytest

from servers import ENGINES, LATEST, MODERN, NEWEST, OLDEST, Endpoint, standard_server
from servers.certificates import Authority
from servers.proxies import nginx, nginx_location

PREFIX = Path(os.environ.get("CHN_TEST_PREFIX", Path(__file__).resolve().parents[2] / "build" / "stage"))
sys.path.insert(0, str(PREFIX / "lib" / "python"))
# What runs programs of another processor.
LAUNCHER = os.environ.get("CHN_TEST_LAUNCHER", "").split()


def pytest_itemcollected(item):
    if "engines" in item.fixturenames:
        item.add_marker("server")


@pytest.fixture(scope="session", autouse=True)
def _keep_the_sanitizer_to_this_process():
    """Programs of the sanitized build link a runtime of their own, and servers and compilers need none."""
    if os.environ.pop("LD_PRELOAD", None):
        os.environ.pop("ASAN_OPTIONS", None)


@pytest.fixture(scope="session")
def engines():
    """`engines("26.7")` is the shared server of that engine."""
    with ExitStack() as stack:
        running = {}

        def get(engine):
            if engine not in running:
                running[engine] = stack.enter_context(standard_server(engine))
            return running[engine]

        yield get


@pytest.fixture(scope="session")
def server(engines):
    """The newest of the engines that most tests run on."""
    return engines(NEWEST)


@pytest.fixture(scope="session")
def latest_server(engines):
    """For what no other engine has."""
    return engines(LATEST)


@pytest.fixture(scope="session")
def old_server(engines):
    return engines(OLDEST)


@pytest.fixture(params=MODERN)
def modern_server(request, engines):
    return engines(request.param)


@pytest.fixture(params=ENGINES)
def any_server(request, engines):
    return engines(request.param)


@contextmanager
def own_database(server):
    name = f"test_{uuid.uuid4().hex[:16]}"
    server.sql(f"CREATE DATABASE {name}")
    try:
        yield Endpoint(server.engine, server.tcp_port, server.http_port, name)
    finally:
        server.sql(f"DROP DATABASE {name}")


@pytest.fixture
def db(server):
    """The newest server, with URLs and queries that lead to an empty database of this test's own."""
    with own_database(server) as endpoint:
        yield endpoint


@pytest.fixture
def latest_db(latest_server):
    with own_database(latest_server) as endpoint:
        yield endpoint


@pytest.fixture
def modern_db(modern_server):
    with own_database(modern_server) as endpoint:
        yield endpoint


@pytest.fixture
def any_db(any_server):
    with own_database(any_server) as endpoint:
        yield endpoint


@pytest.fixture(scope="module")
def cases_db(server):
    """A database with the tables that the cases of select.jsonl read."""
    from support.cases import CASES  # which loads the library

    with own_database(server) as db:
        for case in CASES:
            case.prepare(db)
        yield db


@pytest.fixture(params=["url", "http_url"])
def url_of(request):
    """`url_of(endpoint, **options)`, for each protocol."""
    return lambda endpoint, *login, **options: getattr(endpoint, request.param)(*login, **options)


class Program:
    """An executable that loads the installed library."""

    def __init__(self, path):
        self.path = path
        self.env = os.environ | {"LD_LIBRARY_PATH": str(PREFIX / "lib")}

    def __call__(self, *arguments, check=True, env=None, **options):
        """Runs it to its end. Output is bytes, unless `text=True`; other keywords go to subprocess.run."""
        options = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 300, **options}
        done = subprocess.run([*LAUNCHER, self.path, *arguments], env=self.env | (env or {}), **options)
        assert not check or done.returncode == 0, f"status {done.returncode}: {done.stderr}"
        return done

    def start(self, *arguments, env=None, **options):
        return subprocess.Popen([*LAUNCHER, self.path, *arguments], env=self.env | (env or {}), **options)


@pytest.fixture(scope="session")
def chnative():
    """The installed command."""
    return Program(PREFIX / "bin" / "chnative")


@pytest.fixture(scope="session")
def compile_c(tmp_path_factory):
    """Builds a Program from a C or C++ file (a Path) or from C source (a str), as a user would."""

    def build(source, *flags, packages=()):
        folder = tmp_path_factory.mktemp("program")
        if isinstance(source, str):
            (folder / "main.c").write_text(source)
            source = folder / "main.c"
        env = os.environ | {"PKG_CONFIG_PATH": str(PREFIX / "lib" / "pkgconfig")}
        found = subprocess.check_output(["pkg-config", "--cflags", "--libs", "chnative", *packages], env=env)
        variable, default = ("CHN_TEST_CC", "gcc") if source.suffix == ".c" else ("CHN_TEST_CXX", "g++")
        compiler = shlex.split(os.environ.get(variable, default))
        warnings = ["-Wall", "-Wextra", "-Werror"]
        command = [
            *compiler,
            *warnings,
            source,
            "-o",
            folder / "program",
            *flags,
            *shlex.split(found.decode()),
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return Program(folder / "program")

    return build


@cache
def linked_libraries():
    return subprocess.check_output(["readelf", "-d", PREFIX / "lib" / "libchnative.so"], text=True)


@pytest.fixture(params=["mbedtls", "openssl"] if "libssl" in linked_libraries() else ["mbedtls"])
def library(request):
    """Each TLS library of the build."""
    return request.param


@pytest.fixture(scope="session")
def authority(tmp_path_factory):
    return Authority(tmp_path_factory.mktemp("certificates"))


@pytest.fixture(scope="session")
def nginx_url(engines, authority):
    """`nginx_url(endpoint, **options)` leads to a shared server through nginx with TLS.

    With `keep_alive=False`, nginx speaks HTTP/1.0 to the server and so cannot tell a response that was cut.
    """
    locations = [
        nginx_location(f"/{engine}/{keep_alive}/", engines(engine).http_port, keep_alive=keep_alive)
        for engine in ENGINES
        for keep_alive in (True, False)
    ]
    with nginx(authority.issue("127.0.0.1"), "".join(locations)) as port:

        def url(endpoint, keep_alive=True, **options):
            options = {
                "http_path": f"/{endpoint.engine}/{keep_alive}/",
                "tls_ca_file": authority.file,
                **options,
            }
            front = Endpoint(endpoint.engine, 0, port, endpoint.database)
            return front.http_url(**options).replace("http", "https", 1)

        yield url
