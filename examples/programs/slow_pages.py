"""Finds the slowest pages in a result of any size, by streaming it through DuckDB under a memory cap.

    python slow_pages.py URL 'SELECT page, milliseconds, agent FROM requests' [--megabytes 512]

The query must give the columns `page` and `milliseconds`.
"""

import argparse
import resource
import sys

import duckdb

import chnative

ANALYSIS = """
    SELECT page, count(*) AS requests, avg(milliseconds) AS mean, max(milliseconds) AS worst
    FROM requests GROUP BY page ORDER BY mean DESC, page LIMIT 10
"""


def slowest_pages(url: str, sql: str, megabytes: int) -> list[tuple[str, int, float, float]]:
    # The kernel holds the whole process to the cap. DuckDB spills to disk past its share.
    resource.setrlimit(resource.RLIMIT_DATA, (megabytes << 20, megabytes << 20))
    config = {"memory_limit": f"{megabytes // 4}MiB", "threads": "1"}
    with chnative.connect(url, compression="lz4") as conn, duckdb.connect(config={**config}) as local:
        local.register("requests", conn.query(sql))
        return local.execute(ANALYSIS).fetchall()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("url")
    parser.add_argument("sql")
    parser.add_argument("--megabytes", type=int, default=512)
    options = parser.parse_args()
    try:
        pages = slowest_pages(options.url, options.sql, options.megabytes)
    except (chnative.Error, duckdb.Error) as error:
        sys.exit(f"slow_pages: {error}")
    for page, requests, mean, worst in pages:
        print(f"{page!r}\t{requests}\t{mean:.1f}\t{worst}")


if __name__ == "__main__":
    main()
