"""The terminal's views as text, for a notebook."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rich.text import Text

from planlock.cli import planning_views, views
from planlock.cli.terminal import console
from planlock.core.results import Results
from planlock.history.audit import Audit
from planlock.history.checks import Verification
from planlock.planning.rehearsal import Characteristics
from planlock.study.check import Checked
from planlock.study.collect import Collected
from planlock.study.demo import Demonstrated
from planlock.study.init import Started
from planlock.study.lock import Locked
from planlock.study.notes import Declared, Explained
from planlock.study.overview import Overview
from planlock.study.power import PlanPower, Power

VIEWS: dict[type, Callable[[Any], None]] = {
    Started: views.started,
    Checked: views.checked,
    Power: planning_views.power,
    PlanPower: planning_views.plan_power,
    Characteristics: planning_views.characteristics,
    Locked: views.locked,
    Collected: views.collected,
    Results: views.results,
    Explained: views.explained,
    Declared: views.declared,
    Overview: views.overview,
    Audit: partial(views.audited, markdown=False),
    Verification: views.verified,
    Demonstrated: views.demonstrated,
}


def as_text(answer: object) -> str:
    with console.capture() as captured:
        VIEWS[type(answer)](answer)
    return "\n".join(line.rstrip() for line in Text.from_ansi(captured.get()).plain.splitlines())
