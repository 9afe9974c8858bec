"""The queries of tests/data/select.jsonl, which between them cover every type and serialization."""

import json
from dataclasses import dataclass

import pytest

from support.calls import chn
from support.library import ROOT


@dataclass(frozen=True)
class Case:
    name: str
    setup: list[str]
    query: str
    settings: dict[str, str]

    def prepare(self, db):
        """Creates the tables that the query reads."""
        for statement in self.setup:
            db.http(statement, **self.settings)

    def answer(self, db, output_format="TabSeparated", **settings):
        """The server's own output, fetched without the library."""
        return db.http(self.query, **(self.settings | settings), default_format=output_format)

    def start(self, conn):
        """The query's result, through the library."""
        query = chn.query_new(self.query)
        for name, value in self.settings.items():
            query.set(f"setting.{name}", value)
        return conn.start_query(query, None)


CASES = [Case(**json.loads(line)) for line in (ROOT / "tests/data/select.jsonl").read_bytes().splitlines()]

# Runs a test once for each case, as its argument `case`.
each_case = pytest.mark.parametrize("case", CASES, ids=lambda case: case.name)

# For tables that hold the results of the cases.
STORAGE_SETTINGS = {
    "allow_suspicious_fixed_string_types": 1,
    "allow_suspicious_low_cardinality_types": 1,
    "allow_suspicious_variant_types": 1,
    "enable_nullable_tuple_type": 1,
    "flatten_nested": 0,
}
# No table can have a column of type Nothing.
NOT_STORABLE = {"nothing-null-and-empty-literals", "tuple-unnamed-and-single"}
