"""Statements in ClickHouse's SQL."""

from __future__ import annotations

from collections import defaultdict
from typing import Any

from sqlalchemy import exc, literal_column
from sqlalchemy.sql import compiler, selectable

from chnative._abi import QUOTE_IDENTIFIER
from chnative._builder import quote
from chnative.sqlalchemy.generic_types import or_null
from chnative.sqlalchemy.selects import LimitBy, joined_array
from chnative.sqlalchemy.types import Native

_KEYWORDS = (
    "anti array asof database final format global index interval key prewhere projection "
    "sample semi settings top"
)


class NamePreparer(compiler.IdentifierPreparer):
    reserved_words = compiler.RESERVED_WORDS | set(_KEYWORDS.split()) | {"inf", "nan", "values", "window"}

    def __init__(self, dialect: Any) -> None:
        super().__init__(dialect, initial_quote="`", escape_quote="`")

    def _escape_identifier(self, value: str) -> str:
        return quote(value, QUOTE_IDENTIFIER)[1:-1].replace("%", "%%")


class StatementCompiler(compiler.SQLCompiler):
    """`settings` are those under which the server gives the statement its meaning in standard SQL."""

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        self.settings: dict[str, object] = {}
        self._changed_table: Any = None
        super().__init__(*arguments, **keywords)

    def render_literal_value(self, value: Any, type_: Any) -> str:
        text = super().render_literal_value(value, type_)
        return text.replace("\\", "\\\\") if text.startswith("'") else text

    def visit_column(self, column: Any, *arguments: Any, **keywords: Any) -> str:
        table = column.table
        if table is not None and (joined_array(table) is not None or table == self._changed_table):
            keywords["include_table"] = False
        return super().visit_column(column, *arguments, **keywords)

    def visit_cast(self, cast: Any, **keywords: Any) -> str:
        spelling = self.dialect.type_compiler_instance.process(cast.type)
        spelling = spelling if isinstance(cast.type, Native) else or_null(spelling)
        return f"CAST({self.process(cast.clause, **keywords)} AS {spelling.replace('%', '%%')})"

    def visit_join(self, join: Any, asfrom: bool = False, from_linter: Any = None, **keywords: Any) -> Any:
        array = joined_array(join.right)
        if array is None:
            if join.isouter or join.full:
                self.settings["join_use_nulls"] = 1
            return super().visit_join(join, asfrom, from_linter, **keywords)  # type: ignore[no-untyped-call]
        left = self.process(join.left, asfrom=True, from_linter=from_linter, **keywords)
        element = f"{self.process(array, **keywords)} AS {self.preparer.quote(join.right.name)}"
        return f"{left} {'LEFT ' if join.isouter else ''}ARRAY JOIN {element}"

    def get_from_hint_text(self, table: Any, text: str | None) -> str | None:
        return text

    def _limits_by(self, select: Any, **keywords: Any) -> str:
        text = ""
        for suffix, _ in getattr(select, "_suffixes", ()):
            if isinstance(suffix, LimitBy):
                count, *columns = (self.process(clause, **keywords) for clause in suffix.clauses)
                text += f"\n LIMIT {count} BY {', '.join(columns)}"
        return text

    def _generate_prefixes(self, stmt: Any, prefixes: Any, **keywords: Any) -> Any:
        others = [prefix for prefix in prefixes if not isinstance(prefix[0], LimitBy)]
        is_placed = len(others) == len(prefixes) or stmt._has_row_limiting_clause
        text = super()._generate_prefixes(stmt, others, **keywords)  # type: ignore[no-untyped-call]
        return text if is_placed else f"{self._limits_by(stmt, **keywords)} {text}"

    def limit_clause(self, select: Any, **keywords: Any) -> str:
        clauses = {"LIMIT": select._limit_clause, "OFFSET": select._offset_clause}
        parts = (
            f"\n {word} {self.process(count, **keywords)}"
            for word, count in clauses.items()
            if count is not None
        )
        return self._limits_by(select, **keywords) + "".join(parts)

    def for_update_clause(self, select: Any, **_: Any) -> str:
        raise exc.CompileError("ClickHouse has no row locks, and so no FOR UPDATE")

    def visit_compound_select(self, compound: Any, **keywords: Any) -> Any:  # type: ignore[override]
        # The server would apply these to the last SELECT alone.
        if not (compound._order_by_clauses or compound._has_row_limiting_clause):
            return super().visit_compound_select(compound, **keywords)  # type: ignore[no-untyped-call]
        inner = self.process(compound.order_by(None).limit(None).offset(None), **keywords)
        self.stack.append(
            {
                "correlate_froms": set(),
                "asfrom_froms": set(),
                "selectable": compound,
                "compile_state": compound._compile_state_factory(compound, self),
            }
        )
        keywords["include_table"] = False
        tail = self.order_by_clause(compound, **keywords)  # type: ignore[no-untyped-call]
        self.stack.pop()
        return f"SELECT * FROM ({inner}){tail}{self.limit_clause(compound, **keywords)}"

    compound_keywords = {  # noqa: RUF012
        keyword: keyword.value if keyword.value.endswith("ALL") else f"{keyword.value} DISTINCT"
        for keyword in selectable._CompoundSelectKeyword
    }

    def visit_empty_set_expr(self, element_types: Any, **_: Any) -> str:
        return f"SELECT {', '.join(['NULL'] * max(1, len(element_types)))} WHERE 0"

    def visit_regexp_match_op_binary(self, binary: Any, operator: Any, **keywords: Any) -> str:
        return f"match({self.process(binary.left, **keywords)}, {self.process(binary.right, **keywords)})"

    def visit_not_regexp_match_op_binary(self, binary: Any, operator: Any, **keywords: Any) -> str:
        return f"NOT {self.visit_regexp_match_op_binary(binary, operator, **keywords)}"

    def visit_regexp_replace_op_binary(self, binary: Any, operator: Any, **keywords: Any) -> str:
        return (
            f"replaceRegexpAll({self.process(binary.left, **keywords)}, "
            f"{self.process(binary.right, **keywords)})"
        )

    def visit_getitem_binary(self, binary: Any, operator: Any, **keywords: Any) -> str:
        return f"{self.process(binary.left, **keywords)}[{self.process(binary.right, **keywords)}]"

    def visit_update(self, update_stmt: Any, *arguments: Any, **keywords: Any) -> str:
        text = super().visit_update(self._mutation(update_stmt), *arguments, **keywords)
        table = self.preparer.format_table(update_stmt.table)
        return text.replace(f"UPDATE {table} SET", f"ALTER TABLE {table} UPDATE", 1)

    def visit_delete(self, delete_stmt: Any, *arguments: Any, **keywords: Any) -> str:
        text: str = super().visit_delete(self._mutation(delete_stmt), *arguments, **keywords)  # type: ignore[no-untyped-call]
        table = self.preparer.format_table(delete_stmt.table)
        return text.replace(f"DELETE FROM {table}", f"ALTER TABLE {table} DELETE", 1)

    def _mutation(self, statement: Any) -> Any:
        self.settings["mutations_sync"] = 2
        self._changed_table = statement.table
        return statement if statement._where_criteria else statement.where(literal_column("1"))


class DDLCompiler(compiler.DDLCompiler):
    """A table's primary key is its sorting key, unless it names one. ClickHouse enforces no keys."""

    def _expression(self, expression: Any) -> str:
        if isinstance(expression, list | tuple):
            return f"({', '.join(map(self._expression, expression))})" if expression else "tuple()"
        if isinstance(expression, str):
            return expression.replace("%", "%%")
        return self.sql_compiler.process(expression, include_table=False, literal_binds=True)

    def _string(self, text: str) -> str:
        return quote(text).replace("%", "%%")

    def column_type(self, column: Any) -> str:
        spelling = self.dialect.type_compiler_instance.process(column.type, type_expression=column)
        # A Column is nullable unless it is told otherwise, which ClickHouse's own types and keys are not.
        is_exact = isinstance(column.type, Native) or _is_in_key(column)
        takes_null = column._user_defined_nullable is True if is_exact else column.nullable
        return self._expression(or_null(spelling) if takes_null else spelling)

    def get_column_specification(self, column: Any, **_: Any) -> str:
        text = f"{self.preparer.format_column(column)} {self.column_type(column)}"
        if (default := self.get_column_default_string(column)) is not None:
            text += f" DEFAULT {default}"
        if column.computed is not None:
            kind = "ALIAS" if column.computed.persisted is False else "MATERIALIZED"
            text += f" {kind} {self._expression(column.computed.sqltext)}"
        if column.comment:
            text += f" COMMENT {self._string(column.comment)}"
        if codec := column.dialect_options["clickhouse"].get("codec"):
            text += f" CODEC({self._expression(codec)})"
        return text

    def post_create_table(self, table: Any) -> str:
        options = defaultdict(lambda: None, table.dialect_options["clickhouse"])
        engine = options["engine"] or "MergeTree"
        if options["order_by"] is None and "MergeTree" in engine and "ORDER BY" not in engine.upper():
            options["order_by"] = list(table.primary_key)
        text = f" ENGINE = {self._expression(engine)}"
        for name in ("partition_by", "primary_key", "order_by", "sample_by", "ttl"):
            if options[name] is not None:
                text += f" {name.upper().replace('_', ' ')} {self._expression(options[name])}"
        if settings := options["settings"]:
            pairs = (
                f"{self.preparer.quote(name)} = {self._string(str(value))}"
                for name, value in settings.items()
            )
            text += f" SETTINGS {', '.join(pairs)}"
        return text + (f" COMMENT {self._string(table.comment)}" if table.comment else "")

    def _no_constraint(self, *_: Any, **__: Any) -> Any:
        return None

    visit_primary_key_constraint = visit_foreign_key_constraint = visit_unique_constraint = _no_constraint

    def visit_check_constraint(self, constraint: Any, **_: Any) -> str:
        place = sorted(constraint.table.constraints, key=lambda other: other._creation_order).index(
            constraint
        )
        name = self.preparer.format_constraint(constraint) if constraint.name else None
        return f"CONSTRAINT {name or f'check_{place}'} CHECK {self._expression(constraint.sqltext)}"

    def visit_create_index(self, create: Any, *_: Any, **__: Any) -> str:
        index = create.element
        options = index.dialect_options["clickhouse"]
        table = self.preparer.format_table(index.table)
        return (
            f"ALTER TABLE {table} ADD INDEX "
            f"{'IF NOT EXISTS ' * create.if_not_exists}"
            f"{self.preparer.format_index(index)} {self._expression(list(index.expressions))} "
            f"TYPE {self._expression(options['type'])} GRANULARITY {options['granularity']:d}"
        )

    def visit_drop_index(self, drop: Any, **_: Any) -> str:
        table, name = self.preparer.format_table(drop.element.table), self.preparer.format_index(drop.element)
        return f"ALTER TABLE {table} DROP INDEX {'IF EXISTS ' * drop.if_exists}{name}"

    def visit_create_schema(self, create: Any, **_: Any) -> str:
        name = self.preparer.format_schema(create.element)
        return f"CREATE DATABASE {'IF NOT EXISTS ' * create.if_not_exists}{name}"

    def visit_drop_schema(self, drop: Any, **_: Any) -> str:
        return f"DROP DATABASE {'IF EXISTS ' * drop.if_exists}{self.preparer.format_schema(drop.element)}"

    def visit_set_table_comment(self, create: Any, **_: Any) -> str:
        return (
            f"ALTER TABLE {self.preparer.format_table(create.element)} MODIFY COMMENT "
            f"{self._string(create.element.comment)}"
        )

    def visit_drop_table_comment(self, drop: Any, **_: Any) -> str:
        return f"ALTER TABLE {self.preparer.format_table(drop.element)} MODIFY COMMENT ''"

    def visit_set_column_comment(self, create: Any, **_: Any) -> str:
        column = create.element
        table, name = self.preparer.format_table(column.table), self.preparer.format_column(column)
        return f"ALTER TABLE {table} COMMENT COLUMN {name} {self._string(column.comment or '')}"


def _is_in_key(column: Any) -> bool:
    options = column.table.dialect_options["clickhouse"] if column.table is not None else {}
    keys = [options.get(name) for name in ("order_by", "primary_key", "partition_by")]
    parts = [part for key in keys for part in (key if isinstance(key, list | tuple) else [key])]
    return any(getattr(part, "name", part) == column.name for part in parts)
