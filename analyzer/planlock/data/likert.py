"""The usual answer scales, to draft their codes."""

import re
from collections.abc import Collection

from planlock.plan.text import fold

SCALES = (
    "strongly disagree, disagree, MIDDLE, agree, strongly agree",
    "strongly disagree, somewhat disagree, MIDDLE, somewhat agree, strongly agree",
    "strongly disagree, disagree, somewhat disagree, MIDDLE, somewhat agree, agree, strongly agree",
    "strongly disagree, disagree, slightly disagree, MIDDLE, slightly agree, agree, strongly agree",
    "never, rarely, sometimes, often, always",
    "never, sometimes, about half the time, most of the time, always",
    "not at all, several days, more than half the days, nearly every day",
    "not at all, slightly, moderately, very, extremely",
    "not at all, a little, a moderate amount, a lot, a great deal",
    "very dissatisfied, dissatisfied, MIDDLE, satisfied, very satisfied",
    "extremely dissatisfied, somewhat dissatisfied, MIDDLE, somewhat satisfied, extremely satisfied",
    "very unlikely, unlikely, MIDDLE, likely, very likely",
    "extremely unlikely, somewhat unlikely, MIDDLE, somewhat likely, extremely likely",
    "very poor, poor, fair, good, very good",
    "poor, fair, good, very good, excellent",
)
MIDDLE = re.compile(r"neutral|undecided|neither \w+ n?or \w+")
NUMBERED = re.compile(r"(-?\d+)(?:\s*[-–=:.()]\s*[^\W\d].*)?|[^\W\d][^()]*\((-?\d+)\)")


def codes(answers: Collection[str]) -> dict[str, int] | None:
    """From each answer of the shortest scale that has all these to its number, from 1. An answer may give its own."""
    if len(answers) < 2:
        return None
    if all(NUMBERED.fullmatch(answer) for answer in answers):
        own = {answer: int(match[1] or match[2]) for answer in answers if (match := NUMBERED.fullmatch(answer))}
        return dict(sorted(own.items(), key=lambda coded: coded[1]))
    spelt = {MIDDLE.sub("MIDDLE", fold(answer)): answer for answer in answers}
    for scale in sorted((scale.split(", ") for scale in SCALES), key=len):
        if spelt.keys() <= set(scale):
            return {spelt.get(answer, _unseen(answer, scale)): code for code, answer in enumerate(scale, 1)}
    return None


def _unseen(answer: str, scale: list[str]) -> str:
    """How surveys mostly word an answer that the pilot lacks."""
    if answer != "MIDDLE":
        return answer.capitalize()
    return f"Neither {scale[-1].split()[-1]} nor {scale[0].split()[-1]}"
