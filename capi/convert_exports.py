#!/usr/bin/env python3
"""usage: convert_exports.py VERSION_SCRIPT OUTPUT

Writes the symbols of a version script for the linker of Windows (an OUTPUT in .def) or of macOS.
"""

import re
import sys
from pathlib import Path


def main(script: Path, output: Path) -> None:
    names = re.findall(r"^\s+(\w+);$", script.read_text(), re.MULTILINE)
    lines = ["EXPORTS", *names] if output.suffix == ".def" else [f"_{name}" for name in names]
    output.write_text("".join(f"{line}\n" for line in lines))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
