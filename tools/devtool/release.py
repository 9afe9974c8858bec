"""`tools/dev release`: builds every package, and runs the checks that are too slow for CI."""

import argparse
import shutil
from collections.abc import Callable, Mapping
from functools import partial

from devtool import aarch64, coverage, debian, fuzz, ports, provision, readme, wheel
from devtool.builds import COVERAGE, MAIN, UNIT_TESTS, against, with_clang
from devtool.shell import PACKAGES, VERSION, run, say
from devtool.tally import Tally
from devtool.testing import NETWORK_TESTS, Environment, run_googletest, run_pytest
from servers import standard_servers

Step = Callable[[Tally, Environment], None]

NEWEST_CLANG = "clang=23.1.3"
NEWEST_DEPENDENCIES = ("openssl=4.0.1", "mbedtls=4.1.0", "libuv=1.52.1")
FUZZ_SECONDS = 600
SOAK_SECONDS = 300
# Those that are left out look at the files of the main build.
FOR_ANY_BUILD = "not (frozen or linking or packaging)"


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog="tools/dev release", description="See docs/testing.md.")
    parser.add_argument(
        "steps", nargs="*", metavar="STEP", help=f"of {', '.join(STEPS)}, fuzz; all by default"
    )
    parser.add_argument(
        "--fuzz-seconds", type=int, default=FUZZ_SECONDS, help=f"for each fuzzer (default: {FUZZ_SECONDS})"
    )
    options = parser.parse_args(arguments)
    steps: Mapping[str, Step] = STEPS | {"fuzz": partial(_fuzz, options.fuzz_seconds)}
    if unknown := set(options.steps) - set(steps):
        parser.error(f"there is no step {', '.join(sorted(unknown))}")
    provision.require("build", "test", "sanitize", "release")
    if not options.steps:
        shutil.rmtree(PACKAGES, ignore_errors=True)
    PACKAGES.mkdir(exist_ok=True)
    tally = Tally()
    with standard_servers() as addresses:
        for name in options.steps or steps:
            with tally.step(name):
                steps[name](tally, addresses)
    say(f"{PACKAGES} holds {', '.join(sorted(path.name for path in PACKAGES.iterdir())) or 'nothing'}")
    return tally.finish()


def _source(_tally: Tally, _addresses: Environment) -> None:
    name = f"libchnative-{VERSION}"
    run("git", "archive", f"--prefix={name}/", f"--output={PACKAGES / name}.tar.gz", "HEAD")


def _aarch64(tally: Tally, addresses: Environment) -> None:
    target = aarch64.Target()
    build = target.build()
    build.compile("all", UNIT_TESTS)
    build.install()
    run_googletest(tally, build, addresses, launcher=target.emulator)
    env = addresses | target.test_environment() | {"CHN_TEST_PREFIX": str(build.prefix)}
    wanted = ["-m", "not server and not slow and not unsanitized"]
    tally.suite([*target.python, "-m", "pytest", *wanted], "--junitxml=", env)


def _clang(tally: Tally, addresses: Environment) -> None:
    build = with_clang(provision.unpack_conda(NEWEST_CLANG, whole=True))
    build.compile("all", UNIT_TESTS)
    run_googletest(tally, build, addresses)


def _dependencies(tally: Tally, addresses: Environment) -> None:
    build = against(provision.unpack_conda(*NEWEST_DEPENDENCIES), openssl="enabled")
    build.install()
    run_pytest(tally, build, addresses, "-k", NETWORK_TESTS)


def _whole_test(file: str, variable: str, value: int) -> Step:
    """A test that does more when a variable tells it to."""

    def step(tally: Tally, addresses: Environment) -> None:
        MAIN.install()
        run_pytest(tally, MAIN, addresses | {variable: str(value)}, "--dist=load", f"tests/python/{file}")

    return step


def _coverage(tally: Tally, addresses: Environment) -> None:
    COVERAGE.compile("all", UNIT_TESTS)
    COVERAGE.install()
    env = addresses | coverage.start()
    run_googletest(tally, COVERAGE, env)
    run_pytest(tally, COVERAGE, env, "-m", "not slow or instrumented", "-k", FOR_ANY_BUILD)
    coverage.report()


def _fuzz(seconds: int, tally: Tally, _addresses: Environment) -> None:
    fuzz.run_targets(tally, fuzz.targets(), seconds)


STEPS: dict[str, Step] = {
    "source": _source,
    "debian": debian.check_packages,
    "wheel": wheel.check,
    "windows": ports.test_windows,
    "macos": ports.test_macos,
    "musl": ports.test_musl,
    "glibc": ports.test_glibc,
    "aarch64": _aarch64,
    "readme": readme.follow,
    "clang": _clang,
    "dependencies": _dependencies,
    "soak": _whole_test("test_soak.py", "CHN_SOAK_SECONDS", SOAK_SECONDS),
    "states": _whole_test("test_aggregate_functions.py", "CHN_ALL_STATES", 1),
    "clients": _whole_test("test_gateway.py", "CHN_OLD_CLIENTS", 1),
    "coverage": _coverage,
}
