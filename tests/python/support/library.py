"""The installed library, declared by its installed headers."""

import os
import re
import subprocess
import sys
from pathlib import Path

import cffi

ROOT = Path(__file__).resolve().parents[3]
PREFIX = Path(os.environ.get("CHN_TEST_PREFIX", ROOT / "build" / "stage"))
HEADERS = sorted((PREFIX / "include" / "chnative").glob("*.h"))
LIMITS = {"SIZE_MAX": sys.maxsize * 2 + 1, "UINT32_MAX": 2**32 - 1, "UINT64_MAX": 2**64 - 1}


def declarations():
    """The preprocessor's output for our headers, without what comes from the system's."""
    command = ["gcc", "-E", "-dD", "-D__attribute__(x)=", f"-I{PREFIX / 'include'}", "-"]
    source = "".join(f"#include <chnative/{header.name}>\n" for header in HEADERS)
    output = subprocess.run(command, input=source, stdout=subprocess.PIPE, text=True, check=True).stdout
    ours = False
    kept = []
    for line in output.splitlines():
        if marker := re.match(r'# \d+ "(.*)"', line):
            ours = marker[1].startswith(str(PREFIX))
        elif ours and not line.startswith("#"):
            kept.append(line)
        elif ours and (macro := re.fullmatch(r"#define (\w+) (\S+)", line)):
            kept.append(f"#define {macro[1]} {LIMITS.get(macro[2], macro[2])}")
    return "\n".join(kept)


DECLARATIONS = declarations()
ffi = cffi.FFI()
ffi.cdef(DECLARATIONS)
lib = ffi.dlopen(str(PREFIX / "lib" / "libchnative.so"))
