"""Gives this environment its own copy of each command, so that none starts another Python."""

import sys
from importlib.metadata import distributions
from pathlib import Path

# The shell runs the second line, which is only a text to Python. A first line that named this
# Python could be too long, or hold a space.
SCRIPT = """#!/bin/sh
'exec' "${{0%/*}}/python" "$0" "$@"
import sys
from {module} import {first}
if __name__ == "__main__":
    sys.exit({function}())
"""

for distribution in distributions():
    for entry in distribution.entry_points:
        file = Path(sys.prefix, "bin", Path(entry.name).name)
        if entry.group == "console_scripts" and not file.exists():
            module, _, function = entry.value.partition("[")[0].replace(" ", "").partition(":")
            first = function.partition(".")[0]
            file.write_text(SCRIPT.format(module=module, first=first, function=function))
            file.chmod(0o755)
