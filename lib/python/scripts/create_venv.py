"""Usage: BUILD_DIR HOOKS SITE... Makes BUILD_DIR/venv, with the SITEs behind its own packages."""

import sys
import venv
from pathlib import Path

build, hooks, *sites = sys.argv[1:]
venv.create(f"{build}/venv", symlinks=True)
own = next(Path(build, "venv").glob("lib/*/site-packages"))
Path(build, "site").symlink_to(own)
line = f"import site, sys; sys.path.insert(0, {hooks!a}); list(map(site.addsitedir, {sites!a}))"
(own / "rlbench.pth").write_text(f"{line}\n")
