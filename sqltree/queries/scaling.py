"""The units in which an ordered feature's moments are summed, and the bounds that clip its outliers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqltree.arrays import Floats, batched, power_of_two
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.statistics.moments import Scaler
from sqltree.training.table import TrainingTable

Window = tuple[float, float]

_CLIP_DEVIATIONS = 8
_MAX_ROUNDS = 12
_CONVERGED = 0.9  # bounds are final once a round leaves this much of the standard deviation


@dataclass(frozen=True)
class _Spread:
    scaler: Scaler
    mean: float  # in z
    deviation: float
    extremes: Window  # in x

    @classmethod
    def of(
        cls, scaler: Scaler, weight: float, total: float, squares: float, least: float, greatest: float
    ) -> _Spread:
        mean = total / weight if weight else 0.0
        variance = max(squares / weight - mean**2, 0) if weight else 0.0
        return cls(scaler, mean, math.sqrt(variance), (least, greatest))


def fit_scalers(
    table: TrainingTable, scalers: Sequence[Scaler], partition: int, sums: Floats, clip: bool
) -> list[Scaler]:
    """Centre the scalers on the rows in a partition, whose weight, Σz and Σz² are the rows of `sums`.

    With `clip`, bounds stand 8 standard deviations from the mean of the values inside them.
    """
    fields, features = table.schema.fields, [scaler.feature for scaler in scalers]
    accepted = {
        f: _Spread.of(scaler, weight, total, squares, fields[f].least, fields[f].greatest)
        for f, scaler, (weight, total, squares) in zip(features, scalers, sums.T.tolist(), strict=True)
    }
    windows = {f: window for f in features if clip and (window := _narrower(accepted[f]))}
    clip_bounds: dict[int, Window] = {}
    for _ in range(_MAX_ROUNDS):
        measured, pending, windows = _measure(table, partition, windows), windows, {}
        for spread in measured:
            f, (least, greatest) = spread.scaler.feature, spread.extremes
            if least == greatest:
                # The rare values are all that varies, so they are no outliers.
                if f in clip_bounds:
                    (low, high), (least, greatest) = clip_bounds[f], accepted[f].extremes
                    clip_bounds[f] = min(low, least), max(high, greatest)
            elif greatest / 2 - least / 2 < (pending[f][1] / 2 - pending[f][0] / 2) / 1000:
                windows[f] = spread.extremes  # the window was too wide to measure them precisely
            else:
                shrinking = _deviation(spread) < _CONVERGED * _deviation(accepted[f])
                accepted[f], clip_bounds[f] = spread, _clip_bounds(spread)
                if shrinking and (window := _narrower(spread)):
                    windows[f] = window
    return [_final(accepted[f], clip_bounds.get(f), fields[f].is_whole) for f in features]


def _measure(table: TrainingTable, partition: int, windows: dict[int, Window]) -> Iterator[_Spread]:
    for batch in batched(list(windows), COLUMNS_PER_QUERY):
        scalers = [Scaler.spanning(feature, *windows[feature]) for feature in batch]
        [values] = table.engine.records(
            "queries/spread.sql", table=table, partition=partition, scalers=scalers, windows=windows
        )
        for scaler, five in zip(scalers, batched(values, 5), strict=True):
            yield _Spread.of(scaler, *five)


def _deviation(spread: _Spread) -> float:
    return spread.deviation / spread.scaler.factor


def _clip_bounds(spread: _Spread) -> Window:
    # On a coarse grid, so that the last bits of the sums cannot move them.
    grid = power_of_two(spread.deviation / 4)
    low, high = (spread.mean + sign * _CLIP_DEVIATIONS * spread.deviation for sign in (-1, 1))
    value = spread.scaler.value
    return value(math.floor(low / grid) * grid), value(math.ceil(high / grid) * grid)


def _narrower(spread: _Spread) -> Window | None:
    """The part of the extremes inside the bounds, if that is not all of them."""
    (low, high), (least, greatest) = _clip_bounds(spread), spread.extremes
    window = max(low, least), min(high, greatest)
    return window if window != spread.extremes and spread.deviation else None


def _final(spread: _Spread, clip_bounds: Window | None, is_whole: bool) -> Scaler:
    scaler, mean = spread.scaler, spread.mean + spread.scaler.centre
    if abs(spread.mean) > 8 * spread.deviation:
        # A round centre subtracts exactly from most values, and keeps whole numbers whole.
        grid = max(power_of_two(spread.deviation), 1.0 if is_whole else math.ulp(mean))
        scaler = replace(scaler, centre=round(mean / grid) * grid)
    if clip_bounds is None:
        return scaler
    low, high = (min(max(scaler.reading(bound), -1e150), 1e150) for bound in clip_bounds)
    clip_bounds = (math.floor(low), math.ceil(high)) if is_whole else (low, high)
    return replace(scaler, clip_bounds=clip_bounds, usual=mean - scaler.centre)
