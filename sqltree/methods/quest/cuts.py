"""From QUEST's chosen feature to a split whose children have been counted."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import TIE, Bools, Floats, Ints, gathered, ratio, reaches
from sqltree.methods.quest.discriminant import Boundary, Group, boundary, pooled, superclasses
from sqltree.methods.quest.selection import Candidate, Selection
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.splitting.exact import CutSearch
from sqltree.statistics.crimcoord import crimcoord
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Statistics
from sqltree.statistics.requests import Grid

# The guard against skew: QDA's cut stands unless an edge of the histogram is clearly better.
_GOOD_ENOUGH = 0.9
_STEPS = 8  # to a standard deviation
# A cell that hides this share of its node's impurity, in this many rows, is looked into.
_CROWDED_SHARE, _CROWDED_ROWS = 0.25, 10
_MAX_ZOOMS = 4
_LARGEST = 1e308
_CUT_DIGITS = 6  # below the standard deviation's first; more would vary with the order of the rows
_READABLE_CUT_DIGITS = 4


@dataclass(frozen=True)
class Cutter:
    stats: Statistics
    scorer: Scorer
    selection: Selection
    guards: bool
    exhaustive: bool

    def choices(self, candidates: Sequence[Candidate]) -> list[BestSplit | None]:
        """Each candidate's split, or None where it has no admissible one."""
        nominal = [c for c in candidates if self.stats.features[c.feature].is_nominal]
        ordered = [c for c in candidates if not self.stats.features[c.feature].is_nominal]
        found = (self._groupings(nominal) if nominal else {}) | (self._cuts(ordered) if ordered else {})
        return [found.get(candidate) for candidate in candidates]

    def _cuts(self, candidates: Sequence[Candidate]) -> dict[Candidate, BestSplit]:
        nodes, features = np.array([(c.node, c.feature) for c in candidates]).T
        cut, midpoint, scale = np.array([self._plan(c) for c in candidates]).T.copy()
        cells = self.stats.histogram_around(Grid(nodes, features, midpoint, scale), cut)
        if not self.scorer.constraints.places_missing:
            cells = cells.known_only()
        if self.exhaustive:
            search = CutSearch(self.stats, self.scorer, nodes, features)
            cells = search.best(cells, floor=lambda best: best).cells
        elif self.guards:
            cells = self._refined(cells, nodes, features)
        edges, chosen, thresholds = self._choose_cells(cells, cut, midpoint)
        on_missing = np.array([c.on_missing for c in candidates])
        chosen = np.where(on_missing, cells.starts[1:] - 1, chosen)
        return {
            c: edges.cut(cell, c.feature, None if math.isnan(threshold) else threshold, c.test)
            for c, cell, threshold in zip(candidates, chosen.tolist(), thresholds.tolist(), strict=True)
            if cell >= 0 and edges.gain[cell] > -np.inf
        }

    def _refined(self, cells: Histogram, nodes: Ints, features: Ints) -> Histogram:
        """With finer cells in place of the crowded ones."""
        for _ in range(_MAX_ZOOMS):
            if not len(crowded := _crowded(cells, self.scorer.constraints.min_leaf)):
                break
            block, low, high = cells.block[crowded], cells.least[crowded], cells.greatest[crowded]
            steps = np.array([_scale(width) for width in (high / 4 - low / 4).tolist()])
            finer = self.stats.histogram_between(Grid(nodes[block], features[block], low, steps), low, high)
            cells, _ = cells.refined(crowded, finer)
        return cells

    def _plan(self, candidate: Candidate) -> tuple[float, float, float]:
        """QDA's cut and its fallback, then the scale of the histogram around them."""
        moments, field = self.selection.moments, self.stats.features[candidate.feature]
        if candidate.on_missing:
            return field.least, field.least, _scale(field.greatest / 2 - field.least / 2) / 256
        at, scaler = (candidate.node, candidate.position), moments.scalers[candidate.position]
        classes = self._classes(moments.weight[at], moments.mean[at], moments.squares[at])
        found, everything = boundary(*superclasses(classes)), pooled(classes)
        deviation = math.sqrt(everything.squares / everything.weight) / scaler.factor

        digits = _READABLE_CUT_DIGITS if self.scorer.constraints.rounding else _CUT_DIGITS

        def rounded(z: float) -> float:
            value = min(max(scaler.value(z), -_LARGEST), _LARGEST)
            return (
                round(value, digits - math.floor(math.log10(deviation) + 1e-9)) + 0.0 if deviation else value
            )

        cut = scaler.value(found.cut) if found.is_value else rounded(found.cut)
        if found.just_below:
            cut = math.nextafter(cut, -math.inf)
        # Without guards only the two sides of each threshold matter, and steps can be far wider.
        scale = _scale(deviation) / (1 if self.guards or self.exhaustive else 256)
        return cut, rounded(found.midpoint), scale

    def _groupings(self, candidates: Sequence[Candidate]) -> dict[Candidate, BestSplit]:
        tables = self.selection.tables
        scored, parts, boundaries = [], [], []
        for candidate in candidates:
            cells = tables.cells(self.stats.block(candidate.node, candidate.feature))
            table = tables.sums[:, cells]
            scores = _scores(table, self.selection.pooled[cells])
            if scores is None:
                continue
            values, rank = np.unique(scores, return_inverse=True)
            sums = gathered(rank, table)
            scored.append((candidate, tables.least[cells], scores))
            block, no_rows = np.zeros(len(values), np.int64), np.zeros((len(sums), 1))
            parts.append(Histogram(block, values, values, sums, no_rows))
            boundaries.append(self._score_boundary(values, sums))
        if not scored:
            return {}
        edges, chosen, _ = self._choose_cells(Histogram.stacked(parts), *np.array(boundaries).T)
        found = {}
        for (c, codes, scores), cell in zip(scored, chosen.tolist(), strict=True):
            if cell >= 0:
                goes_left = scores <= edges.cells.greatest[cell]
                missing = self.stats.features[c.feature].missing_code
                found[c] = edges.grouping(cell, c.feature, codes, goes_left, missing, c.test)
        return found

    def _score_boundary(self, scores: Floats, sums: Floats) -> tuple[float, float]:
        """QDA's cut of the categories' scores, and its fallback."""
        if len(scores) == 2:
            return scores[0], scores[0]
        weight = sums.sum(axis=1)
        constant = (sums > 0).sum(axis=1) == 1
        mean = np.where(constant, scores[sums.argmax(axis=1)], ratio(sums @ scores, weight))
        squares = (sums * (scores - mean[:, None]) ** 2).sum(axis=1)
        found: Boundary = boundary(*superclasses(self._classes(weight, mean, squares)))
        # Scores have 10 decimals, so this margin decides only exact ties.
        return found.cut + (-2e-11 if found.just_below else 2e-11), found.midpoint + 2e-11

    def _classes(self, weight: Floats, mean: Floats, squares: Floats) -> list[Group]:
        rows = np.array([weight, mean, squares, weight * self.scorer.target.factors]).T.tolist()
        return [Group(*row) for row in rows if row[0] > 0]

    def _choose_cells(
        self, cells: Histogram, cut: Floats, midpoint: Floats
    ) -> tuple[SplitCandidates, Ints, Floats]:
        """Each block's cell to split after (or -1), and its threshold if that is QDA's (or NaN)."""
        edges = SplitCandidates.scan(cells, self.scorer)
        if self.exhaustive:
            return edges, edges.best, np.full(len(cut), np.nan)
        n_left = [
            cells.reduce(cells.greatest <= cells.spread(value)).astype(np.int64) for value in (cut, midpoint)
        ]
        cut_parts, midpoint_parts = ((n > 0) & (n < cells.sizes) for n in n_left)
        threshold = np.where(cut_parts, cut, midpoint)
        cell = cells.starts[:-1] + np.where(cut_parts, *n_left) - 1
        ends_cell = cells.least[np.minimum(cell + 1, len(cells.least) - 1)] > threshold
        gain = np.where((cut_parts | midpoint_parts) & ends_cell, edges.gain[cell], -np.inf)
        cell = np.where(gain > -np.inf, cell, -1)
        if not self.guards:
            return edges, cell, threshold
        best = edges.best
        stands = (best < 0) | reaches(gain, _GOOD_ENOUGH * edges.gain[best])
        return edges, np.where(stands, cell, best), np.where(stands, threshold, np.nan)


def _scores(table: Floats, pooled: Bools) -> Floats | None:
    """The CRIMCOORD of each category in a (n_classes, n_categories) table; the pooled share one."""
    if table.shape[1] == 2:
        return np.array([-1.0, 1.0])
    if not pooled.any():
        return crimcoord(table.T)
    scores = crimcoord(np.vstack([table.T[~pooled], table.T[pooled].sum(axis=0)]))
    return None if scores is None else scores[np.where(pooled, -1, (~pooled).cumsum() - 1)]


def _scale(width: float) -> float:
    """Steps per unit, for about _STEPS in `width`: a power of two, which rounding errors cannot move."""
    return math.ldexp(_STEPS, min(-math.floor(math.log2(width) + 0.4), 1000)) if width else _LARGEST


def _crowded(cells: Histogram, min_leaf: float) -> Ints:
    """The cells that hide much of their node's impurity, or every cut that leaves enough rows."""
    weight = cells.sums.sum(axis=0)
    hidden = np.where((cells.sums > 0).sum(axis=0) > 1, weight - (cells.sums**2).sum(axis=0) / weight, 0)
    crowded = hidden > _CROWDED_SHARE * (1 + TIE) * cells.spread(cells.reduce(hidden))
    before = cells.running.sum(axis=0) - weight
    known = cells.spread(cells.known.sum(axis=0))
    hides_all = ~reaches(np.maximum(before, known - before - weight), min_leaf) & reaches(known, 2 * min_leaf)
    wanted = (crowded & reaches(weight, _CROWDED_ROWS)) | hides_all
    return np.flatnonzero(wanted & (cells.least < cells.greatest))
