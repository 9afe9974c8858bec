"""The table of options, as an installed library describes it."""

import ctypes
import re
from dataclasses import dataclass
from pathlib import Path


@dataclass(frozen=True)
class Option:
    name: str
    default: str
    help: str

    @property
    def aliases(self) -> list[str]:
        return re.findall(r"`(.*?)`", self.help.partition(" Also spelt ")[2])


def read(prefix: Path) -> list[Option]:
    describe = ctypes.CDLL(str(prefix / "lib" / "libchnative.so")).chn_options_describe
    describe.restype = ctypes.c_char_p
    default, text = ctypes.c_char_p(), ctypes.c_char_p()
    options: list[Option] = []
    while name := describe(ctypes.c_size_t(len(options)), ctypes.byref(default), ctypes.byref(text)):
        options.append(Option(name.decode(), (default.value or b"").decode(), (text.value or b"").decode()))
    return options
