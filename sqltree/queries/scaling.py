"""The units in which an ordered feature's moments are summed, and the fences that tame its outliers."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from sqltree.arrays import Floats, batched, power_of_two
from sqltree.schema.profile import COLUMNS_PER_QUERY
from sqltree.training.table import WorkTable

Window = tuple[float, float]

_FENCE_DEVIATIONS = 8
_MAX_ROUNDS = 12
_SETTLED = 0.9  # fences are final once a round leaves this much of the standard deviation


@dataclass(frozen=True)
class Gauge:
    """z = x * factor - centre, clipped at the fences. Squares of z neither overflow nor cancel."""

    feature: int
    factor: float  # a power of two, which scales exactly
    centre: float
    fences: Window | None = None  # in z
    usual: float = 0.0  # the mean of z between the fences

    @classmethod
    def spanning(cls, feature: int, least: float, greatest: float) -> "Gauge":
        exponent = math.frexp(max(-least, greatest))[1]
        factor = 1.0 if abs(exponent) < 200 else math.ldexp(1, max(min(-exponent, 1000), -1000))
        low, high = least * factor, greatest * factor
        return cls(feature, factor, 0.0 if abs(low + high) <= 4 * (high - low) else low)

    def value(self, z: float) -> float:
        return (z + self.centre) / self.factor

    def reading(self, value: float) -> float:
        return value * self.factor - self.centre


@dataclass(frozen=True)
class _Spread:
    gauge: Gauge
    mean: float  # in z
    deviation: float
    extremes: Window  # in x

    @classmethod
    def of(
        cls, gauge: Gauge, weight: float, total: float, squares: float, least: float, greatest: float
    ) -> "_Spread":
        mean = total / weight if weight else 0.0
        return cls(
            gauge, mean, math.sqrt(max(squares / weight - mean**2, 0)) if weight else 0.0, (least, greatest)
        )


def mend_gauges(
    table: WorkTable, gauges: Sequence[Gauge], slot: int, sums: Floats, clip: bool
) -> list[Gauge]:
    """Centre the gauges on the rows in a slot, whose weight, Σz and Σz² are the rows of `sums`.

    With `clip`, fences stand 8 standard deviations from the mean of the values inside them.
    """
    fields, features = table.schema.fields, [gauge.feature for gauge in gauges]
    accepted = {
        f: _Spread.of(gauge, weight, total, squares, fields[f].least, fields[f].greatest)
        for f, gauge, (weight, total, squares) in zip(features, gauges, sums.T.tolist(), strict=True)
    }
    windows = {f: window for f in features if clip and (window := _narrower(accepted[f]))}
    fences: dict[int, Window] = {}
    for _ in range(_MAX_ROUNDS):
        measured, pending, windows = _measure(table, slot, windows), windows, {}
        for spread in measured:
            f, (least, greatest) = spread.gauge.feature, spread.extremes
            if least == greatest:
                # The rare values are all that varies, so they are no outliers.
                if f in fences:
                    (low, high), (least, greatest) = fences[f], accepted[f].extremes
                    fences[f] = min(low, least), max(high, greatest)
            elif greatest / 2 - least / 2 < (pending[f][1] / 2 - pending[f][0] / 2) / 1000:
                windows[f] = spread.extremes  # the window was too wide to measure them precisely
            else:
                shrinking = _deviation(spread) < _SETTLED * _deviation(accepted[f])
                accepted[f], fences[f] = spread, _fences(spread)
                if shrinking and (window := _narrower(spread)):
                    windows[f] = window
    return [_final(accepted[f], fences.get(f), fields[f].is_whole) for f in features]


def _measure(table: WorkTable, slot: int, windows: dict[int, Window]) -> Iterator[_Spread]:
    for batch in batched(list(windows), COLUMNS_PER_QUERY):
        gauges = [Gauge.spanning(feature, *windows[feature]) for feature in batch]
        [values] = table.engine.records(
            "statistics/spread.sql", table=table, slot=slot, gauges=gauges, windows=windows
        )
        for gauge, five in zip(gauges, batched(values, 5), strict=True):
            yield _Spread.of(gauge, *five)


def _deviation(spread: _Spread) -> float:
    return spread.deviation / spread.gauge.factor


def _fences(spread: _Spread) -> Window:
    # On a coarse grid, so that the last bits of the sums cannot move them.
    grid = power_of_two(spread.deviation / 4)
    low, high = (spread.mean + sign * _FENCE_DEVIATIONS * spread.deviation for sign in (-1, 1))
    return spread.gauge.value(math.floor(low / grid) * grid), spread.gauge.value(
        math.ceil(high / grid) * grid
    )


def _narrower(spread: _Spread) -> Window | None:
    """The part of the extremes inside the fences, if that is not all of them."""
    (low, high), (least, greatest) = _fences(spread), spread.extremes
    window = max(low, least), min(high, greatest)
    return window if window != spread.extremes and spread.deviation else None


def _final(spread: _Spread, fences: Window | None, is_whole: bool) -> Gauge:
    gauge, mean = spread.gauge, spread.mean + spread.gauge.centre
    if abs(spread.mean) > 8 * spread.deviation:
        # A round centre subtracts exactly from most values, and keeps whole numbers whole.
        grid = max(power_of_two(spread.deviation), 1.0 if is_whole else math.ulp(mean))
        gauge = replace(gauge, centre=round(mean / grid) * grid)
    if fences is None:
        return gauge
    low, high = (min(max(gauge.reading(fence), -1e150), 1e150) for fence in fences)
    fences = (math.floor(low), math.ceil(high)) if is_whole else (low, high)
    return replace(gauge, fences=fences, usual=mean - gauge.centre)
