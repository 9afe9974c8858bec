"""SQLAlchemy's own suite. test_sqlalchemy.py runs it apart, since its plugin takes pytest over."""

import re

import pytest

import chnative.sqlalchemy  # noqa: F401

pytest.register_assert_rewrite("sqlalchemy.testing.assertions")

from sqlalchemy.testing.plugin.pytestplugin import *  # noqa: E402, F403

# Tests that no requirement guards, by what ClickHouse lacks.
LACKS = {
    "no lengths of strings": "test_string_length_reflection|test_reflect_table_temp_table",
    "no unique indexes": "test_get_indexes|test_get_multi_indexes",
    "no list of a temporary table's indexes": "test_get_temp_table_indexes",
    "no NULL arrays": "ArrayTest.*test_literal",
    "no generated keys": "ServerSideCursorsTest.*test_roundtrip",
    "no row locks": "test_ss_cursor_status.for_update",
    "no division of Decimals whose scales add up to over 38": "test_truediv_divisor",
}


@pytest.fixture(autouse=True)
def _skip_what_is_lacking(request):
    for lack, pattern in LACKS.items():
        if re.search(pattern, request.node.nodeid):
            pytest.skip(f"ClickHouse has {lack}")
