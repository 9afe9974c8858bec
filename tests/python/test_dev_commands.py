"""The demo and the benchmark run, and the benchmark notices a wrong answer."""

import subprocess

import pytest

from support import ROOT

pytestmark = [pytest.mark.slow, pytest.mark.unsanitized]

SMALL_BENCH = ["bench", "--scale=0.001", "--repeats=1", "--peers", "--suites=peers", "--compression=lz4"]


def dev(*arguments):
    return subprocess.run([ROOT / "tools" / "dev", *arguments], capture_output=True, text=True)


def test_demo_starts_a_server_of_its_own():
    done = dev("demo")
    assert done.returncode == 0, done.stderr
    total = sum(number * 2654435761 % 1000 for number in range(1000)) * 5000
    assert f"{total} sent, {total} read back" in done.stdout


def test_demo_names_a_wrong_password_without_showing_it(server):
    done = dev("demo", server.url("alice", "hunter2"))
    assert done.returncode == 1
    assert "Authentication failed" in done.stderr
    assert "hunter2" not in done.stdout + done.stderr


def test_benchmark_measures_every_workload():
    done = dev(*SMALL_BENCH, "--contender=shy=sh -c 'exit 3'")
    assert done.returncode == 0, done.stderr
    for workload in ("numbers", "strings", "mixed", "insert", "tiny"):
        assert f"| {workload}, LZ4" in done.stdout


def test_benchmark_refuses_a_wrong_sum():
    done = dev(*SMALL_BENCH, "--workloads=numbers", "--contender=liar=echo 7")
    assert done.returncode == 1
    assert "liar on numbers: the sum is 7, not 4999950000" in done.stderr
