"""Changes one place in a Python project, in two ways.

The harmless change keeps the code's behaviour and speed, so that only rlbench's rules can tell that
it is reached. The fatal one ends any test that runs or reads that place, which shows who meets it.
"""

import ast
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from .shell import git

_POISON = (
    b'type("Poison", (), dict.fromkeys(("__bool__", "__eq__", "__hash__", "__repr__", '
    b'"__getattr__"), __import__("sys").exit))()'
)
_FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
_LITERALS = (ast.Constant, ast.Tuple, ast.List, ast.Set, ast.Dict)


@dataclass(frozen=True)
class Mutant:
    kind: str
    file: Path
    line: int
    #: The bytes to replace, and what takes their place in each way.
    start: int
    end: int
    harmless: bytes
    fatal: bytes

    def applied(self, original: bytes, *, fatal: bool) -> bytes:
        middle = self.fatal if fatal else self.harmless
        return original[: self.start] + middle + original[self.end :]


def _literals(body: list[ast.stmt]) -> Iterator[ast.expr]:
    for node in body:
        if isinstance(node, ast.Assign | ast.AnnAssign) and isinstance(node.value, _LITERALS):
            yield node.value


def _in_source(file: Path, source: bytes) -> Iterator[Mutant]:
    starts = [0, 0]
    for line in source.splitlines(keepends=True):
        starts.append(starts[-1] + len(line))

    def of_value(kind: str, node: ast.expr) -> Mutant:
        start = starts[node.lineno] + node.col_offset
        end = starts[node.end_lineno or 0] + (node.end_col_offset or 0)
        same = b"((" + source[start:end] + b"), 0)[0]"
        return Mutant(kind, file, node.lineno, start, end, same, _POISON)

    tree = ast.parse(source)
    yield from (of_value("constant", value) for value in _literals(tree.body))
    for node in ast.walk(tree):
        if isinstance(node, ast.ClassDef):
            yield from (of_value("class attribute", value) for value in _literals(node.body))
        elif isinstance(node, _FUNCTIONS):
            defaults = (*node.args.defaults, *node.args.kw_defaults)
            yield from (of_value("default", value) for value in defaults if value)
            first = next(iter(node.body[bool(ast.get_docstring(node)) :]), None)
            if first and not getattr(first, "decorator_list", None):
                at = starts[first.lineno] + first.col_offset
                indent = source[starts[first.lineno] : at]
                after = b"\n" + indent if indent.isspace() else b"; "
                yield Mutant(
                    "body", file, first.lineno, at, at, b"0" + after, b"raise SystemExit" + after
                )


def mutants_in(clone: Path, package: str) -> Iterator[Mutant]:
    """Yields one for each place in the package's files, less its tests."""
    for name in git(clone, "ls-files", "-z", package).split("\0"):
        file = Path(name)
        if not name or any(part.startswith("test") for part in file.parts):
            continue
        content = (clone / file).read_bytes()
        if file.suffix == ".py":
            yield from _in_source(file, content)
        elif content:
            size = len(content)
            yield Mutant("data", file, content.count(b"\n"), size, size, b"\n", b"\n\xff@ = (")
