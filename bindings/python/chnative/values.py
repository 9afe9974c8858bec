"""Values for which Python has no type of its own."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any, SupportsIndex


@dataclass(frozen=True)
class Typed:
    """A value with its ClickHouse type, for a Variant, a Dynamic or a DB-API parameter."""

    value: Any
    type: str


class NanoDatetime(datetime):
    """A datetime that is `nanosecond` (1 to 999) later. Comparisons and arithmetic leave that out."""

    nanosecond: int = 0

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanosecond={self.nanosecond})"

    def __reduce_ex__(self, protocol: SupportsIndex) -> tuple[Any, ...]:
        return (*super().__reduce_ex__(protocol), vars(self))


class NanoTimedelta(timedelta):
    """A timedelta that is `nanoseconds` (1 to 999) longer. Comparisons and arithmetic leave that out."""

    nanoseconds: int = 0

    def __repr__(self) -> str:
        return f"{super().__repr__()[:-1]}, nanoseconds={self.nanoseconds})"

    def __reduce__(self) -> tuple[Any, ...]:
        return (*super().__reduce__(), vars(self))
