"""What makes two comparisons the same one: the same test, options and seed, on the same values."""

import hashlib
import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from planlock.analysis.samples import values_of
from planlock.analysis.stages import Judged
from planlock.core.digest import digest
from planlock.methods.base import Finding
from planlock.methods.capabilities import External, code_files, resamples
from planlock.plan.defaults import first_differences
from planlock.stats.sample import Array, Group

MIX, SHIFT, CHUNK = np.uint64(0x9E3779B97F4A7C15), np.uint64(29), 1 << 15


def rows_hash(columns: Sequence[Array]) -> str:
    """The same for any order of the rows, in one pass: each row is scrambled to a word, and the words are added."""
    total, count = 0, len(columns[0])
    for start in range(0, count, CHUNK):
        word: Any = np.uint64(len(columns))
        for column in columns:
            bits = np.add(column[start : start + CHUNK], 0.0, dtype=float).view(np.uint64)
            bits ^= word
            for _ in range(2):
                bits ^= bits >> SHIFT
                bits *= MIX
            word = bits ^ (bits >> SHIFT)
        total += int(word.sum())
    return f"{count}:{total % 2**64:x}"


def _whole(values: Array) -> bool:
    return bool((values[:: max(1, len(values) // 1000)] % 1 == 0).all())


def _short(parts: Iterable[str]) -> str:
    return hashlib.sha256("\x00".join(parts).encode()).hexdigest()[:24]


def _columns(group: Group) -> list[Array]:
    extra = (codes for codes in (group.cluster, group.strata) if codes is not None)
    return [group.y, *(group.columns[name] for name in sorted(group.columns)), *extra]


def keys(judged: Sequence[Judged], code: Mapping[str, str | None]) -> list[str]:
    """For the comparisons of one hypothesis. `code` has the hashes of the user's files."""
    sampler, question = judged[0].sampler, judged[0].question
    hypothesis = sampler.hypothesis
    methods = {
        id(test): digest(
            [
                {key: value for key, value in first_differences(test).items() if key != "terms"} | {"name": test.name},
                [question.alternative, question.null, question.margin, hypothesis.role],
                [question.seed, question.draws] if resamples(test) or isinstance(test, External) else None,
                *([code.get(file) for file in code_files(test)] or [None]),
            ]
        )
        for test in hypothesis.tests
    }
    narrowing = [step.note or "" for step in sampler.table.flow if step.step == "where" and sampler.table.excluded]
    seen: dict[int, list[str]] = {}
    made = []
    for member in judged:
        sample, planned = member.sample, member.planned
        if id(sample.groups) not in seen:
            each = [_columns(group) for group in sample.groups]
            hashes = (
                [rows_hash([column for columns in each for column in columns])]
                if sample.matched
                else list(map(rows_hash, each))
            )
            texts = (
                levels for name, levels in sorted(sample.levels.items()) if sampler.table.columns[name].type == "text"
            )
            seen[id(sample.groups)] = [*hashes, *map(_short, texts)]
            # Small whole numbers coincide by chance, so there the names tell two comparisons apart as well.
            if all(_whole(group.y) for group in sample.groups):
                in_slice = [planned.slice[name] for name in hypothesis.slices]
                seen[id(sample.groups)] += [planned.outcome, *sample.names, *in_slice, *narrowing]
        parts = [methods[id(member.test)], *seen[id(sample.groups)], sample.term, str(sample.pair)]
        if sample.table:
            parts.append(hashlib.sha256(sample.table).hexdigest())
        if estimand := sample.estimand:
            parts.append(digest([estimand.by, estimand.at, estimand.cells, estimand.weights, estimand.response]))
        if isinstance(member.found, Finding) and member.found.variant:
            parts.append(member.found.variant)
        made.append(_short(parts))
    return made


@dataclass(frozen=True)
class OutcomeValues:
    values: Array
    labelled: bool  # hashed together with its units

    def distinctive(self) -> bool:
        """Whether new data could hardly come out the same by chance."""
        counts = np.unique(self.values, return_counts=True)[1]
        if len(counts) >= 5 and not _whole(self.values):
            return True
        log_chance = float(counts @ np.log(counts / len(self.values)))
        if not self.labelled:  # any order would do
            log_chance += math.lgamma(len(self.values) + 1) - sum(math.lgamma(count + 1) for count in counts.tolist())
        return log_chance < math.log(1e-6)


def outcome_hashes(judged: Mapping[str, Sequence[Judged]]) -> dict[str, OutcomeValues]:
    """Each outcome's values under their hash, to recognise the same data under another plan."""
    outcomes, done = {}, set()
    for members in judged.values():
        sampler = members[0].sampler
        for outcome in sampler.hypothesis.outcome:
            if (key := (id(sampler.table.frame), outcome)) not in done:
                done.add(key)
                values, known, levels = values_of(sampler.table, outcome)
                columns = [values, sampler.units] if sampler.units is not None and _whole(values) else [values]
                columns = columns if known is None else [column[known] for column in columns]
                if len(columns[0]) > 1:
                    name = _short([rows_hash(columns), *(levels or ())])[:16]
                    outcomes[name] = OutcomeValues(columns[0], labelled=len(columns) > 1)
    return outcomes
