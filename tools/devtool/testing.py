"""`tools/dev test` and `tools/dev unit`."""

import os
import subprocess
from collections.abc import Callable, Sequence

from devtool import bindings, fuzz, provision
from devtool.builds import ASAN, ASAN_FLAGS, MAIN, TSAN, UNIT_TESTS, Build, against
from devtool.shell import CORES, ROOT, DevError, Word, run
from devtool.tally import Tally
from servers import standard_servers

Environment = dict[str, str]
Part = Callable[[Tally, Environment, list[str]], None]

PYTEST = (provision.PYTHON, "-m", "pytest")
THREAD_AND_STACK_TESTS = "*Pool*:*Cancel*:*Worker*:*Thread*:*Deep*:*Wide*"
# Faults at every byte take minutes under ASan, so there they run on the newest server's recordings alone.
OLDER_SWEEPS = "*RecordedSession*/Old*:*RecordedSession*/Middle*"
# From conda-forge. Debian 12, on which all else runs, has mbedTLS 2.28 and libuv 1.44.
NEWER_DEPENDENCIES = (("mbedtls=3.6.3.1",), ("mbedtls=4.1.0", "libuv=1.52.1"))
NETWORK_TESTS = "tls or ssh or stepping or process"
FUZZ_SECONDS = 8


def unit(arguments: list[str]) -> int:
    provision.require("build", "test")
    MAIN.compile(UNIT_TESTS)
    flags = [word if word.startswith("--") else f"--gtest_filter={word}" for word in arguments]
    with standard_servers() as addresses:
        return subprocess.call(
            [MAIN.folder / UNIT_TESTS, "--gtest_brief=1", *flags], env=os.environ | addresses, cwd=ROOT
        )


def test(arguments: list[str]) -> int:
    full = "--full" in arguments
    parts = [PARTS[word] for word in arguments if word in PARTS]
    parts += [_quick, *PARTS.values()] if full else []
    selection = [word for word in arguments if word not in (*PARTS, "--full")]
    if selection and full:
        raise DevError("--full runs whole sets of tests, and takes no selection")
    provision.require("build", "test", *(["sanitize"] if parts else []))
    if selection and not parts:
        MAIN.install()
        return subprocess.call([*PYTEST, *selection])
    tally = Tally()
    with standard_servers(fresh=full) as addresses:
        for part in parts or [_quick]:
            part(tally, addresses, selection)
    return tally.finish()


def _quick(tally: Tally, addresses: Environment, _selection: list[str]) -> None:
    with tally.step("unit tests"):
        MAIN.compile(UNIT_TESTS)
        run_googletest(tally, MAIN, addresses)
    with tally.step("Python tests"):
        MAIN.install()
        run_pytest(tally, MAIN, addresses, "-m", "not slow")


def _slow(tally: Tally, addresses: Environment, selection: list[str]) -> None:
    with tally.step("slow Python tests"):
        MAIN.install()
        run_pytest(tally, MAIN, addresses, "-m", "slow", *selection)


def _newer(tally: Tally, addresses: Environment, selection: list[str]) -> None:
    for pins in NEWER_DEPENDENCIES:
        with tally.step(f"network tests with {' and '.join(pins)}"):
            build = against(provision.unpack_conda(*pins))
            build.install()
            run_pytest(tally, build, addresses, "-k", NETWORK_TESTS, *selection)


def _asan(tally: Tally, addresses: Environment, selection: list[str]) -> None:
    with tally.step("unit tests with ASan and UBSan"):
        ASAN.compile("all", UNIT_TESTS)
        run_googletest(tally, ASAN, addresses | fuzz.SANITIZER_ENV, f"--gtest_filter=-{OLDER_SWEEPS}")
    with tally.step("Python tests with ASan and UBSan"):
        ASAN.install()
        # Capturing descriptors would swallow the report of a sanitizer that ends the process.
        flags = ["--capture=sys", "-m", "not slow and not unsanitized or instrumented"]
        run_pytest(tally, ASAN, addresses | _preload_asan(), *flags, *selection)


def _tsan(tally: Tally, addresses: Environment, _selection: list[str]) -> None:
    with tally.step("thread and stack tests with TSan, at -O0"):
        TSAN.compile(UNIT_TESTS)
        # The TSan of g++ 12 cannot map its shadow memory under the address randomisation of new kernels.
        launcher = ["setarch", "--addr-no-randomize"]
        run_googletest(tally, TSAN, addresses, f"--gtest_filter={THREAD_AND_STACK_TESTS}", launcher=launcher)


def _fuzz(tally: Tally, _addresses: Environment, _selection: list[str]) -> None:
    with tally.step("fuzzers"):
        fuzz.run_targets(tally, fuzz.targets(), FUZZ_SECONDS)


def _bindings(tally: Tally, addresses: Environment, selection: list[str]) -> None:
    if unknown := set(selection) - set(bindings.BINDINGS):
        raise DevError(f"there is no binding {', '.join(sorted(unknown))}")
    for name in selection or bindings.BINDINGS:
        with tally.step(f"tests of the {name} binding"):
            bindings.BINDINGS[name].test(tally, addresses | bindings.prepare())


PARTS: dict[str, Part] = {
    "--slow": _slow,
    "--bindings": _bindings,
    "--newer": _newer,
    "--asan": _asan,
    "--tsan": _tsan,
    "--fuzz": _fuzz,
}


def run_googletest(
    tally: Tally, build: Build, env: Environment, *flags: str, launcher: Sequence[Word] = (), suffix: str = ""
) -> None:
    program = build.folder / (UNIT_TESTS + suffix)
    tally.suite([*launcher, program, "--gtest_brief=1", *flags], "--gtest_output=xml:", env)


def run_pytest(tally: Tally, build: Build, env: Environment, *arguments: str) -> None:
    # One worker more than cores, since many tests wait for a timeout.
    workers = [f"--numprocesses={min(CORES + 1, 8)}", "--dist=loadfile"]
    tally.suite([*PYTEST, *workers, *arguments], "--junitxml=", {**env, "CHN_TEST_PREFIX": str(build.prefix)})


def _preload_asan() -> dict[str, str]:
    runtime = f"libclang_rt.asan-{os.uname().machine}.so"
    return fuzz.SANITIZER_ENV | {
        "LD_PRELOAD": run(ASAN.compilers[0], f"-print-file-name={runtime}", capture=True).strip(),
        # Python does not free everything. The programs that the tests start are checked for leaks.
        "ASAN_OPTIONS": "detect_leaks=0:allocator_may_return_null=1",
        "CHN_TEST_CC": f"{ASAN.compilers[0]} {ASAN_FLAGS} -fuse-ld=mold -fsanitize-link-c++-runtime -lstdc++",
        "CHN_TEST_CXX": f"{ASAN.compilers[1]} {ASAN_FLAGS} -fuse-ld=mold",
    }
