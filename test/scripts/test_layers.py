"""The check of which folder may include which."""

import subprocess
import sys
from pathlib import Path

import pytest

CHECK = Path(__file__).parents[2] / ".ci/layers.py"


def check(root, path, line):
    file = root / path
    file.parent.mkdir(parents=True)
    file.write_text(f"#include <vector>\n{line}\n")
    return subprocess.run([sys.executable, CHECK, path], cwd=root, capture_output=True, text=True)


@pytest.mark.parametrize(
    ("path", "line"),
    [
        ("lib/verdict/a.cpp", '#include "lib/stats/rule.hpp"'),
        ("lib/report/html/a.cpp", '#include "lib/report/messages.hpp"'),
        ("lib/github/a.cpp", 'variable("GITHUB_SHA");'),
        ("lib/git/a.cpp", 'hint("it needs GITHUB_TOKEN");'),
        ("test/lib/verdict/a.cpp", '#include "lib/git/git.hpp"'),
    ],
)
def test_what_the_table_allows_passes(tmp_path, path, line):
    assert check(tmp_path, path, line).returncode == 0


@pytest.mark.parametrize(
    ("path", "line", "fault"),
    [
        ("lib/verdict/a.hpp", '#include "lib/process/tree.hpp"', ":2: lib/verdict may not include"),
        ("lib/report/html/a.cpp", "# include <lib/profile/frame.hpp>", "include lib/profile"),
        ("lib/report/a.cpp", '#include "../git/git.hpp"', "include lib/git"),
        ("lib/files/a.cpp", '#include "lib/text/text.hpp"', "include lib/text"),
        ("lib/commands/a.cpp", '#include "workloads/envs/env.hpp"', "include workloads"),
        ("apps/rlbench/a.cpp", '#include "lib/git/git.hpp"', "include lib/git"),
        ("lib/commands/a.cpp", 'variable("GITHUB_SHA");', "only lib/github"),
        ("lib/new/a.cpp", "", "not in the table"),
    ],
)
def test_a_planted_fault_fails(tmp_path, path, line, fault):
    result = check(tmp_path, path, line)
    assert result.returncode == 1
    assert fault in result.stdout
