"""ClickHouse's own clauses of SELECT."""

from __future__ import annotations

from typing import Any

import sqlalchemy as sa
from sqlalchemy.sql import roles
from sqlalchemy.sql.elements import ClauseList

_ARRAY_JOIN = "chnative_array_join"


class LimitBy(ClauseList, roles.StatementOptionRole):
    """Its count, then its columns. It is kept among the suffixes, which the ORM and the cache follow."""

    inherit_cache = True


def element_of(array: Any, name: str) -> sa.ColumnElement[Any]:
    """The column that `Select.array_join` makes of an array's elements."""
    element = sa.column(name, getattr(array.type, "item_type", None))
    return sa.Function(_ARRAY_JOIN, array).table_valued(element, name=name).c[name]


def joined_array(source: Any) -> Any:
    """The array of a FROM that `element_of` has made, and None for any other."""
    function = getattr(source, "element", None)
    return function.clauses if isinstance(function, sa.Function) and function.name == _ARRAY_JOIN else None


class Select(sa.Select[Any]):
    inherit_cache = True

    def final(self, *tables: Any) -> Select:
        """Reads these tables or mapped classes with FINAL. With none, the first of the FROM."""
        first: Any = self.get_final_froms()[0]
        while isinstance(first, sa.Join):
            first = first.left
        for table in tables or [first]:
            self = self.with_hint(table, "FINAL", "clickhouse")
        return self

    def settings(self, **settings: Any) -> Select:
        """Server settings, for the statement that is executed."""
        return self.execution_options(
            settings={**self.get_execution_options().get("settings", {}), **settings}
        )

    def array_join(self, element: Any, *, left: bool = False) -> Select:
        return self.join(element.table, sa.true(), isouter=left)

    def limit_by(self, count: int, *columns: Any) -> Select:
        clause: Any = LimitBy(sa.literal(count), *columns)
        return self.suffix_with(clause)


def select(*entities: Any) -> Select:
    return Select(*entities)
