import os
import subprocess
import sys
import time
import uuid

import pytest

import chnative
import chnative.adbc
from support import PREFIX

# Neither ends by itself within a test. The first sends no row; the second sends one now and then.
SILENT = "SELECT sum(sleepEachRow(0.05)) FROM numbers(2400) SETTINGS max_block_size = 1"
TRICKLE = "SELECT number, sleepEachRow(0.05) FROM numbers(2400) SETTINGS max_block_size = 1"
FAILS_LATE = (
    "SELECT number + throwIf(number = 500000, 'late failure') AS n FROM system.numbers "
    "SETTINGS max_block_size = 10000"
)
ANY_TYPE = {
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "allow_suspicious_fixed_string_types": 1,
    "enable_time_time64_type": 1,
    "enable_nullable_tuple_type": 1,
    "flatten_nested": 0,
}


@pytest.fixture
def conn(db):
    with chnative.connect(db.url()) as connection:
        yield connection


@pytest.fixture
def adbc(db, url_of):
    with chnative.adbc.connect(url_of(db)) as connection:
        yield connection


@pytest.fixture
def adbc_cursor(adbc):
    with adbc.cursor() as cursor:
        yield cursor


def wait_for(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)


class WatchedQuery:
    """A query id, and what the server says of it."""

    def __init__(self, server):
        self.server, self.id = server, str(uuid.uuid4())

    def is_running(self):
        return self.server.sql(f"SELECT count() FROM system.processes WHERE query_id = '{self.id}'") == "1"

    def await_start(self):
        wait_for(self.is_running)

    def await_end(self):
        wait_for(lambda: not self.is_running())


@pytest.fixture
def watched(server):
    return WatchedQuery(server)


def start_python(source, *arguments, **options):
    """Runs a script against the installed package."""
    paths = {"PYTHONPATH": str(PREFIX / "lib" / "python")}
    pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)
    command = [sys.executable, "-u", "-c", source, *arguments]
    return subprocess.Popen(command, env=os.environ | paths, text=True, **pipes, **options)
