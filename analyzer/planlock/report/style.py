"""How a field writes its results. Wording is written in APA's way, and each style changes planlock's own spans."""

import re
from collections.abc import Iterable
from dataclasses import dataclass

from planlock.report.text import Rich, Span, Trusted, Words, bracketed, join, rich

BARE_POINT = re.compile(r"(?<![\w.])\.(?=\d)")
INTERVAL = re.compile(r"(CI )?\[(\S+), (\S+)\]")


@dataclass(frozen=True)
class Style:
    leading_zeros: bool = False
    tables_first: bool = False
    medical: bool = False  # as the New England Journal of Medicine has it

    def restyled(self, words: Words) -> Rich:
        if not self.leading_zeros:
            return rich(words)
        return tuple(self._span(span) if span.own and span.style != "code" else span for span in rich(words))

    def _span(self, span: Span) -> Span:
        text = BARE_POINT.sub("0.", span.text)
        if self.medical and (text, span.style) == ("p", "italic"):
            text = "P"
        elif self.medical:
            text = INTERVAL.sub(lambda found: found.expand(r"CI, \2 to \3" if found[1] else r"(\2 to \3)"), text)
            text = text.replace("[", "(").replace("]", ")")
        return span._replace(text=text)

    def backed(self, claim: Words, evidence: Iterable[Words]) -> Rich:
        """A clause, followed by the numbers that it rests on."""
        return join([claim, bracketed(*evidence)], "") if self.medical else join([claim, *evidence], Trusted(", "))


STYLES = {
    "apa": Style(),
    "ml": Style(leading_zeros=True, tables_first=True),
    "clinical": Style(leading_zeros=True, medical=True),
}
APA = STYLES["apa"]
