"""The keywords that calls take, for type checkers."""

import os
from collections.abc import Callable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Literal, TypeAlias, TypedDict

if TYPE_CHECKING:
    from chnative._block import Block
    from chnative._session import Progress

OptionValue: TypeAlias = str | bytes | int | float | os.PathLike[str] | None
Settings: TypeAlias = Mapping[str, OptionValue | Mapping[str, OptionValue]]
Params: TypeAlias = Mapping[str, Any] | Sequence[Any]


class InsertKeywords(TypedDict, total=False):
    settings: Settings | None
    on_progress: "Callable[[Progress], object] | None"
    query_id: str | None
    operation_timeout_ms: int | float | str | None
    receive_data_timeout_ms: int | float | str | None
    compression: str | bool | None
    deduplication_token: str | None
    quota_key: str | None
    traceparent: str | None
    tracestate: str | None
    client_agent: str | None
    script_query_number: int | None
    script_line_number: int | None
    query_kind: str | None
    stage: str | None
    initial_user: str | None
    initial_query_id: str | None
    initial_address: str | None
    initial_time_us: int | None
    distributed_depth: int | None
    internal: bool | None
    forwarded_jwt: str | None
    external_role: str | None
    current_role: str | None


class ExecuteKeywords(InsertKeywords, total=False):
    on_log: "Callable[[Block], object] | None"
    markers: str | None


class QueryKeywords(ExecuteKeywords, total=False):
    strings: Literal["str", "bytes"]
    arrow_strings: str | None
    arrow_dynamic: str | None
    arrow_variant: str | None
    arrow_numbers: str | None
    arrow_lossless: bool | None
