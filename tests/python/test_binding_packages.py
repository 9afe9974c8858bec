"""The Rust, Go and C++ bindings as users get them: outside the checkout, from a package and from git."""

import re
import shutil
import tarfile

import pytest

from devtool import rust_sys
from support import ROOT
from support.users import BINDINGS, EXAMPLES, SCORES, run, run_example, run_rust_example

pytestmark = pytest.mark.unsanitized


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """A git repository that holds the bindings as they are now, committed or not."""
    folder = tmp_path_factory.mktemp("repository")
    shutil.copytree(BINDINGS, folder / "bindings", ignore=shutil.ignore_patterns("target", "python"))
    run(folder, "git", "init", "--quiet", "--initial-branch=main")
    run(folder, "git", "add", ".")
    run(folder, "git", "-c", "user.name=test", "-c", "user.email=test@localhost", "commit", "-qm", "Bindings")
    return folder


def test_the_rust_declarations_are_those_of_the_headers():
    assert rust_sys.GENERATED.read_text() == rust_sys.generate(), "run `tools/dev rust-sys`"


@pytest.mark.parametrize("binding", EXAMPLES)
def test_a_readme_shows_the_example_that_is_run(binding):
    assert EXAMPLES[binding].read_text() in (BINDINGS / binding / "README.md").read_text()


@pytest.mark.slow
def test_rust_from_git(repository, server, tmp_path):
    manifest = f'[dependencies]\nchnative = {{ git = "file://{repository}" }}'
    assert run_rust_example(tmp_path, server, manifest) == SCORES


@pytest.mark.slow
def test_rust_from_packages(repository, server, tmp_path):
    run(
        repository / "bindings/rust",
        "cargo",
        "package",
        "--workspace",
        "--no-verify",
        f"--target-dir={tmp_path}",
    )
    patches = ""
    for crate in (tmp_path / "package").glob("*.crate"):
        with tarfile.open(crate) as archive:
            archive.extractall(tmp_path / "crates", filter="data")
        patches += f'{crate.stem.rpartition("-")[0]} = {{ path = "crates/{crate.stem}" }}\n'
    assert (
        run_rust_example(tmp_path, server, f'[dependencies]\nchnative = "*"\n[patch.crates-io]\n{patches}')
        == SCORES
    )


@pytest.mark.slow
def test_go_from_git_and_from_a_module_archive(repository, server, tmp_path):
    folder = tmp_path / "user"
    folder.mkdir()
    shutil.copy(EXAMPLES["go"], folder)
    # The host is only a name for git to rewrite: nothing but file:// is allowed.
    (tmp_path / "gitconfig").write_text(f"""
        [url "file://{repository}"] insteadOf = https://example.test/libchnative
        [protocol] allow = never
        [protocol "file"] allow = always
    """)
    from_git = {
        "GOPROXY": "direct",
        "GIT_CONFIG_GLOBAL": str(tmp_path / "gitconfig"),
        "GOMODCACHE": str(tmp_path / "first"),
    }
    from_archive = {
        "GOPROXY": f"file://{tmp_path}/first/cache/download",
        "GOMODCACHE": str(tmp_path / "second"),
    }
    common = {"GOSUMDB": "off", "GOFLAGS": "-mod=mod -modcacherw"}
    run(folder, "go", "mod", "init", "user")
    source = "example.test/libchnative.git/bindings/go@main"
    run(folder, "go", "mod", "edit", "-require=chnative@v0.0.0", f"-replace=chnative={source}")
    for origin in (from_git, from_archive):
        assert run(folder, "go", "run", ".", server.url(), **common, **origin) == SCORES


@pytest.mark.slow
def test_cpp_from_the_installation_and_from_git(repository, compile_c, server, tmp_path):
    run(tmp_path, "git", "clone", "--quiet", f"file://{repository}", "clone")
    for flags in ([], [f"-I{tmp_path}/clone/bindings/cpp"]):
        program = compile_c(EXAMPLES["cpp"], "-std=c++20", "-pedantic", *flags)
        assert program(server.url(), text=True).stdout == SCORES


@pytest.mark.slow
@pytest.mark.parametrize("language", ["python", "rust", "go", "cpp"])
def test_the_front_pages_example_runs(language, compile_c, server, tmp_path):
    [source] = re.findall(rf"^```{language}\n(.*?)^```", (ROOT / "README.md").read_text(), re.M | re.S)
    output = run_example(language, source, tmp_path, server, compile_c)
    assert output == "499500\n"
