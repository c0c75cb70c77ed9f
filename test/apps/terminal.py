"""An interactive bash or zsh on a pseudo-terminal, to press Tab in."""

import os
import pty
import re
import select
import subprocess
import termios
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]

# In both, Ctrl-X A puts every completion on the line, and rlbench prints its arguments.
START = {
    "bash": """bind '"\\C-xa": insert-completions'""",
    "zsh": """bindkey -e; unsetopt auto_list auto_menu
zle -C all complete-word _generic; bindkey '^Xa' all
zstyle ':completion:all:*' completer _all_matches _complete
zstyle ':completion:all:*' insert true""",
}
ECHO = r"""PS1='ready> ' PS2='unclosed> '
rlbench() { printf '\036'; printf '%s\037' "$@"; printf '\035'; }"""


@cache
def program(shell):
    if shell == "bash":
        return ("bash", "--norc", "--noprofile", "-i")
    command = (ROOT / "scripts/environment", ROOT / "test/environment-zsh.yml")
    return (f"{subprocess.check_output(command, text=True).strip()}/bin/zsh", "-f", "-i")


class Terminal:
    def __init__(self, shell, setup, cwd, home):
        (home / "start").write_text(f"{setup}\n{START[shell]}\n{ECHO}\n")
        self.screen, theirs = pty.openpty()
        termios.tcsetwinsize(theirs, (50, 500))
        env = {"PATH": os.environ["PATH"], "HOME": str(home), "TERM": "vt100", "LANG": "C.UTF-8"}
        self.process = subprocess.Popen(
            ("setsid", "--ctty", *program(shell)),
            cwd=cwd,
            env=env | {"INPUTRC": os.devnull},
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)

    def __enter__(self):
        self.enter("source ~/start; rlbench")
        return self

    def __exit__(self, *_):
        self.process.kill()
        self.process.wait()
        os.close(self.screen)

    def enter(self, keys):
        """Types the keys and Enter, and returns the arguments that rlbench then gets."""
        os.write(self.screen, f"{keys}\n".encode())
        self.shown = b""
        while not (found := re.search(rb"(?s)\x1e(.*)\x1d.*ready> ", self.shown)):
            assert select.select([self.screen], [], [], 60)[0], self.shown
            self.shown += os.read(self.screen, 1 << 16)
            if b"unclosed> " in self.shown:
                os.write(self.screen, b"\x03")
                raise AssertionError(self.shown)
        return found[1].decode().split("\x1f")[:-1]

    def offers(self, line):
        """Every completion of the last word, which may be empty."""
        words = self.enter(f"rlbench {line}\x18a")
        return {word.rstrip("/") for word in words[line.count(" ") :]} - {""}
