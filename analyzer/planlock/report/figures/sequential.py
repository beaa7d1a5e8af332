"""The evidence as it arrived, against the boundaries at which a study stops."""

import numpy as np
import scipy
from matplotlib.figure import Figure as Sheet
from matplotlib.ticker import MaxNLocator

from planlock.methods.capabilities import Sequential
from planlock.report.document import Figure
from planlock.report.figures.canvas import BLUE, GREY, ORANGE
from planlock.report.figures.subject import NO_DATA, Subject
from planlock.report.text import capital
from planlock.stats.corrections import CORRECTIONS


def path(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    [comparison], axes = figure.comparisons, sheet.subplots()
    topic, stop = subject.topics[comparison.hypothesis], comparison.n[0]
    test = topic.hypothesis.test
    if isinstance(test, Sequential) and (sample := subject.sample(comparison)):
        units, values = test.path(sample, topic.null)
        axes.plot(np.append(0, units[units <= stop]), np.append(0, values[units <= stop]), color=BLUE, lw=1.3)
    elif subject.dossier.public:
        axes.set_title(NO_DATA, color=GREY, fontsize=8)
    axes.plot(stop, comparison.statistic.value if comparison.statistic else 0, "o", color=BLUE)
    for boundary, words in zip(comparison.details["boundaries"], ["accept the null", "reject the null"], strict=True):
        axes.axhline(boundary, color=ORANGE, ls="--", lw=1)
        axes.annotate(words, (0.01, boundary), (0, 3), ("axes fraction", "data"), "offset points", color=ORANGE)
    axes.set(xlabel=capital(topic.noun.plural), ylabel="Log likelihood ratio", xlim=(0, stop * 1.05))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.margins(y=0.12)


def looks(sheet: Sheet, figure: Figure, subject: Subject) -> None:
    [comparison], axes = figure.comparisons, sheet.subplots()
    topic = subject.topics[comparison.hypothesis]
    schedule = subject.dossier.plan.sample.schedule(topic.hypothesis.alternative)
    divisor = (comparison.family_size or 1) if CORRECTIONS[topic.family.correction].divides_alpha else 1
    label = f"boundary (α/{divisor})" if divisor > 1 else "boundary"
    axes.plot(topic.looks, schedule.boundaries(topic.alpha / divisor), "s--", color=ORANGE, ms=4, lw=1, label=label)
    tails = np.array(comparison.details["p_at_looks"], dtype=float) / schedule.sides
    z = -scipy.special.ndtri(np.clip(tails, 1e-300, 1 - 1e-9))
    sizes = np.array(comparison.details.get("events_at_looks") or topic.looks[: len(z)], dtype=float)
    axes.plot(sizes, z, "o-", color=BLUE, label="observed")
    axes.set_xticks(topic.looks, [f"{units:,}" for units in topic.looks], rotation=45 if len(topic.looks) > 5 else 0)
    axes.set(
        xlabel=capital(topic.look_noun.plural),
        ylabel="|z|" if schedule.sides == 2 else "z",
        ylim=(min(0.0, np.nanmin(z) - 0.2), None),
    )
    axes.legend()
