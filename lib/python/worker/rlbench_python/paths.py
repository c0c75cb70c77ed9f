"""Tells this revision's files from those of the repository's other copies, and from the rest."""

from __future__ import annotations

import os
import re
from contextlib import suppress
from functools import cached_property
from importlib.machinery import EXTENSION_SUFFIXES
from pathlib import Path

#: There are no revisions: the commands run in the user's folder, and import what they find.
IN_PLACE = bool(os.environ.get("RLBENCH_IN_PLACE"))

_PACKAGING_FILES = ("pyproject.toml", "setup.cfg", "setup.py")
_SOURCE_FOLDERS = ("", "src", "lib", "python")
# Projects in these folders are other people's, or samples.
_SKIPPED = {"examples", "extern", "external", "test", "tests", "third_party", "vendor"}
_STANDARD_LIBRARY = Path(os.__file__).resolve().parent


def is_installed(file: Path) -> bool:
    return "site-packages" in file.parts or "dist-packages" in file.parts


def is_standard(file: Path) -> bool:
    return _below(_STANDARD_LIBRARY, file) is not None and not is_installed(file)


def is_extension(file: Path) -> bool:
    return file.name.endswith(tuple(EXTENSION_SUFFIXES))


def is_version_file(file: Path) -> bool:
    """Whether this is a version module, which packaging tools write and no speed depends on."""
    return file.suffix == ".py" and file.stem.strip("_") == "version"


def _below(folder: Path, file: Path) -> Path | None:
    depth = len(folder.parts)
    return Path(*file.parts[depth:]) if file.parts[:depth] == folder.parts else None


def _subfolders(folder: Path) -> list[Path]:
    try:
        with os.scandir(folder) as entries:
            names = [entry.name for entry in entries if entry.is_dir(follow_symlinks=False)]
    except OSError:
        return []
    return [folder / name for name in sorted(names) if name[0] != "." and name not in _SKIPPED]


class Paths:
    """The folders of this revision and of the work tree. All paths are free of symbolic links."""

    def __init__(self) -> None:
        self.checkout = Path(os.environ["RLBENCH_CHECKOUT"]).resolve()
        self.work_tree = Path(os.environ["RLBENCH_WORK_TREE"]).resolve()
        self.build = Path(os.environ["RLBENCH_BUILD_DIR"]).resolve()
        self._cache = Path(os.environ["RLBENCH_CACHE_DIR"]).resolve()

    def in_revision(self, file: Path) -> bool:
        return any(_below(folder, file) is not None for folder in (self.checkout, self.build))

    def checkout_path_for(self, file: Path) -> Path | None:
        """Maps a file of the work tree, or of another revision, to its path in this revision."""
        if self.in_revision(file) or is_installed(file) or is_standard(file):
            return None
        entry = self.checkout.parent
        # `build = "pip install -e ."` leaves a shared environment pointing at the last build.
        if (built := _below(entry.parent, file)) is not None:
            return entry.joinpath(*built.parts[1:])
        inside = _below(self.work_tree, file)
        cache_is_inside = _below(self.work_tree, self._cache) is not None
        if inside is None or (cache_is_inside and _below(self._cache, file) is not None):
            return None
        return self.checkout / inside

    def work_tree_path_for(self, folder: Path) -> Path | None:
        """Maps a folder of the checkout's sources to its path in the work tree."""
        inside = _below(self.checkout, folder)
        return None if inside is None or is_installed(inside) else self.work_tree / inside

    def source_of(self, module: str) -> Path | None:
        """Finds a module's file in the checkout, in the folders where projects keep packages."""
        stem = module.replace(".", "/")
        for root in self._roots:
            for file in (root / stem / "__init__.py", root / f"{stem}.py"):
                if file.is_file():
                    return file
        return None

    def is_dependency(self, module: str) -> bool:
        """Whether the module would be another project's."""
        top = module.partition(".")[0]
        return not (self.source_of(top) or self.declares(top))

    def declares(self, module: str) -> bool:
        """Whether a project in the checkout is named after the module."""
        return module.lower().replace(".", "_") in self._project_names

    @cached_property
    def _projects(self) -> list[Path]:
        near = _subfolders(self.checkout)
        far = [folder for parent in near for folder in _subfolders(parent)]
        return [
            self.checkout,
            *(f for f in near + far if any(os.access(f / n, os.R_OK) for n in _PACKAGING_FILES)),
        ]

    @cached_property
    def _roots(self) -> list[Path]:
        roots = (project / folder for project in self._projects for folder in _SOURCE_FOLDERS)
        return [root for root in dict.fromkeys(roots) if root.is_dir()]

    @cached_property
    def _project_names(self) -> set[str]:
        names = set()
        for file in (project / name for project in self._projects for name in _PACKAGING_FILES):
            with suppress(OSError):
                text = file.read_text(encoding="utf-8", errors="replace")
                if found := re.search(r"""(?m)(?:^|setup\()\s*name\s*=\s*["']?([\w.-]+)""", text):
                    names.add(re.sub(r"[.-]", "_", found[1]).lower())
        return names
