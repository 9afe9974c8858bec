"""Work that goes row by row, beside the clients that people use for it."""

from collections.abc import Sequence
from dataclasses import replace

from bench.contenders import Contender, build_bindings, build_go_peer, build_rust_peer
from bench.report import ABSENT, number, table
from bench.runner import Entry, Runner
from bench.workloads import Job
from devtool.shell import say


def compare_rows(runner: Runner, ours: Contender, peers: Sequence[Contender]) -> str:
    workloads = runner.workloads
    jobs = {
        "Variant, Dynamic and JSON, read": workloads.read_generated("hard"),
        "Variant, Dynamic and JSON, inserted": workloads.insert_generated("hard"),
        "1,000 inserts of 10 rows": workloads.small_inserts(),
    }
    rows = [_compare(runner, label, job, [ours, *peers]) for label, job in jobs.items()]
    return table(["CPU seconds", "Rows", ours.name, "clickhouse-go", "peer ÷ ours"], rows)


def compare_structs(runner: Runner) -> str:
    rust, go = build_bindings()
    crate = build_rust_peer()
    pairs = [(go, build_go_peer("clickhouse-go")), (rust, crate)]
    jobs = {
        "read": runner.workloads.read_generated("events"),
        "inserted": runner.workloads.insert_generated("events"),
    }
    rows = [
        _compare(runner, f"{ours.name}, {label}; {peer.name} {peer.version}", job, [ours, peer])
        for ours, peer in pairs
        for label, job in jobs.items()
    ]
    by_slices = replace(rust, command=(*rust.command, "--slices"))
    label = f"Rust, inserted from slices; {crate.name} {crate.version}"
    rows.append(_compare(runner, label, jobs["inserted"], [by_slices, crate]))
    return table(["CPU seconds", "Rows", "libchnative", "peer", "peer ÷ ours"], rows)


def _compare(runner: Runner, label: str, job: Job, contenders: Sequence[Contender]) -> list[str]:
    say(label)
    found = runner.compare({contender.name: Entry(contender, job) for contender in contenders})
    ours, *peers = (figures.cpu for figures in found.values())
    beside = [number(peers[0]), f"**{peers[0] / ours:.2f}**"] if peers else [ABSENT, ABSENT]
    return [label, f"{job.rows:,}", number(ours), *beside]
