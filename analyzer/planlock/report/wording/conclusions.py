"""What the plan's own rules conclude."""

from collections.abc import Sequence

from planlock.core.results import UNDETERMINED, Conclusion
from planlock.plan.conditions import in_words
from planlock.plan.gate import without_direction
from planlock.plan.schema import Plan
from planlock.report.document import Document
from planlock.report.text import Rich, Trusted, capital, join, say


def rule(plan: Plan, name: str) -> Rich:
    """In words, to follow "The rule is"."""
    lines, undirected = plan.conclusions[name], without_direction(plan)
    parts = [
        say("if {when}, “{then}”", when=in_words(line.when, undirected), then=line.then) for line in lines if line.when
    ]
    last = say("“{then}”" if parts else "always “{then}”", then=lines[-1].then)
    return join([*parts, last], "; otherwise, ")


def write(document: Document, plan: Plan, conclusions: Sequence[Conclusion]) -> None:
    if conclusions:
        document.heading(Trusted("Conclusions"))
    for conclusion in conclusions:
        if conclusion.then == UNDETERMINED:
            drawn = say("The conclusion is undetermined, because a result that its rule needs is not known.")
        else:
            drawn = say("By the plan, we conclude “{then}”.", then=conclusion.then)
        stated = say("The plan's rule was: {rule}.", rule=rule(plan, conclusion.id))
        document.paragraph(say("**{id}.**", id=capital(conclusion.id.replace("_", " "))), drawn, stated)
