"""Uses an unpacked wheel, whose folder is the argument, in a Python that has no other package."""

import asyncio
import datetime
import decimal
import importlib
import os
import sys
import uuid

sys.path.insert(0, sys.argv[1])
chnative = importlib.import_module("chnative")
aio = importlib.import_module("chnative.aio")

URL = os.environ["CHN_TEST_URL"]
COLUMNS = (
    "n Int64, s String, t DateTime64(3, 'Asia/Seoul'), d Decimal(18, 2), u UUID, m Map(String, Array(UInt64))"
)
MOMENT = datetime.datetime(1969, 7, 20, 20, 17, 40, 500_000, datetime.timezone.utc)
ROW = (-(2**62), "안녕", MOMENT, decimal.Decimal("1.25"), uuid.UUID(int=2**100), {"k": [2**64 - 1]})

for url in (URL, os.environ["CHN_TEST_HTTP_URL"]):
    with chnative.connect(url, compression="zstd") as conn:
        conn.execute(f"CREATE TEMPORARY TABLE t ({COLUMNS})")
        conn.insert("t", [ROW] * 1000)
        assert conn.query("SELECT * FROM t").fetchall() == [ROW] * 1000
        shown = conn.query("SELECT toString(t) FROM t WHERE s = ? LIMIT 1", ["안녕"]).fetchall()
        assert shown == [("1969-07-21 05:17:40.500",)]


async def answer():
    async with aio.connect(URL) as conn:
        return await (await conn.query("SELECT 42 + sleep(0.1)")).fetchall()


assert asyncio.SelectorEventLoop().run_until_complete(answer()) == [(42,)]
if sys.platform == "win32":
    try:
        asyncio.run(answer())
    except chnative.InterfaceError as error:
        assert "SelectorEventLoop" in str(error)
    else:
        sys.exit("the default event loop was not refused")
