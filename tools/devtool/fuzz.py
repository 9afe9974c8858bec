"""`tools/dev fuzz`."""

import argparse
import re
from collections.abc import Sequence

from devtool import provision
from devtool.builds import ASAN
from devtool.shell import ROOT, DevError
from devtool.tally import Check, Tally

SOURCES = ROOT / "fuzz"
SANITIZER_ENV = {
    "ASAN_SYMBOLIZER_PATH": "/usr/lib/llvm-19/bin/llvm-symbolizer",
    "UBSAN_OPTIONS": "print_stacktrace=1",
}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/dev fuzz", description="Runs libFuzzer targets.")
    parser.add_argument(
        "targets", nargs="*", metavar="TARGET", help=f"of {', '.join(targets())}; all by default"
    )
    parser.add_argument("--seconds", type=int, default=60, help="for each target (default: 60)")
    options = parser.parse_args(arguments)
    if unknown := set(options.targets) - set(targets()):
        raise DevError(f"there is no fuzzer {', '.join(sorted(unknown))}; choose from {', '.join(targets())}")
    provision.require("build", "sanitize")
    tally = Tally()
    with tally.step("fuzzers"):
        run_targets(tally, options.targets or targets(), options.seconds)
    return tally.finish()


def targets() -> list[str]:
    return sorted(path.stem for path in SOURCES.glob("*.cpp") if "LLVMFuzzerTestOneInput" in path.read_text())


def run_targets(tally: Tally, names: Sequence[str], seconds: int) -> None:
    ASAN.compile(*(f"fuzz/fuzz_{name}" for name in names))
    tally.checks([_check(name, seconds) for name in names], _summary)


def _check(name: str, seconds: int) -> Check:
    """New inputs and findings go to the build folder, so the seeds in the checkout stay as they are."""
    work = ASAN.folder / "fuzzing" / name
    (work / "corpus").mkdir(parents=True, exist_ok=True)
    flags = [f"-max_total_time={seconds}", "-timeout=60", "-rss_limit_mb=4096", f"-artifact_prefix={work}/"]
    flags += [f"-dict={path}" for path in SOURCES.glob(f"{name}.dict")]
    corpora = [work / "corpus", *(SOURCES / "corpus").glob(name)]
    return Check(name, [ASAN.folder / "fuzz" / f"fuzz_{name}", *flags, *corpora], SANITIZER_ENV)


def _summary(output: str) -> str:
    found = re.search(r"#(\d+)\s+DONE\s+cov: (\d+)", output)
    return f"{found[1]} runs, {found[2]} edges covered" if found else output[-200:]
