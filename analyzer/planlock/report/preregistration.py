"""A plan as a preregistration, under the headings of a registry's form."""

from collections.abc import Callable, Iterator, Sequence

from planlock.errors import counted, listing
from planlock.model.records import Lock
from planlock.plan import comparisons
from planlock.plan.data_schema import Column, Step
from planlock.plan.diff import shown
from planlock.plan.schema import Hypothesis, Plan
from planlock.plan.text import fold
from planlock.report import numbers
from planlock.report.document import Bullets, Document, Own, Rich, Words, join, rich, say, sentence
from planlock.stats.corrections import CORRECTIONS
from planlock.stats.inputs import Question

Part = Callable[[Plan], Iterator[Words]]


def _claims(plan: Plan) -> Iterator[Words]:
    directions = {"two_sided": "non-directional", "equivalent": "equivalence"}
    for name, one in plan.hypotheses.items():
        kind = directions.get(one.alternative, "directional") if one.role == "test" else f"a planned {one.role}"
        yield say("**{name}** ({kind}). {claim}", name=name, kind=Own(kind), claim=sentence(one.claim))


def _existing(plan: Plan) -> Iterator[Words]:
    yield (
        f"The data exist already. {sentence(plan.data.existing)}"
        if plan.data.existing
        else Own("No data existed at the planned location when the plan was locked.")
    )


def _variable(name: str, column: Column) -> Rich:
    facts = [
        column.label,
        f"levels {listing(column.levels, 20)}" if column.levels else column.type,
        column.units,
        column.codes and f"coded {shown(column.codes)[1:-1]}",
        column.missing and f"no value where {listing(column.missing)}",
        column.range and "from {:g} to {:g}".format(*column.range),
    ]
    return say("`{name}`: {facts}", name=name, facts=sentence("; ".join(str(fact) for fact in facts if fact)))


def _conditions(plan: Plan) -> Iterator[Words]:
    for name in dict.fromkeys(name for one in plan.hypotheses.values() for name in one.by):
        yield (
            _variable(name, plan.data.columns[name])
            if name in plan.data.columns
            else say("`{name}`, made in preparation.", name=name)
        )


def _measures(plan: Plan) -> Iterator[Words]:
    yield say("The primary outcome is `{name}`.", name=plan.primary_outcome)
    factors = {name for one in plan.hypotheses.values() for name in one.by}
    measured = [item for item in plan.data.columns.items() if item[0] not in factors]
    yield from (_variable(*item) for item in measured[:60])
    yield Own(f"And {len(measured) - 60:,} more columns." * (len(measured) > 60))


def _steps(plan: Plan, kinds: Sequence[str]) -> Iterator[Words]:
    owned: list[tuple[str, Step]] = [("", step) for step in plan.data.prepare]
    owned += [(f"For {name} only: ", step) for name, one in plan.hypotheses.items() for step in one.prepare]
    for owner, step in (pair for pair in owned if pair[1].kind in kinds):
        if scale := step.scale:
            reversed_items = f", with {listing(scale.reverse, 50)} reversed" * bool(scale.reverse)
            yield (
                f"{owner}{scale.label or scale.name} is the mean of {listing(scale.items, 50)}{reversed_items}, "
                f"where at least {scale.min_items} are answered."
            )
            continue
        what = step.exclude or shown(step.model_dump(mode="json")[step.kind])
        verb = "Rows are excluded where" if step.exclude else step.kind.capitalize()
        yield say(
            "{owner}{verb} `{what}`{why}.",
            owner=owner,
            verb=Own(verb),
            what=what,
            why=f" ({step.reason})" if step.reason else "",
        )


def _exclusions(plan: Plan) -> Iterator[Words]:
    yield from list(_steps(plan, ["exclude"])) or [Own("No rows are excluded.")]


def _missing(plan: Plan) -> Iterator[Words]:
    yield Own(
        "Each comparison uses its complete cases, or complete pairs."
        if plan.data.missing
        else "No missing values are expected. Any are dropped, and reported as a deviation."
    )
    yield Own("A value outside its type or range counts as missing." * (plan.data.invalid == "missing"))


def _size(plan: Plan) -> Iterator[Words]:
    sample, unit = plan.sample, listing(plan.data.unit) or "one row"
    for bounds, words in (
        (sample.collected, "collected"),
        (sample.n, "after exclusions"),
        (sample.per_group, "in each group"),
    ):
        if bounds:
            yield f"{' to '.join(f'{end:,}' for end in dict.fromkeys(bounds))} units {words} (a unit is {unit})."
    if sample.seeds:
        yield Own(
            f"{counted(len(sample.seeds), 'seed')}"
            + (f": {listing(sample.seeds.values, 50)}." if sample.seeds.values else ", drawn at the lock.")
        )
    yield from _stopping(plan) if sample.looks else ()


def _stopping(plan: Plan) -> Iterator[Words]:
    if plan.sample.looks:
        spending = "Pocock" if plan.sample.spending == "pocock" else "O'Brien-Fleming"
        yield (
            f"Analyses at {'; '.join(f'{n:,}' for n in plan.sample.looks)} units, in the order of "
            f"{plan.sample.order_by}, with Lan-DeMets {spending} spending."
        )
    elif any(one.test.arrival_column() for one in plan.hypotheses.values()):
        yield Own("A sequential test stops when it first reaches a boundary.")
    else:
        yield Own("The data are analysed once, at the planned size.")


def _analysis(name: str, one: Hypothesis) -> Rich:
    test = one.test.model_dump(mode="json", exclude={"name"})
    keys = one.model_dump(mode="json", exclude={"claim", "test", "rationale", "prepare", "expect", "family", "role"})
    keys["compare"] = one.compare and (keys["compare"]["pairs"] or keys["compare"]["levels"])
    return say(
        "**{name}**: {method}, {n}, with `{keys}`. {why}",
        name=name,
        method=one.test.planned_method(Question(null=one.null_value or 0, margin=one.bounds)),
        n=Own(counted(comparisons.size(one), "comparison")),
        keys=shown(test | keys)[1:-1],
        why=sentence(one.rationale) if one.rationale else "",
    )


def _models(plan: Plan) -> Iterator[Words]:
    return (_analysis(*item) for item in plan.hypotheses.items())


def _criteria(plan: Plan) -> Iterator[Words]:
    for name, size in comparisons.family_sizes(plan).items():
        family, members = (
            plan.families[name],
            listing(key for key, one in plan.hypotheses.items() if one.family == name),
        )
        yield say(
            "Family {name} ({members}; {size}): {correction} correction at α = {alpha}.",
            name=name,
            members=members,
            size=Own(counted(size, "comparison")),
            correction=Own(CORRECTIONS[family.correction].label),
            alpha=numbers.exact(family.alpha, bounded=True),
        )
    yield say(
        "A comparison meets its criterion when its adjusted *p* is at most α and any smallest effect is reached. "
        "Intervals are at {level}.",
        level=numbers.percent(plan.confidence),
    )


def _rationale(plan: Plan) -> Iterator[Words]:
    yield plan.sample.rationale or ""
    for name, one in plan.hypotheses.items():
        if one.expect and one.expect.proportions:
            kind = "discordant shares" if one.design.matched else "proportions"
            yield f"{name} expects the {kind} {listing(one.expect.proportions)}."
        elif one.expect:
            yield f"{name} expects a standardised effect of {one.expect.effect:g}."


def _collection(plan: Plan) -> Iterator[Words]:
    if plan.collect:
        yield say(
            "`{command}` is run once for each planned seed and condition.", command=" ".join(plan.collect.command)
        )


def _exploring(plan: Plan) -> Iterator[Words]:
    yield Own("Any further analysis is recorded, counted, and reported as exploratory.")


def _transformations(plan: Plan) -> Iterator[Words]:
    return _steps(plan, ["derive", "unpivot", "aggregate", "join"])


def _indices(plan: Plan) -> Iterator[Words]:
    return _steps(plan, ["scale"])


# A heading, the other names under which `registration` may fill it, and what the plan itself says.
TEMPLATES: dict[str, list[tuple[str, str, Sequence[Part]]]] = {
    "osf": [
        ("Authors", "author", []),
        ("Description", "background,summary", []),
        ("Hypotheses", "", [_claims]),
        ("Study type", "type", []),
        ("Blinding", "", []),
        ("Study design", "design", []),
        ("Randomization", "randomisation", []),
        ("Existing data", "", [_existing]),
        ("Data collection procedures", "data collection,procedure,recruitment", [_collection]),
        ("Sample size", "", [_size]),
        ("Sample size rationale", "", [_rationale]),
        ("Stopping rule", "", [_stopping]),
        ("Manipulated variables", "conditions", [_conditions]),
        ("Measured variables", "measures", [_measures]),
        ("Indices", "", [_indices]),
        ("Statistical models", "analyses", [_models]),
        ("Transformations", "", [_transformations]),
        ("Inference criteria", "", [_criteria]),
        ("Data exclusion", "exclusions", [_exclusions]),
        ("Missing data", "", [_missing]),
        ("Exploratory analysis", "", [_exploring]),
    ],
    "aspredicted": [
        ("Data collection", "existing data", [_existing]),
        ("Hypothesis", "hypotheses", [_claims]),
        ("Dependent variable", "measures", [_measures, _indices]),
        ("Conditions", "design,randomization,randomisation", [_conditions]),
        ("Analyses", "", [_models, _transformations, _criteria]),
        ("Outliers and exclusions", "exclusions", [_exclusions, _missing]),
        ("Sample size", "", [_size, _rationale]),
        ("Type of study", "study type,type", []),
    ],
}


def preregistration(plan: Plan, lock: Lock | None, template: str) -> tuple[Document, list[str]]:
    """The document, and the headings that the plan leaves open."""
    document, unfilled, prose = Document(plan.name or "", plan.title), [], dict(plan.registration)
    if lock:
        seeds = Own(f"Its seeds are {listing(lock.seeds, 200)}." if lock.seeds else "")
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
        own = [
            prose.pop(key) for key in list(prose) if fold(key.replace("_", " ")) in (fold(heading), *aliases.split(","))
        ]
        items = [rich(item) for part in parts for item in part(plan) if item]
        document.heading(Own(heading))
        for text in own:
            document.paragraph(text)
        document.blocks += [Bullets(items)] * (len(items) > 1)
        document.paragraph(*(items if len(items) == 1 else []))
        if not (items or any(own)):
            unfilled.append(heading)
            document.paragraph(say("*Open: the plan does not say.*"))
    if prose:
        document.heading(Own("Other"))
        document.blocks.append(Bullets([join([say("**{key}.**", key=key), text]) for key, text in prose.items()]))
    return document, unfilled
