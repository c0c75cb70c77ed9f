"""Prints a line of JSON with the outline of each Python file whose path is in its input.

A zero byte ends each path. lib/observe/outline.hpp describes an outline. A file that cannot be
parsed gets null.
"""

from __future__ import annotations

import ast
import gc
import hashlib
import json
import os
import re
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
PLAIN_STATEMENTS = {ast.Assign, ast.AnnAssign, ast.If, ast.Pass, ast.Import, ast.ImportFrom}
# Evaluating one of these may do more than give a value.
ACTIVE = {ast.Call, ast.Await, ast.NamedExpr, ast.comprehension, ast.Starred}
ACTIVE |= set(ast.stmt.__subclasses__()) - PLAIN_STATEMENTS
# The names that are bound inside one of these are not bound outside it.
OWN_SCOPES = {ast.comprehension, ast.Lambda, ast.ClassDef}
# These decorators change only what they decorate.
PLAIN_DECORATORS = re.compile(
    r"(\w+\.)?(property|[gs]etter|deleter|staticmethod|classmethod|abstractmethod|overload|override"
    r"|final|cached_property|cache|lru_cache|contextmanager|dataclass|fixture)|pytest\.mark\.\w+"
)
# Code that uses one of these may read any name of its module.
REFLECTION = {"globals", "locals", "vars", "eval", "exec", "modules"}
# For this many files, more processes pay off.
MANY_FILES = 16
# These methods put their argument in a container.
FILLERS = {"append", "add", "extend", "insert", "update", "setdefault"}
DOTTED_NAME = re.compile(r"[\w.:]{1,200}")


def dotted(node: ast.AST) -> str:
    if isinstance(node, ast.Attribute):
        return f"{dotted(node.value)}.{node.attr}"
    return node.id if isinstance(node, ast.Name) else "?"


def without_docstring(body: list[ast.stmt]) -> tuple[str, list[ast.stmt]]:
    first = body[0].value if body and isinstance(body[0], ast.Expr) else None
    if isinstance(first, ast.Constant) and isinstance(first.value, str):
        return first.value, body[1:]
    return "", body


def head_of(node: Any) -> list[Any]:
    """Returns the parts of a function or a class that are evaluated as it is defined."""
    parts = (
        (node.args, node.returns) if isinstance(node, FUNCTIONS) else (node.bases, node.keywords)
    )
    return [
        type(node).__name__,
        node.name,
        parts,
        node.decorator_list,
        getattr(node, "type_params", []),
    ]


class Scan:
    """What some code says, less the docstrings and bodies of the functions inside it."""

    def __init__(self, code: object, *context: object) -> None:
        self.names: set[str] = set()
        self.attributes: set[str] = set()
        #: The names that are passed on, not just called or asked for an attribute.
        self.whole: set[str] = set()
        self.stored: set[str] = set()
        #: The attributes that it sets, and the containers that it puts something in.
        self.patched: set[str] = set()
        self.filled: set[str] = set()
        #: It gets an attribute of `self` by a computed name.
        self.dispatches = False
        #: The modules that it imports names from.
        self.sources: set[str] = set()
        self.functions: list[Any] = []
        self.is_plain = True
        self._words: list[object] = [*context]
        self._add(code)

    def digest(self, *context: object) -> str:
        return hashlib.sha256(ascii([self._words, context]).encode()).hexdigest()[:24]

    def _add(self, node: Any, is_passed: bool = True) -> None:
        kind = type(node)
        if kind is ast.Name:
            self._add_name(node, is_passed)
        elif kind is list or kind is tuple:
            self._words.append(len(node))
            for each in node:
                self._add(each)
        elif kind is ast.Attribute:
            self._add_attribute(node, is_passed)
        elif kind is ast.Constant:
            self._add_constant(node.value)
        elif kind in FUNCTIONS:
            self.functions.append(node)
            self.is_plain = False
            self._add(head_of(node))
        elif isinstance(node, ast.AST):
            self._add_other(node)
        else:
            self._words.append(node)

    def _add_name(self, node: ast.Name, is_passed: bool) -> None:
        self._words += ("Name", node.id)
        if type(node.ctx) is not ast.Load:
            self.stored.add(node.id)
            return
        self.names.add(node.id)
        if is_passed:
            self.whole.add(node.id)

    def _add_attribute(self, node: ast.Attribute, is_passed: bool) -> None:
        self._words += ("Attribute", node.attr)
        if type(node.ctx) is ast.Load:
            self._mention([node.attr], is_passed)
        else:
            self.is_plain = False
            self.patched.add(node.attr)
        self._add(node.value, node.attr == "__dict__")

    def _add_constant(self, value: object) -> None:
        # Python refuses to write a very long integer in decimal.
        self._words += (type(value).__name__, hex(value) if type(value) is int else value)
        if type(value) is str and DOTTED_NAME.fullmatch(value):
            self._mention(re.findall(r"\w+", value))

    def _add_filling(self, container: ast.AST) -> None:
        self.is_plain = False
        self.filled.add(dotted(container).split(".")[-1])

    def _add_call(self, node: ast.Call) -> None:
        if isinstance(node.func, ast.Attribute) and node.func.attr in FILLERS:
            self._add_filling(node.func.value)
        elif dotted(node.func) == "getattr" and len(node.args) > 1:
            owner, name = node.args[:2]
            self.dispatches |= dotted(owner) in ("self", "cls") and type(name) is not ast.Constant

    def _mention(self, names: Iterable[str], is_passed: bool = True) -> None:
        self.attributes.update(names)
        if is_passed:
            self.whole.update(names)

    def _add_other(self, node: Any) -> None:
        kind = type(node)
        was_plain, stored = self.is_plain, self.stored
        if kind in ACTIVE:
            self.is_plain = False
        if kind in OWN_SCOPES:
            self.stored = set()
        elif kind is ast.Subscript and type(node.ctx) is not ast.Load:
            self._add_filling(node.value)
        elif kind is ast.Call:
            self._add_call(node)
        elif kind is ast.alias:
            self._mention(node.name.split(".")[-1:])
            self.stored.add(node.asname or node.name.partition(".")[0])
            self.is_plain &= node.name != "*"
        elif kind is ast.ImportFrom:
            self.sources.add((node.module or "").rpartition(".")[2])
        elif kind is ast.Global:
            self._mention(node.names)
        elif kind is ast.AugAssign:
            self._mention(dotted(node.target).split(".")[-1:])
        self._words.append(kind.__name__)
        for field in node._fields:
            self._add(getattr(node, field, None), field != "func")
        self.stored = stored
        if kind is ast.ClassDef:
            self.patched.add(node.name)
        elif kind is ast.Lambda:
            self.is_plain = was_plain


def is_plain_decorator(node: ast.expr) -> bool:
    callee, arguments = (
        (node.func, [node.args, node.keywords]) if isinstance(node, ast.Call) else (node, [])
    )
    return bool(PLAIN_DECORATORS.fullmatch(dotted(callee))) and Scan(arguments).is_plain


def is_main_block(node: ast.stmt) -> bool:
    test = ast.parse("__name__ == '__main__'", mode="eval").body
    return isinstance(node, ast.If) and not node.orelse and ast.dump(node.test) == ast.dump(test)


class Outline:
    def __init__(self, file: Path) -> None:
        self.module = file.parent.name if file.stem == "__init__" else file.stem
        self.definitions: list[dict[str, Any]] = []
        self._uses: Counter[str] = Counter()
        # How often each name has been bound so far, and how many statements have had an effect.
        self._bindings: Counter[str] = Counter()
        self._effects = 0
        self._dispatchers: list[int] = []
        self.docstring, body = without_docstring(ast.parse(file.read_bytes()).body)
        self._add_scope(body, -1)
        for method in map(self.definitions.__getitem__, self._dispatchers):
            siblings = (each for each in self.definitions if each["parent"] == method["parent"])
            method["mentions"] += [name for each in siblings for name in each["binds"]]

    def _add(self, kind: str, name: str, parent: int, scan: Scan, node: Any, **fields: Any) -> int:
        """Adds a definition. Its digest also says which binding of each name it sees."""
        owner = self.definitions[parent] if parent >= 0 else {"kind": "class", "name": ""}
        binds = sorted(fields.pop("binds", ()))
        name = f"{owner['name']}.{name}".lstrip(".")
        self._uses[name] += 1
        seen = [self._bindings[each] for each in [*sorted(scan.names), "*"]]
        is_rebound = any(self._bindings[each] for each in binds)
        self._bindings.update(binds if parent < 0 else ())
        self._effects += kind == "effect"
        decorators = getattr(node, "decorator_list", [])
        self.definitions.append(
            {
                "kind": kind,
                "name": name if self._uses[name] == 1 else f"{name} #{self._uses[name]}",
                "parent": parent,
                "line": getattr(node, "lineno", 0),
                "first_line": min((each.lineno for each in [node, *decorators] if node), default=0),
                "last_line": getattr(node, "end_lineno", 0),
                "head": scan.digest(seen, is_rebound and parent < 0 and self._effects),
                "binds": binds,
                "values": sorted(scan.sources),
                **self._mentions(scan, set()),
                **fields,
            }
        )
        return len(self.definitions) - 1

    def _mentions(self, scan: Scan, local: set[str]) -> dict[str, list[str]]:
        mentions = (scan.names - local) | scan.attributes
        own = [self.module] if mentions & REFLECTION else []
        return {"mentions": sorted(mentions), "whole": [*(scan.whole & mentions), *own]}

    def _add_effect_of_head(self, node: Any, parent: int, *more: object) -> None:
        """A decorator or a metaclass may register what it is given, and a default may be a call."""
        parts = [each for each in node.decorator_list if not is_plain_decorator(each)]
        evaluated = Scan([node.args, node.returns] if isinstance(node, FUNCTIONS) else node.bases)
        inherits = isinstance(node, ast.ClassDef) and (node.bases or node.keywords)
        if parts or inherits or not evaluated.is_plain:
            others = [] if evaluated.is_plain else head_of(node)[2]
            scan = Scan(
                [parts, getattr(node, "keywords", []), others],
                Scan([head_of(node), more if parts else ()]).digest(),
            )
            scan.names.update([node.name] if parts else [])
            self._add(
                "effect", f"<definition of {node.name}>", parent, scan, None, line=node.lineno
            )

    def _add_function(self, node: Any, parent: int, is_local: bool = False) -> None:
        docstring, body = without_docstring(node.body)
        marks = [each for each in node.decorator_list if is_plain_decorator(each)]
        others = [each for each in node.decorator_list if each not in marks]
        defaults = [node.args.defaults, node.args.kw_defaults]
        head, inside = Scan(head_of(node)), Scan(body)
        local = inside.stored | {
            each.arg for each in ast.walk(node.args) if isinstance(each, ast.arg)
        }
        mentions = self._mentions(inside, local)
        for key, names in self._mentions(Scan([others, defaults]), set()).items():
            mentions[key] += names
        index = self._add(
            "function",
            node.name,
            parent,
            head,
            node,
            binds=[] if is_local else [node.name],
            body=inside.digest(),
            docstring=Scan(docstring).digest(),
            values=sorted(head.names | head.attributes | inside.sources),
            **mentions,
        )
        if inside.dispatches:
            self._dispatchers.append(index)
        # Calling the function or the class around this one may be what fills them.
        owner = index
        while owner >= 0:
            self.definitions[owner].setdefault("fills", []).extend(sorted(inside.filled - local))
            is_called_by_name = self.definitions[owner]["binds"] and node.name[:2] != "__"
            owner = -1 if is_called_by_name else self.definitions[owner]["parent"]
        for inner in inside.functions:
            # Unless it is a method of a local class, only this function knows its name.
            self._add_function(inner, index, True)

    def _add_class(self, node: ast.ClassDef, parent: int) -> None:
        docstring, body = without_docstring(node.body)
        members = [each for each in body if not isinstance(each, FUNCTIONS)]
        self._add_effect_of_head(node, parent, members)
        # The order of the fields counts in a dataclass or an enumeration.
        order = [sorted(Scan(each).stored) for each in members]
        scan = Scan(head_of(node), order)
        fields = {"binds": [node.name], "docstring": Scan(docstring).digest(), "first_line": 0}
        self._add_scope(body, self._add("class", node.name, parent, scan, node, **fields))

    def _add_statement(self, node: ast.stmt, parent: int) -> None:
        scan = Scan(node)
        binds = scan.stored | scan.patched | scan.filled
        if is_main_block(node):
            self._add("data", "__main__", parent, Scan(node.body), node, binds=["__main__"])  # type: ignore[attr-defined]
        elif scan.is_plain:
            only_imports = not any(
                isinstance(each, (ast.Assign, ast.AnnAssign)) for each in ast.walk(node)
            )
            self._add(
                "import" if only_imports else "data",
                ", ".join(sorted(binds)),
                parent,
                scan,
                node,
                binds=binds,
            )
        else:
            self._bindings["*"] += isinstance(node, ast.ImportFrom)
            self._add("effect", "<statement>", parent, scan, node, binds=binds)
        # A function under `if` or `try` belongs to the module or the class all the same.
        for inner in scan.functions:
            self._add_function(inner, parent)

    def _add_scope(self, body: list[ast.stmt], parent: int) -> None:
        for node in body:
            if isinstance(node, FUNCTIONS):
                self._add_effect_of_head(node, parent)
                self._add_function(node, parent)
            elif isinstance(node, ast.ClassDef):
                self._add_class(node, parent)
            elif exported := self._exported(node):
                for name in exported:
                    self._add("import", f"__all__[{name}]", parent, Scan(name), node, binds=[name])
            else:
                for statement in self._split(node):
                    self._add_statement(statement, parent)

    @staticmethod
    def _exported(node: ast.stmt) -> list[str]:
        """Returns the names in a literal `__all__`, each of which an import of * binds."""
        if isinstance(node, ast.Assign) and dotted(node.targets[0]) == "__all__":
            names = [getattr(each, "value", None) for each in getattr(node.value, "elts", [])]
            if all(isinstance(name, str) for name in names):
                return [f"{name}" for name in names]
        return []

    @staticmethod
    def _split(node: ast.stmt) -> Iterator[ast.stmt]:
        """Yields an import for each of a statement's names, and nothing for a mere text."""
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            for alias in node.names:
                yield ast.copy_location(
                    type(node)(**{**dict(ast.iter_fields(node)), "names": [alias]}), node
                )
        elif without_docstring([node])[1]:
            yield node


def outline(file: str) -> str:
    try:
        found = Outline(Path(file))
    except (OSError, SyntaxError, ValueError, RecursionError):
        return "null"
    fields = {"file": file, "module": found.module, "definitions": found.definitions}
    return json.dumps({**fields, "docstring": Scan(found.docstring).digest()})


def main() -> None:
    gc.disable()
    sys.setrecursionlimit(4000)
    files = [os.fsdecode(name) for name in sys.stdin.buffer.read().split(b"\0") if name]
    if len(files) < MANY_FILES:
        print(*map(outline, files), sep="\n")
        return
    import multiprocessing

    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0))) as pool:
        for line in pool.imap_unordered(outline, files):
            print(line)


main()
