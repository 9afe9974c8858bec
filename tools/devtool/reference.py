"""`tools/dev reference`: the manual's pages and Python's keywords, from the headers and the options."""

import re
import textwrap
from collections.abc import Iterator
from pathlib import Path

from devtool import headers, option_table, provision
from devtool.builds import MAIN
from devtool.shell import ROOT

DOCS = ROOT / "docs"
NOTICE = "<!-- Written from include/chnative/{} by `tools/dev reference`. Do not edit. -->"
OPTION_TABLE_HEAD = "| Option | Default | Meaning |\n| --- | --- | --- |\n"
PYTHON_KEYWORDS = '''\
"""The keywords of `connect`, for type checkers. Written by `tools/dev reference`. Do not edit."""

from typing import TypedDict

from chnative._keywords import OptionValue, Settings


class ConnectKeywords(TypedDict, total=False):
    settings: Settings | None
'''
# A comment that starts a line. Those inside a declaration stay there.
COMMENT = re.compile(r"^/\* ((?:(?!\*/).)*?)\s*\*/$", re.DOTALL | re.MULTILINE)
PLUMBING = re.compile(
    r"^#ifdef __cplusplus\n.*?#endif$|^#(?:if|endif|include|define \w+$)[^\n]*", re.DOTALL | re.MULTILINE
)


def main(_arguments: list[str]) -> int:
    provision.require("build")
    MAIN.install()
    for path, text in pages(MAIN.prefix).items():
        path.parent.mkdir(exist_ok=True)
        path.write_text(text)
    return 0


def pages(prefix: Path) -> dict[Path, str]:
    made = {
        DOCS / "api" / f"{path.stem}.md": _page(path) for path in headers.paths() if path.stem != "chnative"
    }
    return made | {
        DOCS / "api" / "README.md": _index(),
        DOCS / "options.md": _options_page(prefix),
        ROOT / "bindings/python/chnative/_connect_keywords.py": _python_keywords(prefix),
    }


def _python_keywords(prefix: Path) -> str:
    listed = [name for option in option_table.read(prefix) for name in (option.name, *option.aliases)]
    others = (DOCS / "options.md").read_text().partition("## Other clients' options")[2]
    listed += re.findall(r"`(.*?)`", " ".join(re.findall(r"^\| (.*?) \|", others, re.MULTILINE)))
    names = sorted({name.replace("chn.", "chn_") for name in listed})
    fields = "".join(
        f"    {name}: OptionValue\n" for name in names if name.isidentifier() and name != "settings"
    )
    return PYTHON_KEYWORDS + fields


def _options_page(prefix: Path) -> str:
    before, _, rest = (DOCS / "options.md").read_text().partition(OPTION_TABLE_HEAD)
    rows = (
        f"| `{option.name}` | {option.default and f'`{option.default}`'} | {option.help} |\n"
        for option in option_table.read(prefix)
    )
    return before + OPTION_TABLE_HEAD + "".join(rows) + "\n" + rest.partition("\n\n")[2]


def _index() -> str:
    rules = _paragraphs(COMMENT.split((headers.FOLDER / "chnative.h").read_text())[1])[1:]
    bullets = [re.sub(r"^(\w[\w ]*\.) ", r"- **\1** ", _prose(rule)) for rule in rules]
    rows = ["| Header | Holds |", "| --- | --- |"]
    for path in headers.paths():
        if path.stem != "chnative":
            summary = _prose(_paragraphs(COMMENT.split(path.read_text())[1])[0]).split(". ")[0].rstrip(".")
            rows.append(f"| [`{path.name}`]({path.stem}.md) | {summary} |")
    opening = "`#include <chnative/chnative.h>` gives all of these headers."
    parts = [NOTICE.format("chnative.h"), "# The C API", opening, "\n".join(rows), "## Rules", *bullets]
    return "\n\n".join(parts) + "\n"


def _page(header: Path) -> str:
    parts = [NOTICE.format(header.name), f"# `chnative/{header.name}`"]
    pieces = COMMENT.split(PLUMBING.sub("", header.read_text()))[1:]
    for comment, code in zip(pieces[::2], pieces[1::2], strict=True):
        # A comment is about the declarations up to the next blank line, and comes after them here.
        described, *others = re.split(r"\n{2,}", code.rstrip())
        parts += [*_code(described), *_comment(comment), *_code("\n\n".join(others))]
    return "\n\n".join(parts) + "\n"


def _code(text: str) -> list[str]:
    return [f"```h\n{text.strip()}\n```"] if text.strip() else []


def _paragraphs(comment: str) -> list[str]:
    return re.sub(r"^ \* ?", "", comment, flags=re.MULTILINE).split("\n\n")


def _comment(comment: str) -> Iterator[str]:
    for paragraph in _paragraphs(comment):
        is_table = paragraph.startswith(" ")
        yield f"```text\n{textwrap.dedent(paragraph)}\n```" if is_table else _prose(paragraph)


def _prose(paragraph: str) -> str:
    """One line, with the API's names in backticks."""
    parts = " ".join(paragraph.split()).split("`")
    parts[::2] = [re.sub(r"\b((?:chn|CHN)_\w+(?:\(NULL\))?)", r"`\1`", part) for part in parts[::2]]
    return "`".join(parts)
