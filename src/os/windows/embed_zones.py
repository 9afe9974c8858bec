#!/usr/bin/env python3
"""usage: embed_zones.py FOLDER OUTPUT

Writes the zones of a tzdata folder as a C++ table.
"""

import sys
from pathlib import Path

NOT_ZONES = {"posix", "right", "localtime", "posixrules"}


def main(folder: Path, output: Path) -> None:
    names_by_file: dict[bytes, list[str]] = {}
    for path in sorted(folder.rglob("*")):
        name = path.relative_to(folder)
        if name.parts[0] not in NOT_ZONES and path.is_file() and (data := path.read_bytes())[:4] == b"TZif":
            names_by_file.setdefault(data, []).append(name.as_posix())
    if not names_by_file:
        sys.exit(f"{folder} has no time zones: set -Dzoneinfo to a folder of tzdata")
    files, rows = [], []
    for number, (data, names) in enumerate(names_by_file.items()):
        escaped = "".join(f"\\{byte:o}" for byte in data)
        files.append(f'constexpr std::string_view zone_{number}{{"{escaped}", {len(data)}}};')
        rows += [f'{{"{name}", zone_{number}}},' for name in names]
    output.write_text("\n".join([*files, "constexpr EmbeddedZone embedded_zones[] = {", *rows, "};", ""]))


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
