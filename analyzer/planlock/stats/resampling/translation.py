"""BLEU and chrF, on the sufficient statistics that sacreBLEU's own significance tests use."""

import re
from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any, Literal

import numpy as np

from planlock.core.errors import MissingExtraError, optional
from planlock.core.quantities import Kind, Quantity
from planlock.stats.resampling.statistics import Measure, Metric
from planlock.stats.sample import Array, Undefined

# sacreBLEU's others would download a model.
Tokeniser = Literal["13a", "none", "zh", "intl", "char", "ja-mecab", "ko-mecab"]
# Too long for a word, in the scripts that are written without spaces: Han and kana; Thai, Lao, Burmese and Khmer.
UNSPLIT = re.compile(r"[\u3040-\u30ff\u3400-\u9fff]{6,}|[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff]{16,}")
QUANTITIES = {
    "bleu": Quantity("bleu", "BLEU", Kind.LEVEL, subject="BLEU"),
    "chrf": Quantity("chrf", "chrF", Kind.LEVEL, subject="chrF"),
}


@cache
def _scorer(name: str, tokeniser: Tokeniser | None) -> Any:
    metrics = optional("sacrebleu.metrics", "translation", QUANTITIES[name].words)
    try:
        scorer = metrics.BLEU(tokenize=tokeniser) if name == "bleu" else metrics.CHRF()
    except RuntimeError as error:
        raise MissingExtraError(f"The tokeniser {tokeniser} is not installed. {str(error).strip()}") from None
    scorer.num_refs = 1
    return scorer


@lru_cache(maxsize=1 << 16)
def _segment_counts(name: str, tokeniser: Tokeniser | None, output: str, reference: str) -> list[int]:
    return list(_scorer(name, tokeniser)._extract_corpus_statistics([output], [[reference]])[0])


def signature(name: str, tokeniser: Tokeniser | None) -> str:
    return str(_scorer(name, tokeniser).get_signature())


def _require_words(references: Sequence[str], tokeniser: Tokeniser | None) -> None:
    split = [_scorer("bleu", tokeniser).tokenizer(reference) for reference in references]
    if 5 * sum(len(run) for text in split for run in UNSPLIT.findall(text)) > sum(map(len, references)):
        raise Undefined(
            f"the tokeniser {tokeniser or '13a'} cannot split this text into words: give the test another in "
            "`tokenize`, such as zh, ja-mecab or char"
        )
    if all(len(text.split()) < 4 for text in split):
        raise Undefined("no reference has four words, so BLEU is zero whatever the output: chrf needs none")


def metric(name: str, tokeniser: Tokeniser | None) -> Metric:
    def measure(outputs: Array, references: Array) -> Measure:
        if name == "bleu":
            _require_words(references.tolist(), tokeniser)
        counts = [_segment_counts(name, tokeniser, *segment) for segment in zip(outputs, references, strict=True)]
        score = _scorer(name, tokeniser)._compute_score_from_stats
        return Measure(
            np.array(counts, dtype=float), lambda totals: np.array([score(row).score for row in totals.tolist()])
        )

    return Metric(QUANTITIES[name], measure, ("text",), ("text",))
