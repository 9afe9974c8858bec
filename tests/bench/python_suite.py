"""The Python binding and the ADBC driver, beside their peers."""

import re
from collections.abc import Sequence
from pathlib import Path

from bench.contenders import SOURCES, Contender
from bench.report import ABSENT, number, table
from bench.runner import Entry, Runner
from bench.workloads import Job, Workloads
from devtool import provision
from devtool.builds import MAIN
from devtool.shell import ROOT, say

OURS, CONNECT, CORE, DRIVER = "chnative", "clickhouse-connect", "clickhouse-connect-core", "clickhouse-driver"
OFFICIAL_ADBC = "official-adbc"
REPEATS = 3
# The share of a workload's rows that each is given, by the workload and the form of the data.
ALL = (OURS, CONNECT, CORE, DRIVER)
SHARES = {
    "arrow": {OURS: 0.1, CONNECT: 0.1, DRIVER: 0.005},
    "rows": dict.fromkeys(ALL, 0.3),
    "pandas": dict.fromkeys((OURS, CONNECT, CORE), 0.3),
    "tiny": dict.fromkeys(ALL, 0.2),
}
CASES = [
    ("mixed into pyarrow, plain", "mixed", "arrow", "none"),
    ("mixed into pyarrow, LZ4", "mixed", "arrow", "lz4"),
    ("mixed from pyarrow, plain", "insert", "arrow", "none"),
    ("mixed from pyarrow, LZ4", "insert", "arrow", "lz4"),
    ("ten columns to tuples", "mixed", "rows", "none"),
    ("ten columns from tuples", "insert", "rows", "none"),
    ("ten columns to pandas", "mixed", "pandas", "none"),
    ("ten columns from pandas", "insert", "pandas", "none"),
    ("`SELECT 1`, a million times", "tiny", "tiny", "none"),
]


def compare_python(runner: Runner, workloads: Sequence[str], compressions: Sequence[str]) -> str:
    provision.require("test", "bench-python")
    pins = dict(re.findall(r"(\S+)==(\d\S*)", (ROOT / "tools/requirements/bench-python.pip").read_text()))
    peers = [CONNECT, CORE, DRIVER]
    rows = []
    for label, workload, form, compression in CASES:
        if workload not in workloads or compression not in compressions:
            continue
        say(label)
        entries = {
            name: Entry(_contender(name, form), _job(runner.workloads, workload, form, share), compression)
            for name, share in SHARES[form].items()
        }
        # In the place of a largest block, these contenders print the CPU microseconds of the job alone.
        found = runner.compare(entries, REPEATS)
        cpu = {name: figures.largest_block / entries[name].job.rows for name, figures in found.items()}
        best = min(cpu[name] for name in peers if name in cpu)
        cells = [number(cpu[name]) if name in cpu else ABSENT for name in (OURS, *peers)]
        rows.append([label, *cells, f"**{best / cpu[OURS]:.2f}**"])
    header = [OURS, *(f"{name} {pins[name]}" for name in peers), "best peer ÷ ours"]
    return table(["CPU seconds a million rows", *header], rows)


def compare_adbc(runner: Runner, official: Path | None) -> str:
    provision.require("test")
    contenders = {"Python package": _contender(OURS, "arrow"), "ADBC driver": _contender("adbc", "arrow")}
    if official:
        contenders["official driver"] = _contender(OFFICIAL_ADBC, "arrow", BENCH_ADBC_DRIVER=str(official))
    rows = []
    for label, workload, form, compression in CASES:
        if form != "arrow":
            continue
        job = _job(runner.workloads, workload, form, SHARES[form][OURS])
        found = runner.compare({name: Entry(each, job, compression) for name, each in contenders.items()})
        package, driver, *others = (figures.largest_block / job.rows for figures in found.values())
        ratios = [f"{driver / package:.2f}", *(f"**{cpu / driver:.2f}**" for cpu in others)]
        rows.append([label, *map(number, (package, driver, *others)), *ratios])
    ratio_names = ["driver ÷ package", *(["official ÷ ours"] if official else [])]
    return table(["CPU seconds a million rows", *contenders, *ratio_names], rows)


def _job(workloads: Workloads, workload: str, form: str, share: float) -> Job:
    if form in ("arrow", "tiny"):
        return workloads.job(workload, share)
    return (workloads.insert_generated if workload == "insert" else workloads.read_generated)("ten", share)


def _contender(name: str, form: str, **variables: str) -> Contender:
    env = {"TZ": "UTC", **MAIN.user_environment(), **variables}
    program = [str(provision.PYTHON), str(SOURCES / "peers" / "python" / "client.py"), name, form]
    command = ("env", *(f"{variable}={value}" for variable, value in env.items()), *program)
    return Contender(name, command, scheme="http" if name in (CONNECT, CORE, OFFICIAL_ADBC) else "clickhouse")
