"""For the appendix: each hypothesis's null, and the options and code behind its numbers."""

from collections.abc import Iterator

from planlock.core.errors import listing
from planlock.report import numbers
from planlock.report.text import Rich, Trusted, Words, definite, join, say, series
from planlock.report.topic import Topic
from planlock.report.wording import verdicts

SIDES = {"two_sided": "two-sided", "equivalent": "as two one-sided tests", "greater": "one-sided", "less": "one-sided"}


def of(topic: Topic) -> Rich:
    if topic.verdict == "not_tested":
        kept = say("It keeps its place in its family, with *p* = 1.") if topic.hypothesis.family else ""
        return join([say("**{id}** was not tested.", id=topic.id), kept])
    return join([say("**{id}.**", id=topic.id), *_test(topic), *_options(topic)])


def _test(topic: Topic) -> Iterator[Words]:
    hypothesis, first = topic.hypothesis, topic.comparisons[0]
    methods = " or ".join(dict.fromkeys(definite(each.method) for each in topic.computed or topic.comparisons))
    if topic.computed and all(comparison.p is None for comparison in topic.computed):
        yield say("This is an estimate from {methods}, without a test.", methods=methods)
    else:
        alpha = "" if hypothesis.criterion else say(", at α = {it}", it=numbers.exact(topic.alpha, bounded=True))
        yield say(
            "It was tested with {it}, {sides}{alpha}.", it=methods, sides=SIDES[hypothesis.alternative], alpha=alpha
        )
        which = " of the first comparison" if len({comparison.null for comparison in topic.comparisons}) > 1 else ""
        yield say(
            "The null hypothesis{which} is that {null}.", which=Trusted(which), null=first.null.replace(" -", " −")
        )
    if hypothesis.direction in ("greater", "less"):
        yield Trusted(
            f"The plan predicts an estimate {'above' if hypothesis.direction == 'greater' else 'below'} the null."
        )
    if hypothesis.smallest_effect and topic.computed:
        yield say("The smallest effect of interest is {size}.", size=verdicts.smallest(topic, topic.computed[0]))
    if len(topic.computed) < len(topic.comparisons) and (first.family_size or 1) > 1:
        yield say("A comparison that could not be computed keeps its place in its family, with *p* = 1.")


def _options(topic: Topic) -> Iterator[Words]:
    hypothesis, details = topic.hypothesis, (topic.computed or topic.comparisons)[0].details
    if hypothesis.where:
        yield say("It takes the rows where `{where}`.", where=hypothesis.where)
    if structures := dict.fromkeys(each.details["random"] for each in topic.computed if "random" in each.details):
        yield say("The random effects were {each}.", each=join((say("`{it}`", it=it) for it in structures), " or "))
    if corrected := [each for each in topic.computed if "epsilon" in each.details][:8]:
        each = [
            say("{it} ({title})", it=numbers.fixed(c.details["epsilon"], 2, bounded=True), title=topic.title(c))
            for c in corrected
        ]
        yield say("Degrees of freedom were corrected by ε = {each}.", each=series(each))
    if files := details.get("code"):
        each = [say("`{file}` (`{digits}`)", file=file, digits=digits[:12]) for file, digits in files.items()]
        yield say("Its code, with the start of each SHA-256 hash, is {each}.", each=series(each))
    if "signature" in details:
        yield say("sacreBLEU's signature is `{signature}`.", signature=details["signature"])
    if "interval" in details:
        clusters = hypothesis.cluster and f" whole clusters of {listing(hypothesis.cluster)}"
        strata = hypothesis.strata and f" within {listing(hypothesis.strata)}"
        how = f", drawing{clusters or ''}{strata or ''}" if clusters or strata else ""
        yield say("Intervals are {kind} bootstrap intervals{how}.", kind=Trusted(details["interval"]), how=how)
