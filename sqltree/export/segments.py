"""A clustering's segments described: each beside the whole table, its most distinctive columns first."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.arrays import ratio
from sqltree.export import wording
from sqltree.export.cases import Cases
from sqltree.export.rules import leaf_rules
from sqltree.model.columns import Column, Kind, plain
from sqltree.model.segments import clustering_of, typical_values
from sqltree.model.tasks import Summary

_TOP_CATEGORIES = 3
_COLUMNS_SHOWN = 8


@dataclass(frozen=True)
class Contrast:
    """One column in some rows, beside the same in others. A value is a mean, or top categories' shares."""

    column: str
    value: Any
    baseline: Any
    missing: float  # as a share of the rows
    baseline_missing: float
    distance: float  # in the baseline's standard deviations
    text: str
    baseline_text: str


@dataclass(frozen=True)
class Segment:
    number: int
    rows: float
    share: float
    description: str
    where: str
    profile: tuple[Contrast, ...]  # beside the whole table, the most distinctive first


def segments(cases: Cases) -> list[Segment]:
    task, all_rows = clustering_of(cases.model), cases.model.nodes[0].rows
    found, whole = [], task.profiles[0]
    for rule, profile in zip(leaf_rules(cases), task.profiles[1:], strict=True):
        compared = contrasts(task.columns, (profile, rule.rows), (whole, all_rows), whole)
        share = rule.rows / all_rows
        found.append(Segment(rule.leaf, rule.rows, share, rule.description, rule.where, compared))
    return found


def contrasts(
    columns: Sequence[Column],
    these: tuple[Sequence[Summary], float],
    those: tuple[Sequence[Summary], float],
    yardsticks: Sequence[Summary],
) -> tuple[Contrast, ...]:
    """From two profiles, each with its number of rows. Means are compared in the yardsticks' deviations."""
    found = []
    for column, here, there, yardstick in zip(columns, these[0], those[0], yardsticks, strict=True):
        missing = [max(1 - s.known / n, 0.0) if n else 0.0 for s, n in ((here, these[1]), (there, those[1]))]
        if column.levels:
            values, texts, distance = _categories(column, here, there, missing)
        else:
            values, texts, distance = _means(column, here, there, yardstick)
        texts = list(map(_with_missing, texts, (here, there), missing, strict=True))
        distance = max(distance if here.known and there.known else 0.0, _apart(*missing))
        found.append(Contrast(column.name, values[0], values[1], missing[0], missing[1], distance, *texts))
    return tuple(sorted(found, key=lambda contrast: -contrast.distance))


def _with_missing(text: str, summary: Summary, missing: float) -> str:
    parts = [text] if summary.known else []
    if missing > 1e-9:
        parts.append(f"{wording.percent(missing)} missing")
    return ", ".join(parts)


def segments_text(found: Sequence[Segment], explained: Sequence[float]) -> str:
    blocks = [
        f"Segment {s.number}: {wording.count(s.rows)} rows ({wording.percent(s.share)})\n{s.description}\n"
        + contrasts_text(s.profile, "here", "all rows")
        for s in found
    ]
    curve = [[str(n), wording.percent(share)] for n, share in enumerate(explained, start=1)]
    return "\n\n".join([*blocks, wording.table(["segments", "dispersion explained"], curve, right=[0, 1])])


def contrasts_text(found: Sequence[Contrast], these: str, those: str) -> str:
    rows = [["", plain(c.column), c.text, c.baseline_text] for c in found[:_COLUMNS_SHOWN]]
    hidden = len(found) - len(rows)
    table = wording.table(["", "", these, those], rows, right=[])
    return f"{table}\n  and {hidden:,} more columns" if hidden else table


def _means(
    column: Column, here: Summary, there: Summary, yardstick: Summary
) -> tuple[list[Any], list[str], float]:
    spelled, means = typical_values(column, [here, there])
    texts = [wording.number(float(m)) if spelled.kind is Kind.FLOAT else spelled.shown(m) for m in means]
    values = [spelled.native(mean) if s.known else None for mean, s in zip(means, (here, there), strict=True)]
    gap = abs(here.mean / 2 - there.mean / 2) * 2
    return values, texts, gap / yardstick.deviation if yardstick.deviation else 0.0


def _categories(
    column: Column, here: Summary, there: Summary, missing: Sequence[float]
) -> tuple[list[Any], list[str], float]:
    shares = [
        ratio(np.array(s.counts), s.known) * (1 - m) for s, m in zip((here, there), missing, strict=True)
    ]
    commonest = np.argsort(-shares[0], kind="stable")[:_TOP_CATEGORIES].tolist()
    top = [code for code in commonest if shares[0][code]]
    values = [{column.native(column.levels[code]): float(side[code]) for code in top} for side in shares]
    texts = [
        ", ".join(f"{column.shown(column.levels[code])} {side[code]:.0%}" for code in top) for side in shares
    ]
    return values, texts, max((_apart(shares[0][code], shares[1][code]) for code in top), default=0.0)


def _apart(share: float, baseline: float) -> float:
    """Cohen's h, which reads like a difference of means in standard deviations."""
    return 2 * abs(math.asin(math.sqrt(min(share, 1))) - math.asin(math.sqrt(min(baseline, 1))))
