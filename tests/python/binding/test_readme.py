"""The README's examples run, and print what their `# >` comments say."""

import re

import pytest

from binding.conftest import start_python
from support import ROOT


@pytest.mark.unsanitized
def test_examples(db):
    page = (ROOT / "bindings/python/README.md").read_text()
    source = "\n".join(re.findall(r"^```python\n(.*?)^```", page, re.MULTILINE | re.DOTALL))
    expected = re.findall(r"# > (.*)", source)
    with start_python(source.replace("clickhouse://localhost", db.url())) as child:
        output, errors = child.communicate()
    assert (output.splitlines(), errors, child.returncode) == (expected, "", 0)
    assert expected
