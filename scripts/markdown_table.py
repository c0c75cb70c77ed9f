"""A table of figures, as the pages in docs/ hold them."""

from collections.abc import Iterable, Sequence


def table(titles: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """Empty when there are no rows."""
    lines = [titles, ["---"] * len(titles), *rows]
    if len(lines) == 2:
        return ""
    return "".join("| " + " | ".join(map(str, line)) + " |\n" for line in lines)
