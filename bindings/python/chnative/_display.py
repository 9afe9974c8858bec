"""Results as tables, for notebooks."""

import html
from collections.abc import Sequence
from typing import Any

SHOWN_ROWS = 20
_SHOWN_LETTERS = 100


def html_table(
    names: Sequence[str], types: Sequence[str], rows: Sequence[Sequence[Any]], total: int | None
) -> str:
    """`total` is None if the number of rows is not known yet."""
    heads = (
        f"{_text(name)}<br><small>{_text(type_)}</small>" for name, type_ in zip(names, types, strict=True)
    )
    head = "".join(f"<th>{text}</th>" for text in heads)
    body = "".join(f"<tr>{''.join(f'<td>{_text(value)}</td>' for value in row)}</tr>" for row in rows)
    count = f"{total} rows" if total == len(rows) else f"the first {len(rows)} rows"
    count += f" of {total}" if total is not None and total != len(rows) else ""
    return f"<table><thead><tr>{head}</tr></thead><tbody>{body}</tbody></table><p>{count}</p>"


def _text(value: Any) -> str:
    if value is None:
        return "<i>NULL</i>"
    text = str(value)
    shown = text if len(text) <= _SHOWN_LETTERS else f"{text[:_SHOWN_LETTERS]}…"
    return html.escape(shown.encode(errors="backslashreplace").decode())
