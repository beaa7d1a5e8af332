"""A plan as a preregistration, under the headings of a registry's form."""

import shlex
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any

from planlock.core.errors import counted
from planlock.core.records import Lock
from planlock.plan import comparisons
from planlock.plan.conditions import in_words
from planlock.plan.data_schema import Column, Step
from planlock.plan.defaults import spelt_out
from planlock.plan.diff import shown
from planlock.plan.gate import without_direction
from planlock.plan.hypothesis import Hypothesis
from planlock.plan.schema import Plan
from planlock.plan.text import fold
from planlock.report import numbers
from planlock.report.document import Document
from planlock.report.text import Rich, Trusted, Words, join, rich, say, sentence
from planlock.report.wording.conclusions import rule
from planlock.stats.anytime import LEAST_MONITORED
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.question import Question

Part = Callable[[Plan], Iterator[Words]]


def _whole(value: Any) -> str:
    """Keys and values as a plan has them, with none left out."""
    return shown(value, most=None).removeprefix("{").removesuffix("}")


def _all(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def _claims(plan: Plan) -> Iterator[Words]:
    directions = {"two_sided": "non-directional", "equivalent": "equivalence"}
    for name, hypothesis in plan.hypotheses.items():
        kind = "directional" if hypothesis.side else directions[hypothesis.alternative]
        if hypothesis.of:
            kind = f"a sensitivity analysis of {hypothesis.of}"
        elif hypothesis.criterion and hypothesis.decides:
            kind = "judged by its own criterion"
        elif hypothesis.role != "test":
            kind = f"a planned {hypothesis.role}"
        yield say("**{name}** ({kind}). {claim}", name=name, kind=kind, claim=sentence(hypothesis.claim))


def _existing(plan: Plan) -> Iterator[Words]:
    if plan.data.all_existed:
        yield Trusted("The data exist already.")
    elif plan.data.existing:
        yield f"Only these data exist already: {_all(plan.data.existing.paths)}."
    else:
        yield Trusted("No data existed at the planned location when the plan was locked.")
    if plan.data.collected_at:
        yield say("Rows that `{name}` dates before the lock are reported as a deviation.", name=plan.data.collected_at)


def _why_existing(plan: Plan) -> Iterator[Words]:
    existing = plan.data.existing
    yield sentence(existing.reason) if existing else Trusted("Not applicable: the data come after the lock.")


def _variable(name: str, column: Column) -> Rich:
    facts = [
        column.label,
        f"levels {_all(column.levels)}" if column.levels else column.type,
        column.units,
        column.from_ and f"from {column.from_}",
        column.format and f"written as {column.format}",
        column.codes and f"coded {_whole(column.codes)}",
        column.missing and f"no value where {_all(column.missing)}",
        column.range and "from {:.15g} to {:.15g}".format(*column.range),
    ]
    return say("`{name}`: {facts}", name=name, facts=sentence("; ".join(str(fact) for fact in facts if fact)))


def _factors(plan: Plan) -> list[str]:
    return list(
        dict.fromkeys(
            name
            for hypothesis in plan.hypotheses.values()
            for name in hypothesis.by
            if hypothesis.compare or len(hypothesis.by) > 1
        )
    )


def _conditions(plan: Plan) -> Iterator[Words]:
    for name in _factors(plan):
        if name in plan.data.columns:
            yield _variable(name, plan.data.columns[name])
        else:
            yield say("`{name}`, made in preparation.", name=name)


def _measures(plan: Plan) -> Iterator[Words]:
    yield say("The primary outcome is `{name}`.", name=plan.primary_outcome)
    factors = set(_factors(plan))
    yield from (_variable(name, column) for name, column in plan.data.columns.items() if name not in factors)


def _steps(plan: Plan, kinds: Sequence[str]) -> Iterator[Words]:
    """Each has its number, since their order matters and they stand under several headings."""
    owners = {
        "": plan.data.prepare,
        **{f" of {name}": hypothesis.prepare for name, hypothesis in plan.hypotheses.items()},
    }
    for owner, steps in owners.items():
        for number, step in enumerate(steps, 1):
            if step.kind in kinds:
                why = f" ({step.reason})" if step.reason else ""
                yield say("Step {which}: {what}{why}.", which=f"{number}{owner}", what=_step(step), why=why)


def _step(step: Step) -> Words:
    if step.exclude:
        return say("rows are excluded where `{condition}`", condition=step.exclude)
    if scale := step.scale:
        described = "; ".join(filter(None, [scale.label, scale.units]))
        name = f"{scale.name} ({described})" if described else scale.name
        turned = f", with {_all(scale.reverse)} reversed" if scale.reverse else ""
        return f"{name} is the mean of {_all(scale.items)}{turned}, where at least {scale.min_items} are answered"
    return say("{kind} `{keys}`", kind=Trusted(step.kind), keys=_whole(step.model_dump(mode="json")[step.kind]))


def _exclusions(plan: Plan) -> Iterator[Words]:
    yield from list(_steps(plan, ["exclude"])) or [Trusted("No rule excludes rows.")]
    for name, hypothesis in plan.hypotheses.items():
        if hypothesis.where:
            yield say("{name} uses the rows where `{condition}`.", name=name, condition=hypothesis.where)


def _missing(plan: Plan) -> Iterator[Words]:
    if plan.data.missing:
        yield Trusted("Each comparison uses its complete cases, or complete pairs.")
    else:
        yield Trusted("No missing values are expected. Any are dropped, and reported as a deviation.")
    if plan.data.invalid == "missing":
        yield Trusted("A value outside its type or range counts as missing.")


def _size(plan: Plan) -> Iterator[Words]:
    sample, unit = plan.sample, _all(plan.data.unit) or "one row"
    sizes = {"collected": sample.collected, "after exclusions": sample.n, "in each group": sample.per_group}
    for words, bounds in sizes.items():
        if bounds:
            yield f"{' to '.join(f'{end:,}' for end in dict.fromkeys(bounds))} units {words}."
    if sample.seeds and sample.seeds.values:
        yield Trusted(f"{counted(len(sample.seeds), 'seed')}: {_all(sample.seeds.values)}.")
    elif sample.seeds:
        yield Trusted(f"{counted(len(sample.seeds), 'seed')}, drawn at the lock.")
    if sample.planned_looks and not sample.events:
        yield Trusted(f"At most {sample.last_look:,} units.")
    yield f"A unit is {unit}."


def _stopping(plan: Plan) -> Iterator[Words]:
    if horizon := plan.sample.horizon:
        yield (
            f"The data may be analysed at any time from {LEAST_MONITORED} units to {horizon:,}, in the order of "
            f"{plan.sample.order_by}, with a confidence sequence. The first look that meets a criterion stands."
        )
    elif plan.sample.looks:
        spending = "Pocock" if plan.sample.spending == "pocock" else "O'Brien-Fleming"
        sizes, events = "; ".join(f"{size:,}" for size in plan.sample.planned_looks), plan.sample.events
        counting = f"events in {events}" if events else f"units, in the order of {plan.sample.order_by}"
        yield f"Analyses at {sizes} {counting}, with Lan-DeMets {spending} spending."
    elif any(hypothesis.arrival_column for hypothesis in plan.hypotheses.values()):
        yield Trusted("A sequential test stops when it first reaches a boundary.")
    else:
        yield Trusted("The data are analysed once, at the planned size.")


def _analysis(name: str, hypothesis: Hypothesis) -> Rich:
    options = spelt_out(hypothesis.test)
    told_elsewhere = {"claim", "test", "rationale", "where", "prepare", "expect", "family", "role"}
    keys = hypothesis.model_dump(mode="json", exclude=told_elsewhere)
    keys["fallback"] = [{"when": step.when, "test": spelt_out(step.test)} for step in hypothesis.fallback]
    if compare := keys["compare"]:
        keys["compare"] = compare["pairs"] or compare["levels"] or {"contrasts": compare["contrasts"]}
    return say(
        "**{name}**: {method}, {n}, with `{keys}`. {why}",
        name=name,
        method=hypothesis.test.method_name(Question(null=hypothesis.null_value or 0, margin=hypothesis.bounds)),
        n=Trusted(counted(comparisons.size(hypothesis), "comparison")),
        keys=_whole({"test": options.pop("name") if len(options) == 1 else options} | keys),
        why=sentence(hypothesis.rationale) if hypothesis.rationale else "",
    )


def _models(plan: Plan) -> Iterator[Words]:
    yield from (_analysis(name, hypothesis) for name, hypothesis in plan.hypotheses.items())
    if any(hypothesis.resamples for hypothesis in plan.hypotheses.values()):
        yield Trusted(f"Resampling takes {plan.resampling.draws:,} draws from seed {plan.resampling.seed}.")


def _criteria(plan: Plan) -> Iterator[Words]:
    for name, size in comparisons.family_sizes(plan).items():
        family = plan.families[name]
        members = plan.members(name)
        yield say(
            "Family {name} ({members}; {size}): {correction} correction at α = {alpha}, with {intervals} intervals.",
            name=name,
            members=(", then " if family.order else ", ").join(members),
            size=Trusted(counted(size, "comparison")),
            correction=Trusted(CORRECTIONS[family.correction].label),
            alpha=numbers.exact(family.alpha, bounded=True),
            intervals=Trusted(family.intervals),
        )
    yield say(
        "A comparison without a criterion of its own is supported when its adjusted *p* is at most α, in any planned "
        "direction, and any smallest effect is reached. Intervals are at {level}.",
        level=numbers.percent(plan.confidence),
    )
    for name, hypothesis in plan.hypotheses.items():
        if hypothesis.criterion:
            yield say("The criterion of {name} is that {rule}.", name=name, rule=in_words(hypothesis.criterion))
        if hypothesis.only_if:
            yield say(
                "{name} is tested only if {condition}.",
                name=name,
                condition=in_words(hypothesis.only_if, without_direction(plan)),
            )
    for name, lines in plan.conclusions.items():
        exact = "; ".join(_whole(line.model_dump()) for line in lines)
        yield say("Conclusion {name}: {rule} (`{exact}`).", name=name, rule=rule(plan, name), exact=exact)


def _rationale(plan: Plan) -> Iterator[Words]:
    yield plan.sample.rationale or ""
    for name, hypothesis in plan.hypotheses.items():
        if not (expect := hypothesis.expect):
            continue
        if expect.proportions:
            kind = "discordant shares" if hypothesis.design.matched else "proportions"
            expected = f"the {kind} {_all(expect.proportions)}"
        elif expect.ratios:
            [(ratio, value)] = expect.ratios.items()
            expected = f"the {ratio.replace('_', ' ')} {value:.15g}"
        else:
            expected = f"a standardised effect of {expect.effect:.15g}"
        further = _whole(expect.model_dump(mode="json", exclude={"effect", "proportions", *expect.ratios}))
        yield f"{name} expects {expected} ({further})." if further else f"{name} expects {expected}."


def _collection(plan: Plan) -> Iterator[Words]:
    place = plan.data.model_dump(
        mode="json", include={"path", "format", "sheet", "encoding", "ignore", "rows", "repeat_for"}
    )
    yield say("The data are read with `{keys}`.", keys=_whole(place))
    if plan.collect:
        command = shlex.join(plan.collect.command)
        yield say("`{command}` is run once for each planned seed and condition.", command=command)
    if code := plan.code_files():
        yield f"The lock holds the hash of {_all(code)}."


def _exploring(plan: Plan) -> Iterator[Words]:
    yield Trusted("Any further analysis is recorded, counted, and reported as exploratory.")


def _transformations(plan: Plan) -> Iterator[Words]:
    return _steps(plan, ["derive", "unpivot", "aggregate", "join"])


def _indices(plan: Plan) -> Iterator[Words]:
    return _steps(plan, ["scale"])


# A heading, the other names under which `registration` may fill it, and what the plan itself says.
TEMPLATES: dict[str, list[tuple[str, str, Sequence[Part]]]] = {
    "osf": [  # version 4 of its form
        ("Authors", "author,contributors", []),
        ("Description", "background,summary", []),
        ("Research questions or hypotheses", "hypotheses,research questions", [_claims]),
        ("Foreknowledge of data or evidence", "existing data,foreknowledge", [_existing]),
        ("Explanation of foreknowledge and managing unintended influences", "", [_why_existing]),
        ("Study type", "type", []),
        ("Intention for causal interpretation", "causal interpretation", []),
        ("Blinding of experimental treatments", "blinding", []),
        ("Additional blinding during research or analysis", "additional blinding", []),
        ("Study design", "design", []),
        ("Randomization", "randomisation", []),
        ("Data collection procedures", "data collection,procedure,recruitment", [_collection]),
        ("Sample size", "", [_size]),
        ("Sample size rationale", "", [_rationale]),
        ("Starting and stopping rules", "stopping rule", [_stopping]),
        ("Manipulated variables", "conditions", [_conditions]),
        ("Measured variables", "measures", [_measures]),
        ("Indices", "", [_indices]),
        ("Statistical models", "analyses", [_models]),
        ("Transformations", "", [_transformations]),
        ("Inference criteria", "", [_criteria]),
        ("Data inclusion and exclusion", "data exclusion,exclusions", [_exclusions]),
        ("Missing data", "", [_missing]),
        ("Other planned analysis", "exploratory analysis", [_exploring]),
        ("Context and additional information", "context", []),
    ],
    "aspredicted": [
        ("Data collection", "existing data", [_existing, _why_existing, _collection]),
        ("Hypothesis", "hypotheses", [_claims]),
        ("Dependent variable", "measures", [_measures, _indices]),
        ("Conditions", "design,randomization,randomisation", [_conditions]),
        ("Analyses", "", [_models, _transformations, _criteria]),
        ("Outliers and exclusions", "exclusions", [_exclusions, _missing]),
        ("Sample size", "", [_size, _stopping, _rationale]),
        ("Type of study", "study type,type", []),
        ("Other", "", []),
    ],
}


def preregistration(plan: Plan, lock: Lock | None, template: str) -> tuple[Document, list[str]]:
    """The document, and the headings that the plan leaves open."""
    document, unfilled, prose = Document(plan.name or "", plan.title), [], dict(plan.registration)
    if lock:
        seeds = Trusted(f"Its seeds are {_all(lock.seeds)}." if lock.seeds else "")
        document.paragraph(
            say(
                "This preregistration is version {version} of the analysis plan, locked on {at} with the SHA-256 "
                "hash `{hash}`.",
                version=str(lock.version),
                at=numbers.moment(lock.at),
                hash=lock.plan_hash,
            ),
            seeds,
        )
    else:
        document.paragraph(
            say("**This plan is not locked yet.** As it stands, its SHA-256 hash is `{hash}`.", hash=plan.hash())
        )
    for heading, aliases, parts in TEMPLATES[template]:
        names = fold(heading), *aliases.split(",")
        own = [prose.pop(key) for key in list(prose) if fold(key.replace("_", " ")) in names]
        items = [rich(item) for part in parts for item in part(plan) if item]
        if heading == TEMPLATES[template][-1][0]:  # the last takes what has no heading of its own
            items += [join([say("**{key}.**", key=key), text]) for key, text in prose.items()]
        document.heading(Trusted(heading))
        for text in own:
            document.paragraph(text)
        if len(items) > 1:
            document.bullets(items)
        else:
            document.paragraph(*items)
        if not (items or any(own)):
            unfilled.append(heading)
            document.paragraph(say("*Open: the plan does not say.*"))
    return document, unfilled
