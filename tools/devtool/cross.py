"""Compilers for other systems, from zig, and the library's dependencies built with them."""

import functools
import re
import shlex
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from devtool import provision
from devtool.builds import Build
from devtool.shell import CORES, run

# Debian 13 has the oldest versions that build everywhere.
SOURCE_SUITE = provision.NEWEST_SUITE
# The oldest that the Python package supports.
PYTHON = "3.10"
_UV_UNIX = """async core dl fs getaddrinfo getnameinfo loop loop-watcher pipe poll process proctitle
    random-devurandom signal stream tcp thread tty udp"""
_UV_SYSTEMS = {
    "linux": f"{_UV_UNIX} linux procfs-exepath random-getrandom random-sysctl-linux",
    "darwin": f"{_UV_UNIX} bsd-ifaddrs darwin darwin-proctitle fsevents kqueue random-getentropy",
}
_UV_FLAGS = {
    "linux": "-D_GNU_SOURCE",
    "darwin": "-D_DARWIN_UNLIMITED_SELECT -D_DARWIN_USE_64_BIT_INODE",
    "windows": "-DWIN32_LEAN_AND_MEAN",
}
_WINDOWS_LIBRARIES = (
    "-ladvapi32 -lbcrypt -ldbghelp -liphlpapi -lole32 -lpsapi -lshell32 -luser32 -luserenv -lws2_32"
)


@dataclass(frozen=True)
class Library:
    """Lists are of patterns within the Debian source package, separated by spaces."""

    package: str
    names: str  # for pkg-config; the first is the archive's
    sources: str
    headers: str
    flags: str = ""


def _libraries(system: str) -> list[Library]:
    uv_sources = (
        " ".join(f"src/unix/{name}.c" for name in _UV_SYSTEMS.get(system, "").split()) or "src/win/*.c"
    )
    zstd_sources = "lib/common/*.c lib/compress/*.c lib/decompress/*.c"
    zlib_sources = "adler32.c crc32.c deflate.c inf*.c trees.c zutil.c"
    cctz_parts = "fixed format if impl info libc lookup posix"
    cctz_sources = " ".join(f"src/time_zone_{part}.cc" for part in cctz_parts.split())
    cctz_sources += " src/civil_time_detail.cc src/zone_info_source.cc"
    gtest_sources = "googletest/src/gtest-all.cc googletest/src/gtest_main.cc"
    return [
        Library("libuv1", "libuv", f"src/*.c {uv_sources}", "include/*", f"-Isrc {_UV_FLAGS[system]}"),
        Library("mbedtls", "mbedtls mbedx509 mbedcrypto", "library/*.c", "include/mbedtls include/psa"),
        Library("lz4", "liblz4", "lib/*.c", "lib/lz4*.h", "-DXXH_NAMESPACE=LZ4_"),
        Library("libzstd", "libzstd", zstd_sources, "lib/*.h", "-DZSTD_DISABLE_ASM"),
        Library("zlib", "zlib", zlib_sources, "zlib.h zconf.h"),
        Library("cctz", "cctz", cctz_sources, "include/cctz"),
        Library("googletest", "gtest_main", gtest_sources, "googletest/include/gtest", "-Igoogletest -O0"),
    ]


@dataclass(frozen=True)
class Target:
    name: str
    triple: str
    system: str  # as meson calls it
    conda_platform: str
    wheel_platform: str

    def python(self) -> Path:
        home = provision.unpack_conda(f"python={PYTHON}", platform=self.conda_platform, whole=True)
        if self.system == "windows":
            # It holds only pip, and under Wine would hide the standard library in Lib.
            shutil.rmtree(home / "lib", ignore_errors=True)
        return home

    def compiler(self, language: str) -> list[str]:
        return [str(_zig()), language, "-target", self.triple]

    def build(self, *options: str) -> Build:
        prefix = provision.cached(f"dependencies-{self.triple}", self._build_dependencies)
        self._describe_python(prefix / "lib/pkgconfig/python3.pc")
        cpu = self.triple.partition("-")[0]
        cross_file = prefix / "cross.ini"
        # zig cannot link the thin archives that meson asks for with a T.
        archiver = ["sh", "-c", 'mode=${1%T}; shift; exec "$0" ar "$mode" "$@"', str(_zig())]
        text = f"""\
[binaries]
c = {self.compiler("cc")}
cpp = {self.compiler("c++")}
ar = {archiver}
ranlib = {[str(_zig()), "ranlib"]}
pkg-config = 'pkg-config'
[built-in options]
cpp_args = ['-isystem', '{prefix}/include', '-g0']
cpp_link_args = ['-L{prefix}/lib', '-s']
[properties]
needs_exe_wrapper = true
pkg_config_libdir = '{prefix}/lib/pkgconfig'
[host_machine]
system = '{self.system}'
cpu_family = '{cpu}'
cpu = '{cpu}'
endian = 'little'
"""
        # meson configures again whenever the file has been written.
        if not cross_file.exists() or cross_file.read_text() != text:
            cross_file.write_text(text)
        usual = ("--unity=on", "-Dunity_size=1000", "-Doptimization=2", "-Ddebug=false")
        # Debian 12's meson does not know zig's linker.
        meson = str(provision.PYTHON.with_name("meson"))
        return Build(f"build-{self.name}", (*usual, *options, f"--cross-file={cross_file}"), meson=meson)

    def licences(self) -> dict[str, Path]:
        """Of all that a build holds besides our own code."""
        linked = [library.package for library in _libraries(self.system) if library.package != "googletest"]
        found = {
            name: provision.unpack_debian_source(name, SOURCE_SUITE) / "debian/copyright" for name in linked
        }
        found |= {
            name: Path(f"/usr/share/doc/{name}/copyright") for name in ("libboost-dev", "rapidjson-dev")
        }
        runtimes = {
            "libcxx": "libcxx/LICENSE.TXT",
            "musl": "libc/musl/COPYRIGHT",
            "mingw": "libc/mingw/COPYING",
        }
        return found | {name: _zig().parent / "lib" / path for name, path in runtimes.items()}

    def _describe_python(self, description: Path) -> None:
        home = self.python()
        headers = next(home.glob("include/**/Python.h")).parent
        library = home / "libs/python3.lib" if self.system == "windows" else ""
        facts = (
            f"Name: Python\nDescription: Python\nVersion: {PYTHON}\nCflags: -I{headers}\nLibs: {library}\n"
        )
        description.write_text(facts)

    def _build_dependencies(self, prefix: Path) -> None:
        (prefix / "lib/pkgconfig").mkdir(parents=True)
        link_headers(prefix / "include", "boost", "rapidjson")
        _leave_out_local_zone(
            provision.unpack_debian_source("cctz", SOURCE_SUITE) / "src/time_zone_lookup.cc"
        )
        for library in _libraries(self.system):
            source = provision.unpack_debian_source(library.package, SOURCE_SUITE)
            for header in _matches(source, library.headers):
                (shutil.copytree if header.is_dir() else shutil.copy)(
                    header, prefix / "include" / header.name
                )
            archive = library.names.split()[0].removeprefix("lib")
            objects = self._compile(library, source, prefix)
            run(_zig(), "ar", "rcs", prefix / f"lib/lib{archive}.a", *objects)
            for path in objects:
                path.unlink()
            flags = (
                f"-L${{pcfiledir}}/.. -l{archive} {_WINDOWS_LIBRARIES if self.system == 'windows' else ''}"
            )
            for name in library.names.split():
                facts = f"Name: {name}\nDescription: {name}\nVersion: 0\nLibs: {flags}\n"
                (prefix / f"lib/pkgconfig/{name}.pc").write_text(facts)

    def _compile(self, library: Library, source: Path, prefix: Path) -> list[Path]:
        flags = [
            "-O2",
            "-g0",
            "-w",
            "-fPIC",
            "-fvisibility=hidden",
            f"-I{prefix}/include",
            *shlex.split(library.flags),
        ]

        def compile_one(number: int, path: Path) -> Path:
            compiler = self.compiler("cc" if path.suffix == ".c" else "c++")
            run(*compiler, *flags, "-c", path, "-o", output := prefix / f"{number}.o", cwd=source)
            return output

        paths = _matches(source, library.sources)
        with ThreadPoolExecutor(CORES) as pool:
            return list(pool.map(compile_one, range(len(paths)), paths))


WINDOWS = Target("windows", "x86_64-windows-gnu", "windows", "win-64", "win_amd64")
MACOS = Target("macos", "aarch64-macos", "darwin", "osx-arm64", "macosx_13_0_arm64")
# The limited API of Python is the same with either C library.
MUSL = Target("musl", "x86_64-linux-musl", "linux", "linux-64", "musllinux_1_2_x86_64")
OLD_GLIBC = Target("glibc", "x86_64-linux-gnu.2.28", "linux", "linux-64", "manylinux_2_28_x86_64")


def link_headers(folder: Path, *names: str) -> None:
    """Makes some of this machine's headers visible, without those of its C library."""
    folder.mkdir(exist_ok=True)
    for name in names:
        (folder / name).symlink_to(Path("/usr/include") / name)


def _leave_out_local_zone(source: Path) -> None:
    """cctz would ask for it with headers that zig lacks, and the library never wants it."""
    source.write_text(re.sub(r"#if defined\((__APPLE__|_WIN32)\)\n", "#if 0\n", source.read_text()))


def _matches(folder: Path, patterns: str) -> list[Path]:
    return [path for pattern in patterns.split() for path in sorted(folder.glob(pattern))]


@functools.cache
def _zig() -> Path:
    provision.require("ports")
    return next(provision.VENV.glob("lib/*/site-packages/ziglang/zig"))
