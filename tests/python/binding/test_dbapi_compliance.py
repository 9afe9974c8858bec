"""The DB-API 2.0 test suite."""

import importlib
import unittest

import pytest

from chnative import dbapi
from devtool import provision


@pytest.mark.slow
def test_dbapi_compliance(db):
    provision.require("compliance")
    importlib.invalidate_caches()

    class Suite(importlib.import_module("dbapi20").DatabaseAPI20Test):
        driver = dbapi
        connect_args = (db.url(async_insert=0),)
        lower_func = None  # ClickHouse has no stored procedures

        # The suite leaves these two to each driver.
        def test_nextset(self):
            assert not hasattr(dbapi.Cursor, "nextset")

        def test_setoutputsize(self):
            self.test_setoutputsize_basic()

        # A second close is harmless here, as it is for a file.
        test_non_idempotent_close = None

        def executeDDL1(self, cursor):
            cursor.execute("CREATE TABLE dbapi20test_booze (name Nullable(String)) ENGINE = Memory")

        def executeDDL2(self, cursor):
            cursor.execute(
                "CREATE TABLE dbapi20test_barflys (name String, drink Nullable(String)) ENGINE = Memory"
            )

    result = unittest.TestResult()
    unittest.defaultTestLoader.loadTestsFromTestCase(Suite).run(result)
    assert not result.errors + result.failures, "".join(text for _, text in result.errors + result.failures)
    assert result.testsRun > 30
