"""What an installation holds, and the rules that the source tree keeps."""

import json
import re
import subprocess

import pytest

from support import PREFIX, ROOT, chn
from support.calls import PROTOTYPES
from support.library import HEADERS

pytestmark = pytest.mark.unsanitized

LIBRARY = PREFIX / "lib" / "libchnative.so"
LAYERS = [
    "base",
    "types",
    "sql",
    "columns",
    "values",
    "builder",
    "compress",
    "native",
    "arrow",
    "session",
    "tcp",
    "http",
    "os",
    "tls",
    "auth",
    "client",
    "server",
]


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def includes(folder):
    sources = [path for path in folder.rglob("*") if path.suffix in (".c", ".h", ".cpp", ".hpp")]
    assert sources
    pattern = re.compile(r'^\s*#\s*include [<"](.*?)[>"]', re.MULTILINE)
    return [(path.name, name) for path in sources for name in pattern.findall(path.read_text())]


def test_exports_are_exactly_the_declared_functions():
    symbols = [line.split()[1:] for line in output("nm", "-D", "--defined-only", LIBRARY).splitlines()]
    # Kind A is the name of a symbol version.
    exported = dict(name.split("@@") for kind, name in symbols if kind != "A")
    assert set(exported) == set(PROTOTYPES)
    assert all(re.fullmatch(r"CHNATIVE_1(\.\d+)?", version) for version in exported.values())
    assert "soname: [libchnative.so.1]" in output("readelf", "--dynamic", LIBRARY)


def test_the_adbc_driver_exports_its_two_entries():
    symbols = output(
        "nm", "-D", "--defined-only", "--just-symbols", PREFIX / "lib/libadbc_driver_chnative.so"
    )
    assert symbols.split() == ["AdbcDriverChnativeInit", "AdbcDriverInit"]


def test_every_file_gives_the_same_version():
    version = chn.version()
    assert version == f"{chn.VERSION_MAJOR}.{chn.VERSION_MINOR}.{chn.VERSION_PATCH}"
    assert chn.version_number() == chn.VERSION_MAJOR * 10000 + chn.VERSION_MINOR * 100 + chn.VERSION_PATCH
    assert f"Version: {version}\n" in (PREFIX / "lib/pkgconfig/chnative.pc").read_text()
    assert (ROOT / "debian/changelog").read_text().startswith(f"libchnative ({version})")
    assert f'\nversion = "{version}"' in (ROOT / "bindings/rust/Cargo.toml").read_text()


def test_the_man_page_and_the_completions_have_every_flag(chnative):
    flags = set(re.findall(r"--[a-z][a-z-]+", chnative("--help", text=True).stdout))
    share = PREFIX / "share"
    page = output(
        "groff", "-ww", "-man", "-Tascii", "-P-cbou", share / "man/man1/chnative.1", stderr=subprocess.STDOUT
    )
    assert "warning" not in page
    fish = (share / "fish/vendor_completions.d/chnative.fish").read_text().replace(" -l ", " --")
    others = [share / "bash-completion/completions/chnative", share / "zsh/site-functions/_chnative"]
    for text in (page, fish, *(path.read_text() for path in others)):
        assert set(re.findall(r"--[a-z][a-z-]+", text)) == flags


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        ("''", "query insert cat"),
        ("query URL --f", "--format"),
        ("insert URL --f", ""),
        ("cat file --format n", "native"),
        ("cat file --format = t", "tsv"),
        ("cat --t", "--time-zone"),
    ],
)
def test_bash_completes(words, offered):
    script = f"""source {PREFIX}/share/bash-completion/completions/chnative
        COMP_WORDS=(chnative {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1)); _chnative
        echo "${{COMPREPLY[*]}}"
    """
    assert output("bash", "-c", script).strip() == offered


def test_run_time_dependencies():
    needed = set(re.findall(r"\(NEEDED\).*\[(.+?)\.so", output("readelf", "--dynamic", LIBRARY)))
    ours = {"libuv", "libcctz", "libmbedtls", "libmbedx509", "libmbedcrypto", "liblz4", "libzstd", "libz"}
    ours |= {"libssl", "libcrypto"}
    runtime = {"libstdc++", "libgcc_s", "libc", "libm", "ld-linux-x86-64", "ld-linux-aarch64"}
    assert "libuv" in needed
    assert needed <= ours | runtime


@pytest.mark.parametrize("compiler", ["gcc -xc -std=c99", "g++ -xc++ -std=c++11", "g++ -xc++ -std=c++20"])
def test_each_header_compiles_alone(compiler, tmp_path):
    units = [tmp_path / f"{header.stem}.c" for header in HEADERS]
    for header, unit in zip(HEADERS, units, strict=True):
        unit.write_text(f"#include <chnative/{header.name}>\n" * 2)
    strict = ["-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only"]
    output(*compiler.split(), *strict, f"-I{PREFIX / 'include'}", *units)


def test_a_plain_build_needs_no_test_dependency(tmp_path):
    output("meson", "setup", tmp_path, ROOT, "--prefix=/usr", "--libdir=lib")
    facts = json.loads(output("meson", "introspect", tmp_path, "--dependencies", "--targets", "--installed"))
    assert not [found["name"] for found in facts["dependencies"] if "gtest" in found["name"].lower()]
    folders = {target["defined_in"].removeprefix(f"{ROOT}/").split("/")[0] for target in facts["targets"]}
    assert not folders & {"tests", "fuzz", "examples"}
    expected = {"bin/chnative", "include/chnative", "lib/libchnative.so", "lib/pkgconfig/chnative.pc"}
    assert {f"/usr/{name}" for name in expected} <= set(facts["installed"].values())
    assert "/etc/adbc/drivers/chnative.toml" in facts["installed"].values()


def test_the_layers_are_all_the_folders():
    assert {path.name for path in (ROOT / "src").iterdir() if path.is_dir()} == set(LAYERS)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_includes_only_those_above_it(layer):
    forbidden = {*LAYERS[LAYERS.index(layer) + 1 :], "capi", ".."}
    if layer != "os":
        forbidden |= {"uv.h"}
    if layer not in ("tls", "auth"):
        forbidden |= {"mbedtls", "psa", "openssl"}
    assert not [found for found in includes(ROOT / "src" / layer) if found[1].split("/")[0] in forbidden]


@pytest.mark.parametrize("folder", ["tools/chnative", "adbc", "examples", "include"])
def test_users_of_the_public_headers_include_nothing_internal(folder):
    forbidden = {*LAYERS, "capi", ".."}
    assert not [found for found in includes(ROOT / folder) if found[1].split("/")[0] in forbidden]
