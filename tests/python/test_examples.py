"""Every C example, in examples/ or in a page of the manual, builds against the installed library and runs."""

import re

import pytest

from support import ROOT

# What an example takes after the URL, and what it must then print.
SUM = (["SELECT number FROM system.numbers LIMIT 100000"], "4999950000\n")
MILLION = ([], "1000000 rows\n")
ARGUMENTS = {
    "sum.c": SUM,
    "poll.c": MILLION,
    "libuv.c": MILLION,
    "transport.c": MILLION,
    "epoll.c": ([], "4000000 rows\n"),
    "loop.c": ([], "10 rows\n"),
}


def examples():
    for path in sorted((ROOT / "examples").glob("*.c")):
        yield pytest.param(path.name, path, id=path.name)
    for page in sorted([*ROOT.glob("README.md"), *(ROOT / "docs").glob("*.md")]):
        for number, source in enumerate(re.findall(r"^```c\n(.*?)^```", page.read_text(), re.M | re.S), 1):
            name = "sum.c" if source == (ROOT / "examples" / "sum.c").read_text() else page.name
            yield pytest.param(name, source, id=f"{page.name}-{number}")


@pytest.mark.parametrize(("name", "source"), list(examples()))
def test_example_runs(name, source, compile_c, db, tmp_path):
    text = source if isinstance(source, str) else source.read_text()
    program = compile_c(source, "-O1", "-pthread", packages=["libuv"] if "<uv.h>" in text else [])
    arguments, output = ARGUMENTS.get(name, ([], None))
    url = db.http_url() if re.search("http|framing", name) else db.url()
    done = program(url, *arguments, cwd=tmp_path, text=True, errors="replace")
    assert output is None or done.stdout == output


@pytest.fixture(scope="module")
def sum_program(compile_c):
    return compile_c(ROOT / "examples" / "sum.c", "-std=c99", "-pedantic")


@pytest.mark.parametrize("compression", ["none", "lz4"])
def test_sum_on_every_engine(sum_program, any_server, compression):
    arguments, output = SUM
    assert sum_program(any_server.url(compression=compression), *arguments, text=True).stdout == output


@pytest.mark.parametrize(
    ("sql", "cause"), [("SELECT missing_column", "missing_column"), ("SELECT 'a'", "String")]
)
def test_sum_reports_failures(sum_program, server, sql, cause):
    done = sum_program(server.url(), sql, check=False, text=True)
    assert (done.returncode, done.stdout) == (1, "")
    assert cause in done.stderr
