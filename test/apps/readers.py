"""YAML and GitHub's Markdown, read by the real libraries, which test/environment.yml installs."""

import json
import subprocess
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

TO_JSON = "import json, sys, yaml; json.dump(yaml.load(sys.stdin, yaml.BaseLoader), sys.stdout)"
TO_HTML = """import sys, cmarkgfm
unsafe = cmarkgfm.Options.CMARK_OPT_UNSAFE
print(cmarkgfm.github_flavored_markdown_to_html(sys.stdin.read(), unsafe))"""


@cache
def interpreter():
    command = (ROOT / "scripts/environment", ROOT / "test/environment.yml")
    return Path(subprocess.check_output(command, text=True).strip()) / "bin/python"


@cache
def convert(program, text):
    command = (interpreter(), "-I", "-X", "utf8", "-c", program)
    return subprocess.check_output(command, input=text, encoding="utf-8")


def load_yaml(text):
    """Every scalar is a string."""
    return json.loads(convert(TO_JSON, text))


def render_markdown(text):
    """Raw HTML passes through, so that a test sees any that got in."""
    return convert(TO_HTML, text)
