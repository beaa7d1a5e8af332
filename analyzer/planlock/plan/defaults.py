"""The defaults that a release changed. A locked test keeps those of the release that locked it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from planlock.core.release import RELEASE, precedes


@dataclass(frozen=True)
class ChangedDefault:
    release: str
    test: str
    option: str
    old: Any
    written: Any = None  # where it is a word that changed its meaning, and not the option's absence


# The changelog lists these for users.
CHANGED_DEFAULTS: list[ChangedDefault] = []


@dataclass(frozen=True)
class Defaults:
    """Whose defaults the tests of a plan take."""

    release: str = RELEASE
    locked: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by hypothesis and test, where it differs

    def release_of(self, hypothesis: str, test: str) -> str:
        return self.locked.get((hypothesis, test), self.release)

    def written_into(self, content: Any) -> Any:
        """A plan's content, which may be faulty, with the old value of each default that has changed since."""
        if not (isinstance(content, dict) and isinstance(content.get("hypotheses"), dict)):
            return content
        hypotheses = {name: self._in_hypothesis(name, keys) for name, keys in content["hypotheses"].items()}
        return content | {"hypotheses": hypotheses}

    def _in_hypothesis(self, name: str, keys: Any) -> Any:
        if not isinstance(keys, dict):
            return keys
        changed = {}
        if "test" in keys:
            changed["test"] = self._in_test(name, keys["test"])
        if "fallback" in keys:
            changed["fallback"] = self._in_hypothesis(name, keys["fallback"])
        return keys | changed

    def _in_test(self, hypothesis: str, given: Any) -> Any:
        options = given if isinstance(given, dict) else {"name": given}
        test = str(options.get("name")).strip()
        old = {
            change.option: change.old
            for change in CHANGED_DEFAULTS
            if change.test == test
            and options.get(change.option) == change.written
            and precedes(self.release_of(hypothesis, test), change.release)
        }
        return options | old if old else given


CURRENT = Defaults()
