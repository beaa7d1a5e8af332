"""How the answers of `power` and `rehearse --repeat` look on a terminal."""

from typing import TYPE_CHECKING

from planlock.core.errors import listing

if TYPE_CHECKING:
    from planlock.planning.rehearsal import Characteristics
    from planlock.study.power import PlanPower, Power


def _assumed(answer: "Power") -> str:
    if answer.proportions:
        return f"proportions {listing(f'{share:g}' for share in answer.proportions)}"
    if answer.ratios:
        return listing(f"the {name.replace('_', ' ')} {ratio:g}" for name, ratio in answer.ratios.items())
    return f"an effect of {answer.effect:.3g}"


def power(answer: "Power") -> None:
    from planlock.cli.terminal import command, line

    line(
        f"{answer.test}: n = {answer.n:,} (in each group, or pairs) gives {answer.power:.1%} power for "
        f"{_assumed(answer)}, at alpha = {answer.alpha:.3g}. By {answer.method}."
    )
    if answer.figure:
        command("Figure: ", answer.figure)


def plan_power(answer: "PlanPower") -> None:
    from planlock.cli.terminal import command, line, table

    rows = (
        [
            hypothesis.id or "",
            _assumed(hypothesis),
            f"{hypothesis.alpha:.3g}",
            f"{hypothesis.n:,}",
            f"{hypothesis.power:.1%}",
            f"{hypothesis.n_needed:,}" if hypothesis.n_needed else "not reached",
            hypothesis.method,
        ]
        for hypothesis in answer.hypotheses
    )
    table(["", "expects", "alpha", "n", "power", f"n for {answer.target:.0%}", "by"], rows, numeric=(2, 3, 4, 5))
    line(
        "n is in each group of `by`, or pairs; without such groups, it is all the units. Power is that of one "
        "comparison, at the alpha that its family leaves it.",
        "dim",
    )
    if answer.without_expect:
        line(f"No expect, and so no power: {listing(answer.without_expect)}.")
    command("Figure: ", answer.figure)


def characteristics(answer: "Characteristics") -> None:
    from planlock.cli.terminal import command, line, table

    def rate(share: float | None, error: float | None) -> str:
        return "" if share is None else f"{share:.1%} ± {100 * (error or 0):.1f}"

    world = (
        "every null is true, so these are false-positive rates"
        if answer.null
        else "effects are as expected, so these are powers"
    )
    studies = "study" if answer.repeats == 1 else "studies"
    line(f"{answer.repeats:,} simulated {studies} of {answer.units:,} units; {world}.\n", "bold")
    rarer = {
        "opposite": [hypothesis.opposite for hypothesis in answer.hypotheses],
        "not tested": [hypothesis.not_tested for hypothesis in answer.hypotheses],
    }
    shares = {name: column for name, column in rarer.items() if any(column)}
    shares["not computed"] = [hypothesis.not_computed for hypothesis in answer.hypotheses]
    table(
        ["hypothesis", "supported", *shares],
        (
            [hypothesis.id, rate(hypothesis.supported, hypothesis.supported_se), *(f"{share:.1%}" for share in others)]
            for hypothesis, *others in zip(answer.hypotheses, *shares.values(), strict=True)
        ),
        (1, 2, 3, 4),
    )
    for conclusion in answer.conclusions:
        line()
        table([conclusion.id, "concluded"], ([then, f"{share:.1%}"] for then, share in conclusion.rates.items()), (1,))
    line()
    peeked = any(family.any_peeking is not None for family in answer.families)
    peeking = "when peeking" if peeked else ""
    rows = (
        [
            family.name,
            rate(family.any_supported, family.any_supported_se),
            rate(family.any_unadjusted, family.any_unadjusted_se),
            rate(family.any_peeking, family.any_peeking_se),
        ]
        for family in answer.families
    )
    table(["family", "any finding", "without correction", peeking], rows, (1, 2, 3))
    line(
        "± is one Monte Carlo standard error, in percentage points. A hypothesis is supported when all of its "
        "comparisons are, unless its require says otherwise.",
        "dim",
    )
    if answer.figure:
        command("Figure: ", answer.figure)
