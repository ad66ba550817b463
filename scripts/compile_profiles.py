"""Write the profiles as one JSON file. Run this after a change to any of them.

Importing a TOML parser and reading them would take a twentieth of every small merge.
"""

import json
import tomllib
from pathlib import Path

FOLDER = Path(__file__).parents[1] / "src/mow_merge/profiles"
COMPILED = FOLDER / "compiled.json"


def compiled():
    files = {file.relative_to(FOLDER).as_posix(): file for file in FOLDER.rglob("*.toml")}
    tables = {name: tomllib.loads(files[name].read_text(encoding="utf-8")) for name in sorted(files)}
    lines = (f"{json.dumps(name)}: {json.dumps(table)}" for name, table in tables.items())
    return "{\n" + ",\n".join(lines) + "\n}\n"


if __name__ == "__main__":
    COMPILED.write_text(compiled(), encoding="utf-8", newline="\n")
