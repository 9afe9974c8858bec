"""The comparisons. Each method named in SUITES measures one, and returns its tables."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

from bench.contenders import PEER_REVISION, Contender, build_bindings, through_gateway
from bench.python_suite import compare_adbc, compare_python
from bench.report import ABSENT, megabytes, number, table
from bench.row_suites import compare_rows, compare_structs
from bench.runner import Entry, Figures, Runner
from bench.workloads import Job, counting_job
from devtool.shell import say

SUITES = (
    "peers",
    "codecs",
    "live",
    "memory",
    "tls",
    "shapes",
    "rows",
    "structs",
    "connections",
    "http",
    "linear",
    "languages",
    "python",
    "adbc",
    "gateway",
)
READS = ("numbers", "strings", "mixed")
BULK = (*READS, "insert")
CODEC_NAMES = {"none": "plain", "lz4": "LZ4", "zstd": "ZSTD"}
# The comparisons after the first run on this share of the rows.
PART = 0.2
FLOOR = "bare socket"
AT_PEER_REVISION = f"at {PEER_REVISION}"


@dataclass
class Suites:
    runner: Runner
    ours: Contender
    rivals: Sequence[Contender]
    only_workloads: Sequence[str]
    only_compression: Sequence[str]
    official_adbc: Path | None
    chart: dict[str, dict[str, float]] = field(default_factory=dict)

    def peers(self) -> str:
        older = replace(self.ours.with_options(max_revision=PEER_REVISION), name=AT_PEER_REVISION)
        clients = [self.ours, older, *self.rivals]
        names = [*(client.name for client in clients), FLOOR]
        times, memory = [], []
        for label, workload, compression in self._cases((*BULK, "tiny"), tuple(CODEC_NAMES)):
            shares = {c: 1 if workload == "tiny" else c.share for c in clients}
            entries = {c.name: Entry(c, self._job(workload, shares[c]), compression) for c in clients}
            entries[FLOOR] = replace(entries[self.ours.name], route="floor")
            found = self.runner.compare(entries)
            # Seconds for the whole workload, or microseconds for one tiny query.
            rows = 1e6 if workload == "tiny" else entries[FLOOR].job.rows
            cpu = {name: figures.cpu * rows / entries[name].job.rows for name, figures in found.items()}
            ours = cpu[self.ours.name]
            best = min((cpu[rival.name] for rival in self.rivals if rival.name in cpu), default=None)
            leads = [f"**{best / cpu[c.name]:.2f}**" if best else ABSENT for c in (self.ours, older)]
            ratios = [*leads, f"{ours / cpu[FLOOR]:.2f}"]
            title = f"{label} (µs a query)" if workload == "tiny" else label
            times.append([title, *(number(cpu[name]) if name in cpu else ABSENT for name in names), *ratios])
            memory.append(
                [label, *(_memory(found[name]) if name in found else ABSENT for name in names[:-1])]
            )
            self.chart[title] = {name: value for name, value in cpu.items() if name != AT_PEER_REVISION}
        return "\n\n".join(
            [
                table(["CPU seconds", *names, "best peer ÷ ours", AT_PEER_REVISION, "ours ÷ bare"], times),
                table(["Peak MB / page faults", *names[:-1]], memory),
            ]
        )

    def live(self) -> str:
        clients = [self.ours, *self.rivals]
        names = [*(client.name for client in clients), f"{self.ours.name}, replay"]
        rows = []
        for label, workload, _ in self._cases(BULK, ("none",)):
            entries = {
                c.name: Entry(c, self._job(workload, min(PART / 2, c.share)), route="live") for c in clients
            }
            entries[names[-1]] = replace(entries[self.ours.name], route="replay")
            found = self.runner.compare(entries, repeats=3)
            speeds = {name: number(entries[name].job.rows / found[name].wall / 1e6) for name in found}
            rows.append([label, *(speeds.get(name, ABSENT) for name in names)])
        return table(["Million rows a second, wall", *names], rows)

    def memory(self) -> str:
        rows = []
        for label, workload, compression in self._cases(BULK, ("none", "lz4")):
            jobs = [self._job(workload, share) for share in (PART / 10, PART)]
            few, many = self._measure(*(Entry(self.ours, job, compression) for job in jobs))
            block = megabytes(many.largest_block) if many.largest_block else ABSENT
            rows.append([label, f"{jobs[0].rows:,}", _memory(few), _memory(many), block])
        [base] = self._measure(Entry(self.ours, replace(self._job("tiny"), count=1)))
        rows.append(["one `SELECT 1`", "1", _memory(base), ABSENT, ABSENT])
        return table(
            ["Workload", "Rows", "Peak MB / faults", "At ten times the rows", "Largest block, MB"], rows
        )

    def linear(self) -> str:
        scaled = self.runner.workloads.scaled
        rows = []
        for label, size, make in [
            ("rows in one block", scaled(1_000_000), _one_block_of_rows),
            ("columns", 1_000, lambda columns: _wide(columns, scaled(2_000))),
            ("JSON paths", 100, lambda paths: _json(paths, scaled(5_000))),
            ("nesting depth", 20, lambda depth: _deep(depth, scaled(100_000))),
        ]:
            say(label)
            found = self._measure(Entry(self.ours, make(size)), Entry(self.ours, make(10 * size)))
            rows.append(_growth(f"{size:,} {label}", *found))
        size = scaled(55_000_000)
        say("one huge block")
        roomy = self.ours.with_options(max_block_rows=2**30, max_block_bytes=2**33)
        jobs = [counting_job("number", "number", n, _one_block(n)) for n in (size, 10 * size)]
        # Live, because a recording would double the memory that this takes.
        found = self._measure(*(Entry(roomy, job, route="live") for job in jobs), repeats=1)
        rows.append(_growth(f"{size * 8 / 2**30:.2f} GiB in one block", *found))
        return table(
            ["Size", "CPU seconds", "At ten times", "Ratio", "Peak MB", "At ten times", "Ratio"], rows
        )

    def codecs(self) -> str:
        rows = []
        for label, workload, compression in self._cases(BULK, ("lz4", "zstd")):
            job = self._job(workload, PART / 2)
            contenders = [self.ours, self.ours.with_options(compression_threads=2)]
            alone, helped = self._measure(*(Entry(contender, job, compression) for contender in contenders))
            figures = (alone.cpu, alone.wall, helped.cpu, helped.wall)
            rows.append([label, f"{job.rows:,}", *map(number, figures), f"{alone.wall / helped.wall:.2f}"])
        return table(
            ["Seconds", "Rows", "CPU", "Wall", "CPU, 2 workers", "Wall, 2 workers", "Wall gain"], rows
        )

    def tls(self) -> str:
        rows = []
        for label, workload, compression in self._cases(("numbers", "mixed", "insert"), ("none", "lz4")):
            plain = Entry(self.ours, self._job(workload, PART), compression)
            secure = replace(plain, route="tls")
            entries = {
                "TCP": plain,
                "OpenSSL": secure,
                "mbedTLS": replace(
                    secure, contender=self.ours.with_options(**{"chn.tls_library": "mbedtls"})
                ),
                "bare": replace(plain, route="ssl_floor"),
                **{
                    rival.name: replace(secure, contender=rival)
                    for rival in self.rivals
                    if rival.name == "ch-go"
                },
            }
            cpu = {name: figures.cpu for name, figures in self.runner.compare(entries).items()}
            times = (
                number(cpu[name]) if name in cpu else ABSENT
                for name in ("TCP", "OpenSSL", "mbedTLS", "bare", "ch-go")
            )
            ours = cpu["OpenSSL"]
            lead = f"**{cpu['ch-go'] / ours:.2f}**" if "ch-go" in cpu else ABSENT
            rows.append(
                [
                    label,
                    f"{plain.job.rows:,}",
                    *times,
                    f"{ours / cpu['TCP']:.2f}",
                    f"{ours / cpu['bare']:.2f}",
                    lead,
                ]
            )
        header = ["CPU seconds", "Rows", "TCP", "OpenSSL", "mbedTLS", "bare OpenSSL", "ch-go"]
        return table([*header, "TLS ÷ TCP", "ours ÷ bare", "ch-go ÷ ours"], rows)

    def rows(self) -> str:
        peers = [rival for rival in self.rivals if rival.name == "clickhouse-go"]
        return compare_rows(self.runner, self.ours, peers)

    def structs(self) -> str:
        return compare_structs(self.runner)

    def shapes(self) -> str:
        scaled = self.runner.workloads.scaled
        dynamic = "if(number % 2, number::Dynamic, toString(number)::Dynamic)"
        jobs = {
            "JSON with 10 paths": _json(10, scaled(500_000)),
            "Dynamic of UInt64 and String": counting_job(
                dynamic, "if(number % 2, number, length(toString(number)))", scaled(5_000_000)
            ),
            "1,000 columns, 100 rows a block": _wide(1_000, scaled(20_000), "max_block_size = 100"),
            "one row a block": counting_job("number", "number", scaled(100_000), "max_block_size = 1"),
            "insert, from arrays": self._job("insert", PART),
            "insert, row by row": self._job("rows", PART),
            "five columns of mixed, cell by cell": self.runner.workloads.cells_job(PART),
        }
        found = self.runner.compare({label: Entry(self.ours, job) for label, job in jobs.items()})
        rows = [
            [label, f"{job.rows:,}", number(f.cpu), number(f.cpu / job.rows * 1e9), megabytes(f.peak)]
            for (label, job), f in zip(jobs.items(), found.values(), strict=True)
        ]
        return table(["Shape", "Rows", "CPU seconds", "ns a row", "Peak MB"], rows)

    def connections(self) -> str:
        tiny = self._job("tiny")
        rows = []
        [single] = self._measure(Entry(self.ours, replace(tiny, workload="idle", count=1)))
        for count in (1, 200, 1000):
            say(f"{count} connections")
            job = replace(
                tiny, workload="loop", count=max(1, 2 * tiny.count // max(count, 2)), connections=count
            )
            busy, idle = self._measure(
                Entry(self.ours, job), Entry(self.ours, replace(job, workload="idle", count=1))
            )
            each = number((idle.peak - single.peak) / (count - 1) / 1e3) if count > 1 else ABSENT
            cost = number(busy.cpu / (job.count * count) * 1e6)
            rows.append([f"{count:,}", f"{job.count:,}", cost, megabytes(busy.peak), each])
        return table(
            ["Connections", "Queries on each", "CPU µs a query", "Peak MB", "kB per idle connection"], rows
        )

    def http(self) -> str:
        rows = []
        for label, workload, _ in self._cases(READS, ("none",)):
            job = self._job(workload, PART)
            unframed, events, packets = (
                Entry(replace(self.ours, scheme="http").with_options(framing=framing), job)
                for framing in ("none", "EventStream", "JSONEachPacketBase64")
            )
            found = self._measure(
                Entry(self.ours, job), unframed, events, packets, replace(events, route="base64")
            )
            tcp, plain, *framed, loop = (figures.cpu for figures in found)
            ratios = [f"{plain / tcp:.2f}", f"{max(framed) / loop:.2f}"]
            rows.append(
                [label, f"{job.rows:,}", *(number(f.cpu) for f in found), *ratios, megabytes(found[2].peak)]
            )
        header = ["CPU seconds", "Rows", "TCP", "HTTP", "EventStream", "JSONEachPacketBase64", "bare base64"]
        return table([*header, "HTTP ÷ TCP", "framed ÷ bare", "Peak MB, framed"], rows)

    def languages(self) -> str:
        clients = [self.ours, *build_bindings()]
        rows = []
        for label, workload, _ in self._cases(READS, ("none",)):
            job = self._job(workload)
            in_c, *others = (f.cpu for f in self._measure(*(Entry(client, job) for client in clients)))
            ratios = (f"{cpu / in_c:.2f}" for cpu in others)
            rows.append([label, f"{job.rows:,}", *map(number, (in_c, *others)), *ratios])
        names = [client.name for client in clients[1:]]
        return table(["CPU seconds", "Rows", "C", *names, *(f"{name} ÷ C" for name in names)], rows)

    def python(self) -> str:
        return compare_python(self.runner, self.only_workloads, self.only_compression)

    def adbc(self) -> str:
        return compare_adbc(self.runner, self.official_adbc)

    def gateway(self) -> str:
        rows = []
        for label, workload, _ in self._cases(READS, ("none",)):
            job = self._job(workload)
            direct, relayed = self._measure(Entry(self.ours, job), Entry(through_gateway(), job))
            # It prints the gateway's CPU microseconds in the place of a largest block.
            cpu = relayed.largest_block / 1e6
            rows.append([label, f"{job.rows:,}", number(direct.cpu), number(cpu), f"{cpu / direct.cpu:.2f}"])
        return table(["CPU seconds", "Rows", "reading", "relaying", "relaying ÷ reading"], rows)

    def _job(self, workload: str, share: float = 1) -> Job:
        return self.runner.workloads.job(workload, share)

    def _measure(self, *entries: Entry, repeats: int | None = None) -> list[Figures]:
        return list(self.runner.compare({str(i): entry for i, entry in enumerate(entries)}, repeats).values())

    def _cases(self, workloads: Sequence[str], compressions: Sequence[str]) -> Iterator[tuple[str, str, str]]:
        for workload in workloads:
            for compression in compressions:
                if workload in self.only_workloads and compression in self.only_compression:
                    label = f"{workload}, {CODEC_NAMES[compression]}"
                    say(label)
                    yield label, workload, compression


def _memory(figures: Figures) -> str:
    return f"{megabytes(figures.peak)} / {figures.faults:,.0f}"


def _growth(label: str, small: Figures, large: Figures) -> list[str]:
    times = [number(small.cpu), number(large.cpu), f"{large.cpu / small.cpu:.1f}"]
    return [label, *times, megabytes(small.peak), megabytes(large.peak), f"{large.peak / small.peak:.1f}"]


def _one_block(rows: int) -> str:
    return f"max_block_size = {rows}, preferred_block_size_bytes = 0"


def _one_block_of_rows(rows: int) -> Job:
    columns, summand = "toString(number), [number, 1]", "length(toString(number)) + number + 1"
    return counting_job(columns, summand, rows, _one_block(rows))


def _wide(columns: int, rows: int, settings: str = "") -> Job:
    return counting_job(",".join(["number"] * columns), f"number * {columns}", rows, settings)


def _json(paths: int, rows: int) -> Job:
    members = f"arrayMap(i -> concat('\"p', toString(i), '\":', toString(number + i)), range({paths}))"
    document = f"concat('{{', arrayStringConcat({members}, ','), '}}')::JSON"
    return counting_job(document, f"number * {paths} + {sum(range(paths))}", rows)


def _deep(depth: int, rows: int) -> Job:
    return counting_job(f"{'[' * depth}number{']' * depth}", "number", rows)
