"""The defaults that a release changed. A locked test keeps those of the release that locked it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from planlock.core.fields import HASHED
from planlock.core.release import RELEASE, precedes
from planlock.methods.base import Test


@dataclass(frozen=True)
class ChangedDefault:
    release: str
    test: str
    option: str
    old: Any
    written: Any = None  # where it is a word that changed its meaning, and not the option's absence


# The changelog lists these for users.
CHANGED_DEFAULTS = [
    ChangedDefault("0.2.0", "chi_square", "exact_below", 0),
    ChangedDefault("0.2.0", "two_proportion_z", "exact_below", 0),
    ChangedDefault("0.2.0", "linear_model", "se", "cr1", written="cluster"),
    ChangedDefault("0.2.0", "linear_model", "centre", False),
    ChangedDefault("0.2.0", "logistic_model", "centre", False),
    ChangedDefault("0.2.0", "mixed_model", "centre", False),
    ChangedDefault("0.2.0", "mixed_model", "slopes", ()),
    ChangedDefault("0.2.0", "mixed_model", "family", "gaussian"),
]


def _changed_options(test: Test) -> dict[str, Any]:
    """The test's options that had another default once, with that default."""
    changes = (change for change in CHANGED_DEFAULTS if change.test == test.name and change.written is None)
    return {change.option: change.old for change in changes}


def _without_defaults(test: Test, context: str | None = None) -> dict[str, Any]:
    """pydantic's own exclusion passes over a field that has a serialiser."""
    unchanged = {name for name, field in type(test).model_fields.items() if getattr(test, name) == field.default}
    return test.model_dump(mode="json", exclude=unchanged, exclude_defaults=True, context=context)


def spelt_out(test: Test, *, with_defaults: bool = True) -> dict[str, Any]:
    """The options as a user would write them today. The hashed form leaves out some that are no longer the default."""
    options = test.model_dump(mode="json") if with_defaults else _without_defaults(test)
    for option, old in _changed_options(test).items():
        if getattr(test, option) == old:
            options.setdefault(option, old)
    return options


def first_differences(test: Test) -> dict[str, Any]:
    """The options that differ from the first release's defaults, in the hashed form. They identify a comparison."""
    options = _without_defaults(test, HASHED)
    for option, old in _changed_options(test).items():
        if getattr(test, option) == old:
            options.pop(option, None)
        else:
            options |= test.model_dump(mode="json", include={option}, context=HASHED)
    return options


@dataclass(frozen=True)
class Defaults:
    """Whose defaults the tests of a plan take."""

    release: str = RELEASE
    locked: Mapping[tuple[str, str], str] = field(default_factory=dict)  # by hypothesis and test, where it differs

    def release_of(self, hypothesis: str, test: str) -> str:
        return self.locked.get((hypothesis, test), self.release)

    def predates(self, release: str, hypothesis: str, test: str) -> bool:
        """Whether the test was locked before that release, and so is not held to its rules."""
        return precedes(self.release_of(hypothesis, test), release)

    def written_into(self, content: Any) -> Any:
        """A plan's content, which may be faulty, with the old value of each default that has changed since."""
        if not (isinstance(content, dict) and isinstance(content.get("hypotheses"), dict)):
            return content
        hypotheses = {name: self._in_hypothesis(name, keys) for name, keys in content["hypotheses"].items()}
        return content | {"hypotheses": hypotheses}

    def _in_hypothesis(self, name: str, keys: Any) -> Any:
        if isinstance(keys, list):  # the steps of a fallback
            return [self._in_hypothesis(name, step) for step in keys]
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
            and self.predates(change.release, hypothesis, test)
        }
        return options | old if old else given


CURRENT = Defaults()
