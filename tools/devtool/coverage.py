"""The lines of src/ and capi/ that the tests have run."""

import json
import shutil
from collections import Counter
from pathlib import Path

from devtool.builds import COVERAGE, UNIT_TESTS
from devtool.shell import ROOT, DevError, Word, run

LEAST_PERCENT = 90
PROFILES = COVERAGE.folder / "profiles"
REPORT = COVERAGE.folder / "lines.txt"


def start() -> dict[str, str]:
    """Gives the variables under which every process adds to the profiles."""
    shutil.rmtree(PROFILES, ignore_errors=True)
    return {"LLVM_PROFILE_FILE": str(PROFILES / "%4m.profraw")}


def report() -> None:
    merged = PROFILES / "all.profdata"
    run("llvm-profdata-19", "merge", *PROFILES.glob("*.profraw"), "-o", merged)
    programs: list[Word] = [COVERAGE.prefix / "lib/libchnative.so", "--object", COVERAGE.folder / UNIT_TESTS]
    what = [f"--instr-profile={merged}", *programs, "--sources", ROOT / "src", ROOT / "capi"]
    REPORT.write_text(run("llvm-cov-19", "show", "--show-instantiations=false", *what, capture=True))
    [data] = json.loads(run("llvm-cov-19", "export", "--summary-only", *what, capture=True))["data"]
    lines: Counter[str] = Counter()
    covered: Counter[str] = Counter()
    for file in data["files"]:
        for folder in ("/".join(Path(file["filename"]).relative_to(ROOT).parts[:-1][:2]), "total"):
            lines[folder] += file["summary"]["lines"]["count"]
            covered[folder] += file["summary"]["lines"]["covered"]
    for folder, count in sorted(lines.items()):
        print(f"{100 * covered[folder] / count:5.1f}% of {count:6} lines  {folder}")
    print(f"Each line's count is in {REPORT}", flush=True)
    if 100 * covered["total"] < LEAST_PERCENT * lines["total"]:
        raise DevError(f"less than {LEAST_PERCENT}% of the lines were run")
