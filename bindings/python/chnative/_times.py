"""Dates, times and durations, to and from counts of days and ticks."""

import functools
import operator
import re
import zoneinfo
from datetime import date, datetime, time, timedelta, timezone, tzinfo
from typing import Any

from chnative._types import Type
from chnative.errors import DataError
from chnative.values import NanoDatetime, NanoTimedelta

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)
EPOCH_DAY = EPOCH.toordinal()
SECOND = 10**9

_MICROSECOND = timedelta(microseconds=1)
_FIXED_ZONE = re.compile(r"Fixed/UTC([+-])(\d\d):(\d\d):(\d\d)")
_FRACTION = re.compile(r"(?<=:\d\d)[.,](\d+)")


@functools.lru_cache(maxsize=1024)
def find_zone(name: str) -> tzinfo:
    if name in ("", "UTC", "Etc/UTC"):
        return timezone.utc
    if fixed := _FIXED_ZONE.fullmatch(name):
        offset = timedelta(hours=int(fixed[2]), minutes=int(fixed[3]), seconds=int(fixed[4]))
        return timezone(-offset if fixed[1] == "-" else offset)
    try:
        return zoneinfo.ZoneInfo(name)
    except (zoneinfo.ZoneInfoNotFoundError, ValueError, OSError):
        raise DataError(f"the time zone {name!r} is unknown here; installing tzdata may help") from None


def make_datetime(nanoseconds: int, zone: tzinfo) -> datetime:
    microseconds, rest = divmod(nanoseconds, 1000)
    moment = (EPOCH + _MICROSECOND * microseconds).astimezone(zone)
    if not rest:
        return moment
    exact = NanoDatetime(*moment.timetuple()[:6], moment.microsecond, zone, fold=moment.fold)
    exact.nanosecond = rest
    return exact


def make_timedelta(nanoseconds: int) -> timedelta:
    microseconds, rest = divmod(nanoseconds, 1000)
    if not rest:
        return _MICROSECOND * microseconds
    exact = NanoTimedelta(microseconds=microseconds)
    exact.nanoseconds = rest
    return exact


def count_days(value: Any) -> int:
    if isinstance(value, str):
        value = date.fromisoformat(value.strip())
    if isinstance(value, datetime) and (value.time() != time() or getattr(value, "nanosecond", 0) != 0):
        raise ValueError("its time of day would be lost")
    return value.toordinal() - EPOCH_DAY if isinstance(value, date) else _count(value, "a date")


def as_datetime(value: Any) -> tuple[datetime, int] | None:
    """A datetime and its odd nanoseconds (pandas has those too), if that is what the value stands for."""
    if isinstance(value, datetime):
        return value, getattr(value, "nanosecond", 0)
    if isinstance(value, date):
        return datetime.combine(value, time()), 0
    if not isinstance(value, str):
        return None
    # fromisoformat would drop the digits after the sixth.
    fraction = _FRACTION.search(value)
    digits = fraction[1].rstrip("0") if fraction else ""
    if len(digits) > 9:
        raise ValueError("it would lose precision")
    microsecond, rest = divmod(int(digits.ljust(9, "0")), 1000)
    whole = re.sub("Z$", "+00:00", _FRACTION.sub("", value.strip(), 1))
    return datetime.fromisoformat(whole).replace(microsecond=microsecond), rest


def count_datetime_ticks(type_: Type, default_zone: str, value: Any) -> int:
    """A naive datetime is a time in the column's zone, as text is to the server."""
    found = as_datetime(value)
    if found is None:
        return _count(value, "a datetime")
    moment, rest = found
    if moment.utcoffset() is None:
        moment = _localize(moment, find_zone(type_.time_zone or default_zone))
    return _whole_ticks(datetime.__sub__(moment, EPOCH) // _MICROSECOND * 1000 + rest, type_)


def count_duration_ticks(type_: Type, value: Any) -> int:
    if not type_.tick:
        return _count(value, "a count")
    if isinstance(value, time):
        if value.tzinfo is not None:
            raise ValueError("its time zone would be lost")
        value = datetime.combine(date.min, value) - datetime.min
    if not isinstance(value, timedelta):
        return _count(value, "a timedelta")
    microseconds = (value.days * 86400 + value.seconds) * 10**6 + value.microseconds
    return _whole_ticks(microseconds * 1000 + getattr(value, "nanoseconds", 0), type_)


def _localize(moment: datetime, zone: tzinfo) -> datetime:
    # Only in a gap is the offset after a change of clocks the greater one.
    before, after = (zone.utcoffset(moment.replace(fold=fold)) or timedelta() for fold in (0, 1))
    if before < after:
        raise ValueError(f"the clocks of {zone} skip that time")
    return moment.replace(tzinfo=zone)


def _whole_ticks(nanoseconds: int, type_: Type) -> int:
    ticks, rest = divmod(nanoseconds, type_.tick)
    if rest:
        raise ValueError("it would lose precision")
    return ticks


def _count(value: Any, expected: str) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__"):
        raise TypeError(f"{expected} is expected")
    return operator.index(value)
