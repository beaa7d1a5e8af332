"""A sensitivity analysis takes the keys of its hypothesis that it does not give itself."""

from typing import Any

OWN_KEYS = {"claim", "rationale", "role", "family", "subgroups", "of"}


def with_inherited_keys(content: Any) -> Any:
    """A plan's content, which may be faulty."""
    if not (isinstance(content, dict) and isinstance(hypotheses := content.get("hypotheses"), dict)):
        return content

    def inheriting(keys: Any) -> Any:
        if not (isinstance(keys, dict) and isinstance(parent := hypotheses.get(str(keys.get("of"))), dict)):
            return keys
        return {key: value for key, value in parent.items() if key not in OWN_KEYS} | keys

    return content | {"hypotheses": {name: inheriting(keys) for name, keys in hypotheses.items()}}
