"""The dialect `clickhouse+chnative://` for SQLAlchemy 2, blocking and asyncio."""

from sqlalchemy.dialects import registry
from sqlalchemy.exc import NoSuchModuleError

from chnative.sqlalchemy import types
from chnative.sqlalchemy.dialect import AsyncDialect, Dialect
from chnative.sqlalchemy.selects import Select, element_of, select

__all__ = ["AsyncDialect", "Dialect", "Select", "element_of", "select", "types"]

# An installed wheel has an entry point for this, but a copy of the package has none.
registry.register("clickhouse.chnative", __name__, "Dialect")

# Options such as clickhouse_engine are looked up by the bare name, which another package may own.
try:
    registry.load("clickhouse")
except NoSuchModuleError:
    registry.register("clickhouse", __name__, "Dialect")
