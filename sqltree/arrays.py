"""Names for NumPy array types, and the tolerance within which scores tie."""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Array = NDArray[Any]

# Relative. Sums change in their last bits with row order and thread count; ties must not.
TIE = 1e-9
_FEWEST_DIGITS, _READABLE_DIGITS = 5, 10
_MOST_SPAN_A_KEY = 8  # beyond it, sorting costs less than a table of every possible key
_CHUNK = 12_000  # doubles: below the size at which each new array is mapped afresh


def ratio(numerator: Array | float, denominator: Array | float) -> Floats:
    """numerator / denominator, and 0 where the denominator is not positive."""
    result = np.zeros(np.broadcast_shapes(np.shape(numerator), np.shape(denominator)))
    return np.divide(numerator, denominator, out=result, where=np.greater(denominator, 0))


def lowest_tie(best: Array | float, tie: float = TIE) -> Floats:
    return np.asarray(best - tie * np.abs(np.where(np.isfinite(best), best, 0.0)))


def reaches(scores: Array | float, best: Array | float, tie: float = TIE) -> Bools:
    """Where `scores` are at least `best`, ties included."""
    return np.asarray(scores >= lowest_tie(best, tie))


def first_best(scores: Array, tie: float = TIE) -> Ints:
    """Along the last axis, the position of the first score that ties with the largest."""
    return np.asarray(reaches(scores, scores.max(axis=-1, keepdims=True), tie).argmax(axis=-1))


def gathered(positions: Array, sums: Floats, size: int = 0) -> Floats:
    """(n_sums, n) to (n_sums, size): the columns that share a position, added up."""
    return np.array([np.bincount(positions, row, size) for row in sums], dtype=float)


def blockwise(function: Callable[..., Array], *arrays: Array) -> Array:
    """Of a function that treats each place along the last axis alone. Chunks keep its steps in the cache."""
    if arrays[0].shape[-1] <= _CHUNK:
        return function(*arrays)
    starts = range(0, arrays[0].shape[-1], _CHUNK)
    return np.concatenate([function(*(a[..., i : i + _CHUNK] for a in arrays)) for i in starts], axis=-1)


def total(terms: Sequence[Any]) -> Any:
    """The sum, taken in halves: written as SQL, a long chain would nest too deep."""
    half = len(terms) // 2
    return total(terms[:half]) + total(terms[half:]) if half else terms[0]


def batched[T](items: Sequence[T], size: int) -> list[Sequence[T]]:
    return [items[start : start + size] for start in range(0, len(items), size)]


def power_of_two(size: float) -> float:
    """The greatest one up to `size`, and not so small that its inverse overflows. It divides exactly."""
    return math.ldexp(0.5, max(math.frexp(size)[1], -1000))


def is_short(value: float) -> bool:
    """Whether it has few enough digits to be printed in full."""
    return float(f"{value:.{_READABLE_DIGITS}g}") == value


def midway(low: float, high: float, rounding: float = 0.0) -> float:
    """A threshold halfway from `low` up to `high`. A long one is rounded by up to `rounding` of the gap."""
    low, high = float(low), float(high)
    middle = low / 2 + high / 2 if math.isinf(low + high) else (low + high) / 2
    tidy = float(f"{middle:.15g}")  # without the stray digits of binary arithmetic
    for digits in range(_FEWEST_DIGITS if rounding and not is_short(tidy) else 15, 16):
        rounded = float(f"{middle:.{digits}g}")
        if low <= rounded < high and abs(rounded - middle) < max(rounding, 1e-3) * (high - low):
            return rounded
    return middle if middle < high else low


def distinct(keys: Array) -> tuple[Ints, Ints]:
    """The distinct keys in order, and each key's position among them."""
    first, last = (int(keys.min()), int(keys.max())) if len(keys) else (0, -1)
    if last - first > _MOST_SPAN_A_KEY * len(keys):
        return np.unique(keys.astype(np.int64), return_inverse=True)
    offsets = np.subtract(keys, first, dtype=np.int64)
    is_present = np.zeros(last - first + 1, dtype=bool)
    is_present[offsets] = True
    present = np.flatnonzero(is_present)
    positions = np.empty(len(is_present), dtype=np.int64)
    positions[present] = np.arange(len(present))
    return present + first, positions.take(offsets)


def commonest_first(features: Sequence[int]) -> list[int]:
    """The order in which a CASE finds its branch soonest."""
    return [feature for feature, _ in Counter(features).most_common()]
