"""`tools/dev bench`."""

import argparse
import resource
import shlex
import tempfile
import time
from pathlib import Path

from bench import report
from bench.chart import bar_chart
from bench.contenders import GO_PEERS, Contender, build_go_peer, build_ours
from bench.runner import Runner
from bench.suites import CODEC_NAMES, SUITES, Suites
from bench.workloads import SERVER_CONFIG, SERVER_PROFILE, SIZES, Workloads
from devtool import provision
from devtool.shell import DevError, say
from servers import NEWEST, Server, ServerError

REPEATS = 5


def main(arguments: list[str]) -> int:
    options = _parse(arguments)
    provision.require("build")
    ours = build_ours(options.wrap)
    compared = bool({"peers", "live", "tls", "rows"} & set(options.suites))
    rivals = [*(build_go_peer(name) for name in options.peers if compared), *options.contender]
    _, most_files = resource.getrlimit(resource.RLIMIT_NOFILE)
    resource.setrlimit(resource.RLIMIT_NOFILE, (min(most_files, 8192), most_files))

    complete = True
    server = Server(NEWEST, config=SERVER_CONFIG, profile=SERVER_PROFILE)
    with server, tempfile.TemporaryDirectory() as folder:
        runner = Runner(Workloads(server, options.scale, Path(folder)), options.repeats, Path(folder))
        suites = Suites(runner, ours, rivals, options.workloads, options.compression, options.official_adbc)
        versions = [f"ClickHouse {server.sql('SELECT version()')}"]
        versions += [f"{rival.name} {rival.version}" for rival in rivals if rival.version]
        machine = f"{report.machine()}; {', '.join(versions)}. Medians of {options.repeats} runs."
        print(machine)
        for name in options.suites:
            start = time.monotonic()
            try:
                tables = getattr(suites, name)()
            except (DevError, ServerError) as error:
                say(f"{name} FAILED: {error}")
                complete = False
                continue
            print(f"\n{tables}\n", flush=True)
            say(f"{name} took {time.monotonic() - start:.0f} s")
            # At once, so that a run that is interrupted keeps what it has measured.
            if options.write:
                report.write_section(name, tables)
            if options.write and name == "peers":
                report.write_section("machine", machine)
                report.CHART.write_text(bar_chart("Client CPU seconds (shorter is better)", suites.chart))
    return 0 if complete else 1


def _parse(arguments: list[str]) -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="tools/dev bench", description="See docs/benchmarks.md.")
    for flag, choices in (("--suites", SUITES), ("--workloads", SIZES), ("--compression", CODEC_NAMES)):
        parser.add_argument(flag, nargs="+", choices=choices, default=list(choices), help="default: all")
    parser.add_argument("--peers", nargs="*", choices=GO_PEERS, default=list(GO_PEERS), help="default: all")
    parser.add_argument(
        "--contender",
        action="append",
        type=_contender,
        default=[],
        metavar="NAME[@VERSION]=COMMAND",
        help="one more peer",
    )
    parser.add_argument("--official-adbc", type=Path, metavar="LIBRARY", help="ClickHouse's own ADBC driver")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every row count")
    parser.add_argument(
        "--repeats", type=int, default=REPEATS, help=f"runs for each median (default: {REPEATS})"
    )
    parser.add_argument(
        "--wrap", default="", metavar="COMMAND", help="run our client under this, such as a profiler"
    )
    parser.add_argument("--write", action="store_true", help="put the results into docs/benchmarks.md")
    options = parser.parse_args(arguments)
    if not 0 < options.scale < 1000 or options.repeats < 1:
        parser.error("--scale must be between 0 and 1000, and --repeats at least 1")
    reducers = ("scale", "workloads", "compression", "wrap")
    reduced = options.repeats < REPEATS or any(getattr(options, k) != parser.get_default(k) for k in reducers)
    if options.write and reduced:
        parser.error(f"--write needs every workload at full scale, {REPEATS} or more repeats, and no --wrap")
    return options


def _contender(text: str) -> Contender:
    label, _, command = text.partition("=")
    name, _, version = label.partition("@")
    if not name or not command.strip():
        raise argparse.ArgumentTypeError(f"{text!r} is not NAME=COMMAND")
    return Contender(name, tuple(shlex.split(command)), version=version)
