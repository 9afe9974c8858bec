"""Blocks and results as the library's text, with Python's time zone rules."""

import re
from datetime import datetime, timedelta, timezone
from zoneinfo import ZoneInfo

from support.calls import call_with_status, chn
from support.library import ffi

EPOCH = datetime(1970, 1, 1, tzinfo=timezone.utc)


def utc_offset(zone, unix_seconds):
    if fixed := re.fullmatch(r"Fixed/UTC([+-])(\d\d):(\d\d):(\d\d)", zone):
        return int(fixed[1] + "1") * (int(fixed[2]) * 3600 + int(fixed[3]) * 60 + int(fixed[4]))
    moment = EPOCH + timedelta(seconds=unix_seconds)
    return int(moment.astimezone(ZoneInfo(zone)).utcoffset().total_seconds())


def block_text(block, default_zone="UTC", style=chn.TEXT_TSV):
    """A line for each row, as bytes."""

    @ffi.callback("chn_zone_fn", error=chn.ERR_CALLBACK)
    def rules(_context, zone, unix_seconds, offset):
        offset[0] = utc_offset(ffi.string(zone).decode() or default_zone, unix_seconds)
        return chn.OK

    with chn.formatter_new(style, rules, None) as formatter:
        return formatter.rows(block, 0, block.rows()).encode(errors="surrogateescape")


def result_text(result, mask=chn.EVENT_DATA | chn.EVENT_TOTALS | chn.EVENT_EXTREMES):
    """What the server would send as TabSeparated: the rows, and after blank lines the totals and extremes."""
    parts = []
    with result:
        while True:
            status, (event, block) = call_with_status("chn_result_next", result, mask)
            if status == chn.DONE:
                return b"".join(parts)
            if status == chn.OK:
                parts.append(b"" if event == chn.EVENT_DATA else b"\n")
                parts.append(block_text(block, result.text(chn.RESULT_TIME_ZONE) or "UTC"))
