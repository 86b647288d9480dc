"""Bins that follow the data and that SQL computes cheaply: a few pieces, each divided evenly."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from sqltree.arrays import Floats, Ints, midway


@dataclass(frozen=True)
class Piece:
    """A value from `least` to `greatest` is in bin first + floor((x - least) * scale)."""

    least: float
    greatest: float
    n_bins: int = 1
    scale: float = 0.0
    first: int = 0

    @classmethod
    def even(cls, least: float, greatest: float, n_bins: int, is_whole: bool) -> list[Piece]:
        span = greatest - least
        if math.isinf(span):
            negative = cls.even(least, 0.0, n_bins // 2, is_whole)
            return negative + cls.even(1.0 if is_whole else 5e-324, greatest, n_bins - n_bins // 2, is_whole)
        if not span or n_bins == 1:
            return [cls(least, greatest)]
        if is_whole and span < n_bins:
            return [cls(least, greatest, int(span) + 1, 1.0)]
        scale = min(n_bins * (1 - 1e-7) / span, 1e308)
        if span * scale < 1:
            return [cls(least, least), cls(math.nextafter(least, math.inf), greatest)]
        return [cls(least, greatest, int(span * scale) + 1, scale)]

    def highs(self) -> Floats:
        """The greatest double in each bin, found by bisection with the arithmetic that SQL uses."""
        if self.n_bins == 1:
            return np.array([self.greatest])
        codes = np.arange(1, self.n_bins)
        guess, margin = self.least + codes / self.scale, 8 * math.ulp(max(-self.least, self.greatest))
        inside = _ranks(np.maximum(guess - margin, self.least))
        outside = _ranks(np.minimum(guess, self.greatest - margin) + margin)
        while (outside - inside > 1).any():
            middle = inside + (outside - inside) // 2
            is_below = (_doubles(middle) - self.least) * self.scale < codes
            inside, outside = np.where(is_below, middle, inside), np.where(is_below, outside, middle)
        return np.append(_doubles(inside), self.greatest)


@dataclass(frozen=True)
class Bins:
    """Every value of the table lies in one of the pieces."""

    pieces: tuple[Piece, ...]
    is_whole: bool

    @classmethod
    def of(cls, pieces: Iterable[Piece], is_whole: bool) -> Bins:
        numbered, first = [], 0
        for piece in pieces:
            numbered.append(replace(piece, first=first))
            first += piece.n_bins
        return cls(tuple(numbered), is_whole)

    @property
    def count(self) -> int:
        return self.pieces[-1].first + self.pieces[-1].n_bins

    @property
    def is_even(self) -> bool:
        """Whether they divide one range evenly, and may hold several values each."""
        return len(self.pieces) == 1 and self.count > 1 and not (self.is_whole and self.pieces[0].scale == 1)

    @cached_property
    def highs(self) -> Floats:
        """The greatest value that each bin can hold."""
        highs = np.concatenate([piece.highs() for piece in self.pieces])
        return np.floor(highs) if self.is_whole else highs

    @cached_property
    def lows(self) -> Floats:
        before = np.roll(self.highs, 1)
        before[0] = 0
        lows = before + 1 if self.is_whole else np.nextafter(before, np.inf)
        lows[[piece.first for piece in self.pieces]] = [piece.least for piece in self.pieces]
        return np.asarray(lows)

    def edge_between(self, below: float, above: float) -> float:
        """A threshold near the middle of a gap between bins, and inside none."""
        middle = midway(below, above)
        code = int(np.searchsorted(self.highs, middle))
        if self.lows[code] > middle:
            return middle
        edge = self.highs[code] if self.highs[code] < above else self.highs[code - 1]
        return float(edge)


def _ranks(doubles: Floats) -> Ints:
    """Whole numbers in the order of the doubles, with neighbours one apart."""
    return np.asarray(np.where(doubles < 0, -1, 1) * np.abs(doubles).view(np.int64))


def _doubles(ranks: Ints) -> Floats:
    return np.asarray(np.copysign(np.abs(ranks).view(np.float64), ranks))
