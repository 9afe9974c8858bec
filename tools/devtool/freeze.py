"""`tools/dev freeze`: the baseline in abi/ of all that a release promises, and the check against it."""

import re
import subprocess
import tempfile
from pathlib import Path

from devtool import headers, option_table, provision
from devtool.builds import MAIN
from devtool.shell import ROOT, DevError, run

SYMBOLS = ROOT / "abi" / "libchnative.abi"
NAMES = ROOT / "abi" / "names.txt"
# Facts of a release, and not promises.
MOVING = ("constant CHN_VERSION_MINOR", "constant CHN_VERSION_PATCH", "default max_revision")


def main(_arguments: list[str]) -> int:
    provision.require("build", "test")
    MAIN.install()
    names = current_names(MAIN.prefix)
    if SYMBOLS.exists() and (problems := symbol_breaks(MAIN.prefix) + name_breaks(names)):
        raise DevError("this would break a released program:\n" + "\n".join(problems))
    SYMBOLS.write_text(describe_symbols(MAIN.prefix))
    NAMES.write_text("".join(f"{name}\n" for name in sorted(names)))
    return 0


def describe_symbols(prefix: Path) -> str:
    """The exported functions and every type that they reach, from an installation with debug information."""
    public = ["--headers-dir", str(prefix / "include"), "--drop-private-types", "--exported-interfaces-only"]
    portable = ["--no-corpus-path", "--no-comp-dir-path", "--no-show-locs", "--no-architecture"]
    stable = ["--no-elf-needed", "--drop-undefined-syms", "--short-locs", "--type-id-style", "hash"]
    text = run("abidw", *public, *portable, *stable, prefix / "lib" / "libchnative.so", capture=True)
    # Without debug information, abidiff would compare names alone and pass any change of a type.
    exported = set(re.findall(r"<elf-symbol name='(\w+)'.* is-defined='yes'", text))
    if undescribed := exported - set(re.findall(r"elf-symbol-id='(\w+)", text)):
        raise DevError(f"the library has no debug information for {', '.join(sorted(undescribed)[:3])}")
    return text


def symbol_breaks(prefix: Path) -> list[str]:
    described = describe_symbols(prefix)
    with tempfile.NamedTemporaryFile("w") as current:
        current.write(described)
        current.flush()
        command = [
            "abidiff",
            "--no-added-syms",
            "--harmless",
            "--no-default-suppression",
            str(SYMBOLS),
            current.name,
        ]
        done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        return [done.stdout + done.stderr]
    # The loader checks versions, and would start a program on a release that lacks such a function.
    frozen, versions = _versions(SYMBOLS.read_text()), _versions(described)
    late = [name for name, version in versions.items() if name not in frozen and version in frozen.values()]
    return [f"{name} needs a new node in exports.map: {versions[name]} is frozen" for name in late]


def _versions(described: str) -> dict[str, str]:
    return dict(re.findall(r"<elf-symbol name='(\w+)' version='(.*?)'.* is-defined='yes'", described))


def current_names(prefix: Path) -> set[str]:
    """What abidiff cannot see, one fact a line."""
    constants = re.findall(
        r"(?:#define )?\b((?:CHN|ARROW)_\w+)(?: = | )(-?\d+|\w+_MAX)\b", headers.without_comments()
    )
    names = {f"constant {name} {value}" for name, value in constants}
    for option in option_table.read(prefix):
        names |= {f"option {name}" for name in (option.name, *option.aliases)}
        names.add(f"default {option.name} {option.default!r}")
    tables = {
        "option": ("src/client/option_table.cpp", "foreign_rows"),
        "query-option": ("src/client/query.cpp", "query_options"),
        "scheme": ("src/client/url.cpp", "schemes"),
        "flag": ("tools/chnative/arguments.cpp", "flags"),
    }
    for kind, (path, table) in tables.items():
        [rows] = re.findall(
            rf" {table}\[\] = \{{(.*?)^\}};", (ROOT / path).read_text(), re.DOTALL | re.MULTILINE
        )
        names |= {f"{kind} {name}" for name in re.findall(r'^    \{"(.*?)"', rows, re.MULTILINE)}
    return {name for name in names if not name.startswith(MOVING)}


def name_breaks(names: set[str]) -> list[str]:
    frozen = set(NAMES.read_text().splitlines())
    # In a URL, any other new option would capture a server setting of that name.
    capturing = [name for name in names - frozen if re.match(r"option (?!chn\.)", name)]
    return [f"gone or changed: {name}" for name in sorted(frozen - names)] + [
        f"a new option must start with chn.: {name}" for name in sorted(capturing)
    ]
