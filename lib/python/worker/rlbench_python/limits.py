"""Fits a test's names and values into the protocol's limits, and into strict JSON."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping

_LONGEST_NAME = 1024
_LONGEST_VALUE = 4096
_LONGEST_TABLE = 32768
_DEEPEST_VALUE = 16


def name(text: str) -> str:
    """Cuts a name that is too long, and ends it in a digest that keeps it apart from others."""
    encoded = text.encode("utf-8", "replace")
    if len(encoded) <= _LONGEST_NAME:
        return encoded.decode()
    return f"{encoded[:200].decode('utf-8', 'ignore')}...{hashlib.sha256(encoded).hexdigest()[:16]}"


def optional_name(text: object) -> str | None:
    return None if text is None else name(str(text))


def _unserializable(value: object) -> str:
    return f"UNSERIALIZABLE[{value!r}]"  # As pytest-benchmark writes it.


def _depth(value: object) -> int:
    if isinstance(value, dict):
        value = list(value.values())
    return 1 + max(map(_depth, value), default=0) if isinstance(value, list) else 0


def _number(digits: str) -> int | str:
    """Parses an integer, but leaves it as text if it exceeds the driver's 64 bits."""
    return int(digits) if -(2**63) <= int(digits) < 2**64 else digits


def _value(value: object) -> object:
    text = ""
    try:
        for piece in json.JSONEncoder(default=_unserializable).iterencode(value):
            text += piece[: _LONGEST_VALUE + 1]
            if len(text) > _LONGEST_VALUE:
                break
        else:
            plain = json.loads(text, parse_constant=lambda _: None, parse_int=_number)
            if _depth(plain) <= _DEEPEST_VALUE:
                return plain
    except Exception:  # A cycle, a tuple for a key, or anything that a __repr__ raises.
        return f"UNSERIALIZABLE[{type(value).__name__}]"
    return f"TRUNCATED[{text[:200]}]"


def table(values: object) -> dict[str, object] | None:
    """Fits `params` or `extra_info` into the limits. Returns None if it is not a mapping."""
    if not isinstance(values, Mapping):
        return None
    kept: dict[str, object] = {}
    size = 0
    for key, value in values.items():
        short_key, short_value = name(str(key)), _value(value)
        size += len(json.dumps({short_key: short_value}))
        if size > _LONGEST_TABLE:
            return {**kept, "TRUNCATED": f"{len(values) - len(kept)} more"}
        kept[short_key] = short_value
    return kept
