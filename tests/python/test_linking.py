"""A program outside the tree links the shared or the static library, by CMake, pkg-config or meson."""

import os
import subprocess

import pytest

from support import PREFIX, ROOT

pytestmark = pytest.mark.unsanitized

SAMPLE = ROOT / "examples" / "sum.c"


def output(*command, **options):
    return subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True, **options).stdout


def check_program(program, server, is_static):
    assert ("libchnative" not in output("readelf", "--dynamic", program)) == is_static
    assert output(program, server.url(compression="zstd"), "SELECT number FROM numbers(100)") == "4950\n"


def test_cmake_finds_both_libraries(server, tmp_path):
    (tmp_path / "CMakeLists.txt").write_text(f"""
        cmake_minimum_required(VERSION 3.16)
        project(user C)
        find_package(chnative 1.0 REQUIRED)
        foreach(kind chnative static)
          add_executable(${{kind}} "{SAMPLE}")
          target_link_libraries(${{kind}} chnative::${{kind}})
        endforeach()
    """)
    output("cmake", "-GNinja", f"-DCMAKE_PREFIX_PATH={PREFIX}", "-Bbuild", ".", cwd=tmp_path)
    output("cmake", "--build", "build", cwd=tmp_path)
    check_program(tmp_path / "build/chnative", server, is_static=False)
    check_program(tmp_path / "build/static", server, is_static=True)


def test_pkg_config_lists_what_the_static_library_needs(server, tmp_path):
    env = os.environ | {"PKG_CONFIG_PATH": str(PREFIX / "lib/pkgconfig")}
    flags = output("pkg-config", "--static", "--cflags", "--libs", "chnative", env=env)
    output("gcc", SAMPLE, "-o", tmp_path / "sum", *flags.replace("-lchnative", "-l:libchnative.a").split())
    check_program(tmp_path / "sum", server, is_static=True)


@pytest.mark.slow
def test_meson_takes_it_as_a_subproject(server, tmp_path):
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects" / "chnative").symlink_to(ROOT)
    (tmp_path / "meson.build").write_text(f"""
        project('user', 'c')
        executable('shared', '{SAMPLE}', dependencies: dependency('chnative', version: '>=1.0'))
        executable('static', '{SAMPLE}', dependencies: dependency('chnative', static: true))
    """)
    quickly = ["--buildtype=plain", "--unity=subprojects", "-Dunity_size=1000", "-Dcpp_args=-w"]
    output("meson", "setup", "build", "--wrap-mode=forcefallback", *quickly, cwd=tmp_path)
    output("meson", "compile", "-C", "build", cwd=tmp_path)
    check_program(tmp_path / "build/shared", server, is_static=False)
    check_program(tmp_path / "build/static", server, is_static=True)
