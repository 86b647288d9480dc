"""Measures of a classifier, from groups of rows with their weights. Definitions are scikit-learn's."""

from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Floats, ratio

_N_BANDS = 10
_HALF_A_ROW = 0.5


@dataclass(frozen=True)
class Band:
    """A tenth of the rows, by falling probability. Rows that tie are shared evenly among their bands."""

    share: float  # of the rows, up to and with this band
    rate: float  # of the class, within the band
    lift: float
    captured: float  # the share of the class's rows, up to and with this band
    cumulative_lift: float


def ranked(scores: Floats, positives: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The weight, and the positive weight, at each distinct score or above; from zero."""
    _, rank = np.unique(-scores, return_inverse=True)
    rows, hits = np.bincount(rank, weights), np.bincount(rank, positives)
    return np.append(0, rows.cumsum()), np.append(0, hits.cumsum())


def area_under_roc(rows: Floats, positives: Floats) -> float | None:
    """From `ranked`. None unless there are rows of both kinds."""
    negatives = rows - positives
    if not positives[-1] or negatives[-1] <= 1e-12 * rows[-1]:
        return None
    return float(np.trapezoid(positives, negatives) / positives[-1] / negatives[-1])


def gains(rows: Floats, positives: Floats) -> tuple[Band, ...]:
    """From `ranked`."""
    if not positives[-1]:
        return ()
    shares = np.linspace(0, 1, _N_BANDS + 1)
    captured = np.interp(shares, rows / rows[-1], positives / positives[-1])
    lifts = np.diff(captured) * _N_BANDS
    columns = shares[1:], lifts * positives[-1] / rows[-1], lifts, captured[1:], captured[1:] / shares[1:]
    return tuple(Band(*row) for row in np.array(columns).T.tolist())


def stability_terms(before: Floats, now: Floats) -> Floats:
    """Each group's part of the population stability index. An emptied group counts as half a row."""
    expected = before / before.sum()
    found = np.where(now > 0, now / now.sum(), np.minimum(_HALF_A_ROW / now.sum(), expected))
    return np.asarray((found - expected) * np.log(ratio(found, expected)))
