"""Asks the MuJoCo that a process has loaded which version it is."""

import ctypes
from pathlib import Path


def mujoco_version(pid: int, library: str = "libmujoco") -> str | None:
    """The answer of the loaded file whose name starts with `library`, if there is one."""
    for mapping in Path(f"/proc/{pid}/maps").read_text().splitlines():
        path = Path(mapping.split(maxsplit=5)[-1])
        if path.name.startswith(library) and path.is_file():
            ask = ctypes.CDLL(str(path)).mj_versionString
            ask.restype = ctypes.c_char_p
            return str(ask().decode())
    return None
