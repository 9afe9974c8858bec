"""A cross build for aarch64, and what runs it under qemu."""

from pathlib import Path

from devtool import provision
from devtool.builds import MAIN, Build
from devtool.shell import Word, run

TRIPLET = "aarch64-linux-gnu"
PACKAGES = (
    "libcctz-dev,libgtest-dev,liblz4-dev,libmbedtls-dev,libuv1-dev,libzstd-dev,libstdc++-12-dev,"
    "python3,libpython3-dev,libssl-dev,zlib1g-dev"
)


class Target:
    def __init__(self) -> None:
        provision.require("release")
        self.root = provision.cached("aarch64-root", _unpack_root)
        self.wheels = provision.unpack_foreign_wheels(
            "test", "manylinux_2_28_aarch64", "manylinux2014_aarch64"
        )
        self.emulator = ["qemu-aarch64", "-L", str(self.root)]
        self.python: list[Word] = [*self.emulator, self.root / "usr/bin/python3"]

    def build(self) -> Build:
        cross_file = self.root / "cross.ini"
        # Boost and RapidJSON are headers alone, and come from this machine.
        flags = [f"--sysroot={self.root}", "-idirafter", "/usr/include"]
        cross_file.write_text(f"""\
[binaries]
c = {["ccache", f"{TRIPLET}-gcc", *flags]}
cpp = {["ccache", f"{TRIPLET}-g++", *flags]}
ar = '{TRIPLET}-ar'
strip = '{TRIPLET}-strip'
pkgconfig = 'pkg-config'
exe_wrapper = {self.emulator}
[properties]
sys_root = '{self.root}'
pkg_config_libdir = '{self.root}/usr/lib/{TRIPLET}/pkgconfig'
[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
""")
        return Build("build-aarch64", (*MAIN.options, f"--cross-file={cross_file}"))

    def test_environment(self) -> dict[str, str]:
        return {
            "PYTHONPATH": str(self.wheels),
            "CHN_TEST_LAUNCHER": " ".join(self.emulator),
            "CHN_TEST_CC": f"{TRIPLET}-gcc --sysroot={self.root}",
            "CHN_TEST_CXX": f"{TRIPLET}-g++ --sysroot={self.root}",
        }


def _unpack_root(folder: Path) -> None:
    flags = ["--arch=arm64", "--variant=minbase", "--download-only", f"--include={PACKAGES}"]
    run("debootstrap", *flags, provision.SUITE, folder, capture=True)
    for archive in folder.glob("var/cache/apt/archives/*.deb"):
        run("dpkg-deb", "--extract", archive, folder)
        archive.unlink()
    # An absolute link would lead out of this root.
    for link in [path for path in folder.rglob("*") if path.is_symlink()]:
        if (target := link.readlink()).is_absolute():
            link.unlink()
            link.symlink_to("../" * (len(link.relative_to(folder).parts) - 1) + str(target)[1:])
