"""How papers write the parts of a result. Every repetition is bounded, so that no text takes long to search."""

import re

from planlock.report.reading.manuscript import BREAK, CELL, ROW
from planlock.report.reading.printed import DIGITS

# Python takes the marks of structure for white space, so spaces are spelt out.
SPACE = r"[ \n]{0,20}+"
GAP = rf"[ \n{CELL}]{{0,40}}+"
EQUALS = rf"{SPACE}={SPACE}"
SIGNED = rf"[-+]?{DIGITS}"
END = rf"[-+]?(?:{DIGITS}|∞|[Ii]nf\b)"
UNITS = rf"(?:{SPACE}(?:%|pp\b|ms\b|[a-z]{{1,12}}\b(?<!\bto)(?<!\band)))?"


def _ends(low: str, high: str) -> str:
    return rf"(?P<{low}>{END}){UNITS}{SPACE}(?:[,;–—]|to|and|-){GAP}(?P<{high}>{END})(?!\d|\.\d)%?"


# p = .03, P-value < 0.001, p_adj = .06
WHICH_P = r"[ _]?\(?(?i:adj|corr|unc|holm|bonf|fdr|bh|seq|all|tukey|perm|gg)[a-z.]{0,10}\)?"
P_VALUE = (
    rf"(?P<p>[pP](?:[- ]?val(?:ue)?s?|s|{WHICH_P})?)"
    rf"{SPACE}(?P<relation>[<>]=?|=(?: ?[<>])?){SPACE}(?P<p_value>{DIGITS})"
)
# 95% CI [0.2, 2.0], confidence interval [CI], 0.2 to 2.0, CI95 = (0.2; 2.0)
LABELLED_INTERVAL = (
    rf"(?P<label>CIs?|C\.I\.|(?i:confidence[ \n]+intervals?))(?:{SPACE}[\[(]CI[\])])?"
    r"(?:[ _]?9\d(?:\.\d)? ?%?(?=[ \n]*[\[(=:]))?"
    rf"[ \n,:=]{{0,20}}+(?:(?:of|from|was|is|between){SPACE})?"
    rf"[\[(]?{SPACE}{_ends('low', 'high')}(?:{SPACE}[\])])?"
)
BARE_INTERVAL = rf"(?P<bracket>[\[(]){SPACE}{_ends('first', 'last')}{SPACE}[\])]"
# HR 0.60, 0.46–0.77; as the Lancet goes on after its first interval
TRAILING_INTERVAL = (
    rf"(?<=\d)%?,{SPACE}(?P<start>{SIGNED}){SPACE}(?:[–—]|to|-){SPACE}(?P<stop>{SIGNED})%?(?={SPACE}[;)\]])"
)
# df = 9, d.f. = 2 and 27
DEGREES = (
    rf"d\.?f\.?{SPACE}={GAP}"
    rf"(?P<degrees>[\d.]{{0,12}}\d(?:{SPACE}(?:,|and){SPACE}[\d.]{{0,12}}\d(?!{SPACE}%))?)"
)
# t(9) = 2.64, χ2(1, N = 90) = 7.2, F2,27 = 4.1
SYMBOL = (
    r"(?P<symbol>[tTFfzZHUVWQqDrR]|rs|rho|ρ|[χXx] ?\n?2|χ|[Cc]hi-?(?:2|square)d?|G2|ε ?min|successes|statistic"
    r"|log[ \n]likelihood[ \n]ratio)"
)
ONE_DF = rf"(?:df[12]?{EQUALS})?[\d.]{{1,12}}"
IN_BRACKETS = (
    rf"{SPACE}[(\[]{SPACE}(?P<df>{ONE_DF}(?:{SPACE}[,;]{SPACE}{ONE_DF})?)"
    rf"(?:{SPACE}[,;]{SPACE}[Nn]{SPACE}=[\d, \n]{{1,20}})?{SPACE}[)\]]"
)
AS_SUBSCRIPT = r"[ _]?(?P<subscript>\d[\d.]{0,9}(?:, ?\d[\d.]{0,9})?)"
STATISTIC = rf"{SYMBOL}(?:{IN_BRACKETS}|{AS_SUBSCRIPT})?{EQUALS}(?P<value>{SIGNED})"

ITEM = re.compile(
    rf"(?<![^\W\d])(?:{P_VALUE}|{LABELLED_INTERVAL}|{DEGREES}|{STATISTIC})|{BARE_INTERVAL}|{TRAILING_INTERVAL}"
)
NUMBER = re.compile(rf"(?<![\w.])(?:(?P<name>[^\W\d]\w{{0,9}}){EQUALS})?(?P<number>{SIGNED})(?![\d/])")
LEVEL = re.compile(rf"\d\d(?:\.\d+)?{SPACE}%{SPACE}(?:(?:\w+-?\w*){SPACE})?$")
OF_UNITS = re.compile(rf"{SPACE}(?:ms|s|seconds|minutes|days|points|percentage|pp|mm|cm|kg)\b")
AFTER_ESTIMATE = re.compile(rf"{UNITS}{UNITS}[ \n,;:(\[{CELL}]*")
# What may stand between a result and its p: marks, other named numbers, and words that qualify a p.
BETWEEN = re.compile(
    r"(?:[ \n,;:()\[\]%]|-\n?(?=[a-z])|\d\d(?:\.\d+)? ?%"
    r"|(?i:holm|bonferroni|tukey|fdr)(?=adjusted|corrected)"  # a PDF drops the hyphen at a line's end
    r"|[^\W\d][\w ’']{0,24}?[ \n]?=[ \n]?[-+]?[\d.,]+"
    r"|(?i:(?:one|two|[12])[- ](?:sided|tailed)|exact|permutation|(?:un)?(?:adjusted|corrected)|holm|bonferroni|tukey"
    r"|fdr|nominal|log-rank|and|with|after|correction"
    r"|for[ \n](?:non-[ \n]?inferiority|equivalence)|points|pp|ms)\b)*+"
)
OF_ANOTHER = re.compile(r"[ \n]*for[ \n]+(?:the[ \n]+)?(?:interaction|heterogeneity|trend)")
# In the table of a PDF, nothing but a space parts a statistic from its p.
BARE_P = re.compile(r"[ \n]{1,3}(?P<relation>[<>]?) ?(?P<p_value>0?\.\d{3,8})(?!\d|%|[ \n]*[\[(])")
# b = 1.2, SE = 0.5, before a statistic; or d = 0.4, after its p
NAMED = rf"(?<![\w.])(?P<name>[^\W\d]\w{{0,3}}){EQUALS}(?P<number>{SIGNED})(?!\d|\.\d)"
UNNAMED = re.sub(r"\?P<\w+>", "?:", NAMED)
FIGURE = re.compile(rf"{NAMED}(?!,?{SPACE}(?:[\[(]|\d\d ?%))")  # without an interval of its own
FIGURES_BEFORE = re.compile(rf"(?<![\d)\]], )(?:{UNNAMED}{UNITS},{SPACE}){{1,3}}$")
FIGURES_AFTER = re.compile(rf"(?:,{SPACE}{UNNAMED}){{0,3}}")
CITATION = re.compile(r"\bet al\b|\b(?:19|20)\d\d[a-z]?\)")
SENTENCE_END = re.compile(rf"[{BREAK}{ROW}]|(?<!\bvs)(?<!\bal)[.!?][ \n]+(?=[A-Z])")
