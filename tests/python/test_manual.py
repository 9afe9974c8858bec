"""The manual agrees with its sources, and its links lead somewhere."""

import re

import pytest

from devtool import reference
from support import PREFIX, ROOT
from support.calls import PROTOTYPES
from support.library import DECLARATIONS

pytestmark = pytest.mark.unsanitized

PAGES = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), *ROOT.glob("bindings/*/README.md")]


def test_the_references_are_up_to_date():
    """Run `tools/dev reference`."""
    pages = reference.pages(PREFIX)
    assert [path.name for path, text in pages.items() if path.read_text() != text] == []
    assert set((ROOT / "docs/api").iterdir()) < set(pages)
    assert [name for name in PROTOTYPES if f"{name}(" not in "".join(pages.values())] == []


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_and_names_exist(page):
    prose = re.sub(r"^```.*?^```", "", page.read_text(), flags=re.DOTALL | re.MULTILINE)
    for path, anchor in re.findall(r"\]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`]*`", "", prose)):
        target = page.parent / path if path else page
        assert target.exists(), path
        assert not anchor or anchor in anchors(target), f"{path}#{anchor}"
    named = set(re.findall(r"`((?:chn|CHN)_\w+)`", prose)) - {"chn_x_free"}
    assert [name for name in named if name not in DECLARATIONS and not name.startswith("CHN_TEST")] == []
