"""Nothing that a release promised has gone or changed, and the check of that can fail."""

import re
import shutil
import subprocess

import pytest

from devtool import freeze
from devtool.shell import DevError
from support import PREFIX, ROOT, ChnError, chn, lib
from support.calls import PROTOTYPES

pytestmark = pytest.mark.unsanitized

FROZEN = freeze.NAMES.read_text().splitlines()


def frozen(kind):
    names = [line.split()[1] for line in FROZEN if line.startswith(f"{kind} ")]
    assert names
    return names


def test_abidiff_finds_no_break():
    assert freeze.symbol_breaks(PREFIX) == []


def test_no_name_has_gone_or_changed():
    assert freeze.name_breaks(freeze.current_names(PREFIX)) == []


def test_the_baseline_has_all_that_is_new():
    """Run `tools/dev freeze`."""
    assert freeze.current_names(PREFIX) == set(FROZEN)
    assert set(re.findall(r"<elf-symbol name='(\w+)'", freeze.SYMBOLS.read_text())) == set(PROTOTYPES)
    assert {name for name in dir(lib) if name.startswith("CHN_") and "VERSION_" not in name} <= set(
        frozen("constant")
    )


def is_known(setter, name):
    try:
        setter(name, "1")
    except ChnError as error:
        return "there is no" not in error.message
    return True


def test_the_library_and_the_command_take_every_frozen_name(chnative):
    assert not is_known(chn.options_new(None).set, "other")
    assert [name for name in frozen("option") if not is_known(chn.options_new(None).set, name)] == []
    assert [name for name in frozen("query-option") if not is_known(chn.query_new("").set, name)] == []
    assert all(chn.options_new(f"{scheme}://h").get("host") == "h" for scheme in frozen("scheme"))
    refused = [
        flag for flag in [*frozen("flag"), "--other"] if b"no option" in chnative(flag, check=False).stderr
    ]
    assert refused == ["--other"]


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("constant CHN_ERR_TLS -15", "constant CHN_ERR_TLS -16"),
        ("option pool_size", "option chn.pool_size"),
        ("default tls_verify 'true'", "default tls_verify 'false'"),
        ("flag --raw", "flag --passthrough"),
        (None, "option max_threads"),
    ],
)
def test_a_changed_name_is_a_break(old, new):
    assert old is None or old in FROZEN
    assert len(freeze.name_breaks(set(FROZEN) - {old} | {new})) == 1


def test_an_added_name_is_no_break():
    assert freeze.name_breaks({*FROZEN, "option chn.new", "constant CHN_NEW 1", "flag --new"}) == []


def install_variant(prefix, file, old, new, flags=("-g",), exports=lambda text: text):
    """A library with the real headers and exports after one edit, whose functions have no bodies."""
    shutil.copytree(ROOT / "include/chnative", prefix / "include/chnative")
    (prefix / "include/chnative/exports.map").write_text(exports((ROOT / "capi/exports.map").read_text()))
    edited = prefix / "include/chnative" / file
    assert old in edited.read_text()
    edited.write_text(edited.read_text().replace(old, new))
    text = re.sub(
        r"/\*.*?\*/", "", "".join(h.read_text() for h in edited.parent.glob("*.h")), flags=re.DOTALL
    )
    functions = re.findall(r"^(?!typedef)(\w[\w *]*\bchn_\w+\([^;]*\));", text, re.MULTILINE)
    source = prefix / "stubs.cpp"
    source.write_text(
        "#include <chnative/chnative.h>\n" + "".join(f"{f} {{ throw 0; }}\n" for f in functions)
    )
    (prefix / "lib").mkdir()
    link = f"-Wl,-soname,libchnative.so.1,--version-script={edited.parent / 'exports.map'}"
    command = ["g++", *flags, "-shared", "-fPIC", f"-I{prefix / 'include'}", link, source]
    subprocess.run([*command, "-o", prefix / "lib/libchnative.so"], check=True)
    return prefix


@pytest.mark.parametrize(
    ("file", "old", "new", "named"),
    [
        ("conn.h", "void chn_conn_trim(chn_conn *conn);", "", "chn_conn_trim"),
        ("conn.h", "int64_t milliseconds", "int32_t milliseconds", "chn_conn_set_wait"),
        ("pool.h", "const chn_pool *pool, int32_t which", "const chn_pool *pool", "chn_pool_number"),
        ("base.h", "size_t capacity, size_t *count", "size_t capacity", "chn_read_fn"),
        ("arrow.h", "int64_t null_count;", "int64_t null_count, added;", "ArrowArray"),
        ("pool.h", "chn_pool_number(const chn_pool", "chn_pool_number(chn_pool", "chn_pool_number"),
        ("exports.map", "CHNATIVE_1", "CHNATIVE_2", "CHNATIVE_1"),
    ],
)
def test_abidiff_notices_a_real_break(tmp_path, file, old, new, named):
    [report] = freeze.symbol_breaks(install_variant(tmp_path, file, old, new))
    assert named in report


def test_abidiff_passes_a_library_that_only_renames_a_parameter(tmp_path):
    assert freeze.symbol_breaks(install_variant(tmp_path, "conn.h", "milliseconds)", "patience)")) == []


@pytest.mark.parametrize(
    ("exports", "breaks"),
    [
        (lambda text: text + "CHNATIVE_1.99 { global: chn_added; } CHNATIVE_1;", 0),
        (lambda text: text.replace("global:", "global: chn_added;", 1), 1),
    ],
)
def test_a_new_function_needs_a_new_version(tmp_path, exports, breaks):
    prefix = install_variant(
        tmp_path, "loop.h", "void chn_", "void chn_added(void);\nvoid chn_", exports=exports
    )
    assert len(freeze.symbol_breaks(prefix)) == breaks


def test_a_library_without_debug_information_is_not_passed(tmp_path):
    with pytest.raises(DevError, match="debug information"):
        freeze.symbol_breaks(
            install_variant(tmp_path, "conn.h", "int64_t milliseconds", "char other", flags=())
        )
