"""The fields in which two plans differ."""

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from planlock.core.errors import listing
from planlock.plan.schema import Plan


class Change(NamedTuple):
    field: str
    old: Any
    new: Any


def changes(old: Plan, new: Plan) -> list[Change]:
    return list(_walk("", old.canonical(), new.canonical()))


def _walk(field: str, old: Any, new: Any) -> Iterator[Change]:
    if old == new:
        return
    if isinstance(old, dict) and isinstance(new, dict):
        if field.endswith("test") and old.get("name") != new.get("name"):
            yield Change(field, old.get("name"), new.get("name"))
            return
        for key in sorted(old.keys() | new.keys()):
            yield from _walk(f"{field}.{key}".lstrip("."), old.get(key), new.get(key))
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new) and isinstance(old[0], dict):
        for index, (old_item, new_item) in enumerate(zip(old, new, strict=True), 1):
            yield from _walk(f"{field}[{index}]", old_item, new_item)
    else:
        yield Change(field, old, new)


def shown(value: Any, most: int | None = 20) -> str:
    """A field's value as a user would type it, without what is unset. Lists are cut after `most` items."""
    if isinstance(value, dict):
        parts = [f"{key}: {shown(inner, most)}" for key, inner in value.items() if inner not in (None, [], {})]
        return "{" + ", ".join(parts) + "}"
    if isinstance(value, list) and value:
        single = len(value) == 1 or (len(value) == 2 and value[0] == value[1])
        if single and not isinstance(value[0], list):
            return shown(value[0], most)
        return f"[{listing((shown(item, most) for item in value), most or len(value))}]"
    if isinstance(value, float):
        return f"{value:.15g}"
    if value in (None, []):
        return "(none)"
    return value if isinstance(value, str) else json.dumps(value)


def old_and_new(edits: list[Change]) -> tuple[str, str]:
    """The changed fields in words: with their old values, and with their new ones."""

    def side(index: int) -> str:
        fields = [f"{change.field}: {shown(change[index])}" for change in edits[:40]]
        if len(edits) > 40:
            fields.append(f"and {len(edits) - 40:,} more fields")
        return "; ".join(fields)

    return side(1), side(2)
