"""Takes the project's modules from this revision's checkout, however the project is installed."""

from __future__ import annotations

import os
import sys
from _thread import get_ident
from contextlib import suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import spec_from_file_location
from pathlib import Path
from types import CodeType, ModuleType

from rlbench_python.paths import IN_PLACE, Paths, is_extension, is_standard, is_version_file

# Every child process imports this module, and importing `typing` would slow them all.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Sequence


def _note_correction() -> None:
    """Tells later processes that an import would have gone another way without the hooks."""
    with suppress(KeyError, OSError):
        os.close(os.open(os.environ["RLBENCH_PYTHON_NEEDED"], os.O_WRONLY | os.O_CREAT, 0o600))


def _module_attribute(module: object, attribute: str) -> str | None:
    """Reads a module's text attribute without getattr, which would load a lazy module."""
    if not issubclass(type(module), ModuleType):
        return None
    value = vars(ModuleType)["__dict__"].__get__(module).get(attribute)
    return value if isinstance(value, str) else None


@lru_cache(maxsize=None)
def _real_path(path: str) -> Path:
    """Asks the kernel once for each folder, since an observed run pays for every question."""
    folder, _, name = path.rpartition("/")
    if not folder.startswith("/") or name in ("", ".", "..") or os.path.islink(path):  # noqa: PTH114
        return Path(path).resolve()
    return _real_path(folder) / name


def _file_of(spec: ModuleSpec | None) -> Path | None:
    return _real_path(spec.origin) if spec and spec.has_location and spec.origin else None


def _is_copy(own: Path, other: Path) -> bool:
    """Tells a copy of the project's package from another project's of the same name."""
    if own.stem != "__init__" or other.stem != "__init__":
        return own.stem != "__init__" and other.stem != "__init__"
    ours, theirs = ({file.name for file in init.parent.glob("*.py")} for init in (own, other))
    return 2 * len(ours & theirs) > min(len(ours), len(theirs))


def _is_build_product(file: Path) -> bool:
    """Whether a build made the file, which would explain why a checkout lacks it."""
    if is_extension(file) or is_version_file(file):
        return True
    import subprocess

    asked = ("git", "-C", str(file.parent), "check-ignore", "--quiet", file.name)
    with suppress(OSError):
        return subprocess.call(asked, stderr=subprocess.DEVNULL) == 0
    return False


class _CachingLoader(SourceFileLoader):
    """Under PYTHONDONTWRITEBYTECODE, every worker would otherwise compile the revision's code."""

    def get_code(self, fullname: str) -> CodeType | None:
        sys.dont_write_bytecode = False
        try:
            return super().get_code(fullname)
        finally:
            sys.dont_write_bytecode = True


class CheckoutFinder:
    """The first finder in `sys.meta_path`. It redirects what the others find to the checkout."""

    def __init__(self, paths: Paths) -> None:
        self._paths = paths
        self._under_way: set[tuple[int, str]] = set()
        # Python keeps no failed import, so code that tries one in a loop would be timed with us.
        self._missing: set[tuple[object, ...]] = set()

    def invalidate_caches(self) -> None:
        self._missing.clear()

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        cache_key = (name, len(sys.meta_path), *(path or sys.path))
        if cache_key in self._missing:
            return None
        # Some finders ask all the others in their turn.
        search = (get_ident(), name)
        if search in self._under_way or not self._may_be_ours(name):
            return None
        self._under_way.add(search)
        try:
            for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
                if hasattr(finder, "find_spec") and (spec := finder.find_spec(name, path, target)):
                    if (own := self._redirect(name, path, spec)) is not spec:
                        _note_correction()
                    return self._caching(own)
            if spec := self._find_built(name, path) or self._find_missing(name, path):
                _note_correction()
            else:
                self._missing.add(cache_key)
            return self._caching(spec)
        finally:
            self._under_way.discard(search)

    def _caching(self, spec: ModuleSpec | None) -> ModuleSpec | None:
        if spec and sys.dont_write_bytecode and type(spec.loader) is SourceFileLoader:
            file = spec.loader.path
            if self._paths.in_revision(_real_path(file)):
                spec.loader = _CachingLoader(spec.loader.name, file)
        return spec

    def _may_be_ours(self, name: str) -> bool:
        """Whether the module is top-level, or its package is a namespace or this revision's."""
        file = _module_attribute(sys.modules.get(name.rpartition(".")[0]), "__file__")
        return file is None or self._paths.in_revision(_real_path(file))

    def _find_built(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Finds what the revision's installed copy has beside the sources, as an extension."""
        folder = self._paths.build.joinpath("site", *name.split(".")[:-1])
        return None if path is None else PathFinder.find_spec(name, [str(folder)])

    def _redirect(
        self, name: str, path: Sequence[str] | None, spec: ModuleSpec
    ) -> ModuleSpec | None:
        paths = self._paths
        file = _file_of(spec)
        if file is None or paths.in_revision(file) or is_standard(file):
            return spec
        if built := self._find_built(name, path):
            return built
        counterpart = paths.checkout_path_for(file)
        if counterpart and counterpart.is_file():
            return spec_from_file_location(name, counterpart)
        own = paths.source_of(name)
        if own and (counterpart or paths.declares(name) or _is_copy(own, file)):
            return spec_from_file_location(name, own)
        if counterpart and not _is_build_product(file):
            _note_correction()
            raise ModuleNotFoundError(f"No module named {name!r} in this revision", name=name)
        return spec

    def _find_missing(self, name: str, path: Sequence[str] | None) -> ModuleSpec | None:
        """Finds a module that no other finder has: the checkout's own, or a build's product."""
        if path is None and (own := self._paths.source_of(name)):
            return spec_from_file_location(name, own)
        for folder in self._fallback_folders(name, path):
            spec = PathFinder.find_spec(name, [str(folder)])
            if (file := _file_of(spec)) and _is_build_product(file):
                return spec
        return None

    def _fallback_folders(self, name: str, path: Sequence[str] | None) -> list[Path]:
        """Lists the searched folders' counterparts in the work tree and in installed packages."""
        paths = self._paths
        searched = map(_real_path, map(os.path.abspath, sys.path if path is None else path))
        folders = [folder for folder in map(paths.work_tree_path_for, searched) if folder]
        if folders and path is not None:
            roots = map(_real_path, map(os.path.abspath, sys.path))
            package = name.split(".")[:-1]
            folders += [root.joinpath(*package) for root in roots if not paths.in_revision(root)]
        return [folder for folder in folders if os.access(folder, os.R_OK)]


def install() -> None:
    if IN_PLACE or any(isinstance(finder, CheckoutFinder) for finder in sys.meta_path):
        return
    try:
        paths = Paths()
    except KeyError:
        return  # A child that was given PYTHONPATH alone.
    # pytest's own finder, for the modules whose assertions it rewrites, looks only at `sys.path`.
    # The work tree's folders stay, since they may hold the project's metadata.
    for entry in list(sys.path):
        counterpart = paths.checkout_path_for(Path(entry).resolve())
        if counterpart and counterpart.is_dir():
            _note_correction()
            sys.path.insert(sys.path.index(entry), str(counterpart))
    sys.meta_path.insert(0, CheckoutFinder(paths))
