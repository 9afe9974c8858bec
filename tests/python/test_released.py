"""The programs of each release's manual still run, and the files that it wrote still open."""

import json
import re

import pytest

from support import ROOT
from support.streams import read_blocks
from support.text import block_text
from support.users import SCORES, run_example

RELEASES = sorted((ROOT / "tests/data/released").iterdir())


def programs():
    for release in RELEASES:
        for section in (release / "programs.md").read_text().split("\n## ")[1:]:
            page = section.partition("\n")[0]
            sources = {}
            for language, source in re.findall(r"^```(\w+)\n(.*?)^```", section, re.M | re.S):
                sources[language] = sources.get(language, "") + source
            for language, source in sources.items():
                yield pytest.param(page, language, source, id=f"{release.name}-{page}-{language}")


@pytest.mark.slow
@pytest.mark.unsanitized
@pytest.mark.parametrize(("page", "language", "source"), list(programs()))
def test_a_program_runs(page, language, source, compile_c, db, tmp_path):
    if language == "c":
        url = db.http_url() if "http" in page else db.url()
        arguments = ["SELECT number FROM numbers(1000)"] if page == "README.md" else []
        output = compile_c(source, "-pthread")(
            url, *arguments, cwd=tmp_path, text=True, errors="replace"
        ).stdout
    else:
        output = run_example(
            language, source.replace("clickhouse://localhost", db.url()), tmp_path, db, compile_c
        )

    if page == "README.md":
        assert output == "499500\n"
    elif language == "python":
        assert output.splitlines() == re.findall(r"# > (.*)", source)
    elif page.startswith("bindings"):
        assert output == SCORES


@pytest.mark.parametrize(
    "file", sorted(ROOT.glob("tests/data/released/*/*.native")), ids=lambda file: file.stem
)
def test_a_file_opens_whole(file):
    """rows.tsv is the server's own text of the rows, and files.json has the options that each file needs."""
    options = json.loads((file.parent / "files.json").read_text())[file.name]
    text = b"".join(block_text(block) for block in read_blocks(file.read_bytes(), **options))
    assert text == (file.parent / "rows.tsv").read_bytes()
