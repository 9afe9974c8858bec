"""The Python binding beside other Python clients."""

import re
from collections.abc import Sequence

from bench.contenders import SOURCES, Contender
from bench.report import ABSENT, number, table
from bench.runner import Entry, Runner
from bench.workloads import Job, Workloads
from devtool import provision
from devtool.builds import MAIN
from devtool.shell import ROOT, say

OURS, CONNECT, CORE, DRIVER = "chnative", "clickhouse-connect", "clickhouse-connect-core", "clickhouse-driver"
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


def _job(workloads: Workloads, workload: str, form: str, share: float) -> Job:
    if form in ("arrow", "tiny"):
        return workloads.job(workload, share)
    return (workloads.insert_generated if workload == "insert" else workloads.read_generated)("ten", share)


def _contender(name: str, form: str) -> Contender:
    env = {"TZ": "UTC", **MAIN.user_environment()}
    program = [str(provision.PYTHON), str(SOURCES / "peers" / "python" / "client.py"), name, form]
    command = ("env", *(f"{variable}={value}" for variable, value in env.items()), *program)
    return Contender(name, command, scheme="http" if name in (CONNECT, CORE) else "clickhouse")
