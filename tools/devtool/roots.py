"""Fresh installations of Debian, in which to try what a user would."""

import os
from pathlib import Path

from devtool import provision
from devtool.shell import DevError, Word, project_files, run

APT = "DEBIAN_FRONTEND=noninteractive apt-get -qq --no-install-recommends"
# The mounts are private to the command, and end with it.
_ENTER = """
    mount --types=proc proc "$0/proc"
    mount --rbind /dev "$0/dev"
    exec chroot "$0" "$@"
"""
_LOCAL_AUTHORITIES = "/usr/local/share/ca-certificates"


def clean_root(root: Path, packages: str = "", suite: str = provision.SUITE) -> Path:
    def bootstrap(folder: Path) -> None:
        run("debootstrap", "--variant=minbase", suite, folder, capture=True)

    if os.geteuid() != 0:
        raise DevError("a clean root is entered with chroot, so this step needs root")
    provision.require("release")
    run("cp", "--archive", provision.cached(f"root-{suite}", bootstrap), root)
    # It reaches the package registries as this machine does.
    run(
        "cp",
        "--recursive",
        "--dereference",
        "--parents",
        "/etc/hosts",
        *Path(_LOCAL_AUTHORITIES).glob("*"),
        root,
    )
    if packages:
        run(*inside(root, f"apt-get -qq update; {APT} install {packages}"), capture=True)
    return root


def inside(root: Path, script: str) -> list[Word]:
    variables = ["PATH=/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin", "HOME=/root"]
    shell = ["env", "--ignore-environment", *variables, "sh", "-ec", script, "sh"]
    return ["unshare", "--mount", "sh", "-ec", _ENTER, root, *shell]


def copy_project(folder: Path) -> None:
    folder.mkdir(parents=True)
    run("cp", "--archive", "--parents", *project_files(), folder)
