"""Programs that use the bindings, built outside the checkout."""

import os
import subprocess
import sys

from devtool.bindings import CARGO
from support import PREFIX, ROOT

BINDINGS = ROOT / "bindings"
EXAMPLES = {
    "rust": BINDINGS / "rust/chnative/examples/scores.rs",
    "go": BINDINGS / "go/examples/scores/main.go",
    "cpp": BINDINGS / "cpp/scores.cpp",
}
RUST_BY_PATH = f'[dependencies]\nchnative = {{ path = "{BINDINGS}/rust/chnative" }}'
SCORES = "middle 20\nhigh 30\n"
LIBRARY = {"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig"), "LD_LIBRARY_PATH": str(PREFIX / "lib")}


def run(folder, *command, **env):
    done = subprocess.run(command, cwd=folder, env=os.environ | LIBRARY | env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def run_rust_example(folder, server, manifest=RUST_BY_PATH, source=None):
    (folder / "src").mkdir()
    (folder / "src/main.rs").write_text(source or EXAMPLES["rust"].read_text())
    (folder / "Cargo.toml").write_text(f'[package]\nname = "user"\nedition = "2021"\n{manifest}')
    return run(folder, "cargo", "run", "--quiet", server.url(), **CARGO)


def run_example(language, source, folder, server, compile_c):
    """The output of a program in Python, Rust, Go or C++, which takes the server's URL."""
    if language == "rust":
        return run_rust_example(folder, server, source=source)
    file = folder / f"main.{language}"
    file.write_text(source)
    if language == "python":
        return run(folder, sys.executable, file, server.url(), PYTHONPATH=str(PREFIX / "lib" / "python"))
    if language == "cpp":
        return compile_c(file, "-std=c++20")(server.url(), text=True).stdout
    run(folder, "go", "mod", "init", "user")
    run(folder, "go", "mod", "edit", "-require=chnative@v0.0.0", f"-replace=chnative={BINDINGS}/go")
    return run(folder, "go", "run", ".", server.url())
