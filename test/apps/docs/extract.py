"""extract.py FOLDER: writes the docs' C++ there, and prints the workers' names as a CMake list.

LibTorch's headers are slow to compile, so all that use the libraries share libraries.cpp. Its
program prints the names of the examples in it.
"""

import re
import sys
from pathlib import Path

from blocks import of_kind

INCLUDE = re.compile(r"(?m)^#include .*$")


def write(file, text):
    """Leaves an unchanged file alone, so that it is not compiled again."""
    if not file.exists() or file.read_text() != text:
        file.write_text(text)


def numbered(block, text):
    return f'#line 1 "an example in {block.page}"\n{text}'


def in_namespace(block):
    code = numbered(block, INCLUDE.sub("", block.text))
    if "int main(" not in code:
        code = f"struct Example : Context {{ void run(); }};\nvoid Example::run() {{\n{code}}}"
        code = f"using namespace rlbench;\n{code}"
    return f"namespace {block.identifier} {{\n{code}\n}}\n"


def libraries():
    blocks = {block.identifier: block for block in of_kind("library")}
    includes = sorted({line for block in blocks.values() for line in INCLUDE.findall(block.text)})
    main = f'int main() {{ std::puts("{" ".join(blocks)}"); }}\n'
    parts = ["#include <cstdio>", *includes, '#include "test/apps/docs/context.hpp"']
    return "\n".join((*parts, *map(in_namespace, blocks.values()), main))


def worker(block):
    ending = "" if "int main(" in block.text else "int main() { return rlbench::serve(); }\n"
    start = "" if "#include" in block.text else "#include <rlbench/harness.hpp>\n"
    return start + numbered(block, block.text) + ending


if __name__ == "__main__":
    folder = Path(sys.argv[1])
    write(folder / "libraries.cpp", libraries())
    workers = {block.identifier: worker(block) for block in of_kind("worker")}
    for name, text in workers.items():
        write(folder / f"{name}.cpp", text)
    print(";".join(workers), end="")
