"""usage: tools/dev COMMAND [ARGUMENT]...

  build [NINJA ARGUMENT]...     build into build/, and install into build/stage
  demo [URL]                    insert and read a few million rows, on a server of its own or at URL
  test [PYTEST ARGUMENT]...     run the tests; with arguments, only the Python tests that they select
  test --bindings [NAME]...     run the tests of the bindings, or of rust, go or adbc
  test --full                   add --slow, --bindings, --newer, --asan, --tsan and --fuzz
  unit [FILTER]                 run the googletest cases, or those that match a filter such as 'Pool*'
  lint [LINTER]...              run format, python, clang-tidy, peers, ports and bindings/NAME, or those named
  fuzz [TARGET] [--seconds N]   run one fuzzer or all, under ASan and UBSan
  bench [OPTION]...             run the benchmark; see `tools/dev bench --help`
  release [STEP]...             build every package into build-packages, and run the checks that are too
                                slow for CI; see `tools/dev release --help`
  wheel                         build a manylinux wheel, with its libraries inside, into build-wheel
  freeze                        add new symbols and names to the ABI baseline; see CONTRIBUTING.md
  reference                     rewrite docs/api and the table of docs/options.md from their sources
  rust-sys                      rewrite the declarations of the chnative-sys crate from the headers
  server-codes                  rewrite the names of server error codes from the newest test server
  servers start|stop|status     keep one set of test servers running between test runs
  servers run [OPTION]...       run one server until Ctrl-C, or while a command runs

Each command first installs what it needs and lacks: Debian packages with apt, and the rest in a cache
under ~/.cache/chnative.
"""

import signal
import subprocess
import sys
from collections.abc import Callable

import servers.command
from devtool import freeze, fuzz, lint, provision, reference, release, rust_sys, server_codes, testing, wheel
from devtool.builds import MAIN
from devtool.shell import ROOT, DevError, run
from servers import NEWEST, Server


def build(arguments: list[str]) -> int:
    provision.require("build")
    if arguments:
        MAIN.compile(*arguments)
    else:
        MAIN.install()
    return 0


def demo(arguments: list[str]) -> int:
    if len(arguments) > 1:
        raise DevError("usage: tools/dev demo [URL]")
    provision.require("build")
    MAIN.compile("examples/demo")
    program = MAIN.folder / "examples" / "demo"
    if arguments:
        # Not through run(), whose message would repeat a password in the URL.
        return subprocess.call([program, arguments[0]])
    with Server(NEWEST) as server:
        run(program, server.url())
    return 0


def bench(arguments: list[str]) -> int:
    sys.path.append(str(ROOT / "tests"))
    from bench.command import main as run_benchmark

    return run_benchmark(arguments)


COMMANDS: dict[str, Callable[[list[str]], int]] = {
    "build": build,
    "demo": demo,
    "test": testing.test,
    "unit": testing.unit,
    "lint": lint.main,
    "fuzz": fuzz.main,
    "bench": bench,
    "release": release.main,
    "wheel": wheel.main,
    "freeze": freeze.main,
    "reference": reference.main,
    "rust-sys": rust_sys.main,
    "server-codes": server_codes.main,
    "servers": servers.command.main,
}


def main(arguments: list[str]) -> int:
    if arguments[:1] in (["-h"], ["--help"], ["help"]):
        print(__doc__)
        return 0
    if not arguments or arguments[0] not in COMMANDS:
        print(__doc__, file=sys.stderr)
        return 2
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return COMMANDS[arguments[0]](arguments[1:])
    except DevError as error:
        print(f"tools/dev: {error}", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 130
