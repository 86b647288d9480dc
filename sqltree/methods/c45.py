"""C4.5 (Quinlan 1993) as Weka's J48 does it: the best gain ratio among the features of average gain or more.

The choice needs each numeric feature's best gain and its number of possible cuts, and both take a
sort. So they are first only bounded, and are sharpened in the nodes where the winner is in doubt.
"""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, first_best, ratio, reaches
from sqltree.errors import check_number
from sqltree.methods.method import Choice, Search, Traits
from sqltree.queries.nodes import Level
from sqltree.splitting.binary import cut_choice
from sqltree.splitting.bounds import inner_bounds
from sqltree.splitting.candidates import Edges, Scorer
from sqltree.splitting.exact import CutSearch
from sqltree.splitting.many_categories import unconvincing
from sqltree.splitting.multiway import branching_gains, multiway_choice
from sqltree.targets.criteria import ENTROPY
from sqltree.training.table import SEARCH_BINS, Layout

_ALLOWANCE = 1e-3  # below the average gain
_NEGLIGIBLE = 1e-6  # as in Weka
_MANY_VALUES = 0.3  # of the rows: such a feature stays out of the average
_SIDE_SHARE, _LARGEST_MIN_SIDE = 0.1, 25
_ROWS_WORTH_BOUNDING = 1_000


@dataclass(frozen=True, kw_only=True)
class C45:
    """C4.5's options. `min_samples_leaf` is its M: at least two branches must have that many rows.

    min_gap: cut only between values further apart than this. J48 uses 1e-5, whatever the unit.
    guards: pass over a feature of more than 32 categories unless it is clearly significant.
    """

    min_gap: float = 0.0
    guards: bool = True

    traits: ClassVar[Traits] = Traits(
        "C4.5",
        ("classification",),
        ("fractional", "impute", "drop"),
        "ebp",
        min_leaf=2,
        min_split=4,
        collapses=True,
        cuts_at_values=True,
    )

    def __post_init__(self) -> None:
        check_number("min_gap", self.min_gap, 0, required=True)

    def layout(self, max_bins: int | None) -> Layout:
        return Layout(max_bins, values=False, exact=False) if max_bins else Layout(SEARCH_BINS)

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        contest = _Contest(level, search, self.guards)
        cuts = _Cuts(level, search, contest, self.min_gap)
        # Bins know nothing of min_gap, so with it their edges bound nothing.
        is_small = (level.sums.sum(axis=0) * level.rows_per_weight < _ROWS_WORTH_BOUNDING) | (
            self.min_gap > 0
        )
        cuts.search(contest.contenders() & ~is_small[:, None])
        cuts.search((contest.in_doubt() & ~is_small)[:, None] & (contest.high > _NEGLIGIBLE))
        cuts.sort(is_small[:, None] | (contest.contenders() & contest.in_doubt()[:, None]))
        cuts.sort(contest.in_doubt()[:, None] & (contest.high > _NEGLIGIBLE))
        return [
            None if feature < 0 else contest.nominal_choice(node, feature) or cuts.choice(node, feature)
            for node, feature in enumerate(contest.winners().tolist())
        ]


class _Contest:
    """By node and feature: the gain a row lies from `low` to `high`, which are -inf without a valid split."""

    def __init__(self, level: Level, search: Search, guards: bool) -> None:
        self._level, self._search = level, search
        self.rows = level.sums.sum(axis=0)
        self.low, self.high = np.full((2, level.n_nodes, len(level.fields)), -np.inf)
        self.split_information = np.zeros_like(self.low)
        self._is_nominal = np.array([field.role == "nominal" for field in level.fields])
        n_values = np.array([len(field.column.levels) for field in level.fields]) * self._is_nominal
        many = n_values >= _MANY_VALUES * level.table.schema.total_weight
        self._is_averaged = ~many | many.all()

        self._tables = tables = level.categories(missing_is_category=False)
        nodes, features = level.pairs(level.nominal)
        branches = tables.sums.sum(axis=0)
        is_valid = tables.reduce(branches >= search.min_leaf - _NEGLIGIBLE) >= 2
        if guards:
            is_valid &= ~unconvincing(level, tables)
        gain = np.where(
            is_valid, branching_gains(tables, Scorer(ENTROPY, search)) / self.rows[nodes], -np.inf
        )
        self.low[nodes, features] = self.high[nodes, features] = gain
        bits = tables.reduce(_bits(branches, tables.spread(self.rows[nodes])))
        self.split_information[nodes, features] = bits + _bits(tables.missing.sum(axis=0), self.rows[nodes])

    def contenders(self) -> Bools:
        """The features that may be valid and reach the average."""
        return np.asarray(self._may_be_valid() & (self.high >= self._averages()[0][:, None] - _ALLOWANCE))

    def winners(self) -> Ints:
        """By node, or -1."""
        ratios = np.where(self.contenders(), ratio(self.low, self.split_information), -np.inf)
        is_split = (ratios.max(axis=1) > _NEGLIGIBLE) & (self._may_be_valid() & self._is_averaged).any(axis=1)
        return np.where(is_split, first_best(ratios), -1)

    def in_doubt(self) -> Bools:
        """By node: whether sharper gains could change the winner."""
        winners = self.winners()
        at, rivals = (np.arange(len(winners)), winners), self.contenders()
        rivals[at] = False
        is_sharp = (self.low == self.high) | ~self._may_be_valid()
        best_rival = np.where(self.split_information > 0, ratio(self.high, self.split_information), np.inf)
        best_rival = np.where(rivals, best_rival, 0).max(axis=1)
        is_clear = (winners >= 0) & (self.low[at] >= self._averages()[1] - _ALLOWANCE)
        is_clear &= ~reaches(best_rival, ratio(self.low, self.split_information)[at])
        return np.asarray(~is_clear & ~is_sharp.all(axis=1))

    def nominal_choice(self, node: int, feature: int) -> Choice | None:
        if not self._is_nominal[feature]:
            return None
        segment = node * int(self._is_nominal.sum()) + int(self._is_nominal[:feature].sum())
        gain, codes = float(self.low[node, feature] * self.rows[node]), self._tables.least
        return multiway_choice(
            self._level, self._search, feature, self._tables, segment, codes, gain, strangers_stop=True
        )

    def _may_be_valid(self) -> Bools:
        return np.asarray(self.high > np.where(self._is_nominal, -np.inf, _NEGLIGIBLE))

    def _averages(self) -> tuple[Floats, Floats]:
        """The least and the most that each node's average gain can be."""
        possible = self._may_be_valid() & self._is_averaged
        certain = possible & (self._is_nominal | (self.low > _NEGLIGIBLE))
        least = ratio(np.where(certain, self.low, 0).sum(axis=1), possible.sum(axis=1))
        # The average is greatest with some number of the best uncertain features.
        uncertain = np.sort(np.where(possible & ~certain, self.high, 0), axis=1)[:, ::-1]
        totals = np.column_stack([np.where(certain, self.high, 0).sum(axis=1), uncertain]).cumsum(axis=1)
        return least, ratio(totals, certain.sum(axis=1)[:, None] + np.arange(totals.shape[1])).max(axis=1)


class _Cuts:
    """The ordered features' part in a contest."""

    def __init__(self, level: Level, search: Search, contest: _Contest, min_gap: float) -> None:
        self._level, self._search, self._contest, self._min_gap = level, search, contest, min_gap
        self._nodes, self._features = level.pairs(level.ordered)
        self._position = {feature: i for i, feature in enumerate(level.ordered)}
        bins = level.bins()
        self._bins, self._missing = bins.known_only(), bins.missing.sum(axis=0)
        known = self._bins.known.sum(axis=0)
        share = _SIDE_SHARE * known / len(level.sums)
        self._min_sides = np.where(
            share <= search.min_leaf, search.min_leaf, np.minimum(share, _LARGEST_MIN_SIDE)
        )
        self._min_sides -= _NEGLIGIBLE

        everything = np.arange(bins.n_segments)
        edges = Edges.scan(self._bins, self._scorer(everything))
        self._found: dict[int, tuple[Edges, int]] = {}
        self._first_edges = edges
        self._fewest_cuts = bins.reduce(edges.gain > -np.inf)
        self._is_sorted = (bins.reduce(bins.least < bins.greatest) == 0) & (min_gap == 0) | (
            not level.is_exact
        )
        most = level.table.schema.n_rows if level.table.weighted else known
        self._most_cuts = np.where(self._is_sorted, self._fewest_cuts, most)
        ceiling = edges.best_gain
        if not self._is_sorted.all():
            self._fewest_cuts = np.maximum(self._fewest_cuts, self._surely_distinct(known))
            bounds = inner_bounds(self._bins, self._scorer(everything), ceiling)
            ceiling = np.where(
                self._is_sorted, ceiling, np.maximum(ceiling, bins.reduce(bounds, np.maximum, -np.inf))
            )
        self._enter(everything, edges, ceiling)

    def search(self, wanted: Bools) -> None:
        """Find these features' best cuts, and leave their numbers of cuts bounded."""
        if len(segments := np.setdiff1d(self._unsorted(wanted), list(self._found)).astype(np.int64)):
            penalty = np.log2(np.maximum(self._fewest_cuts[segments], 1))  # no smaller gain is valid
            cells = self._bins.only(segments)
            self._sharpen(
                segments, self._searcher(segments).best(cells, lambda best: np.maximum(best, penalty))
            )

    def sort(self, wanted: Bools) -> None:
        """Find their best cuts, and count the cuts."""
        if len(segments := self._unsorted(wanted)):
            cells = self._bins.only(segments)
            whole, _ = cells.merged(cells.is_first)
            edges, n_cuts = self._searcher(segments).sorted(whole, np.arange(len(whole.segment)))
            self._fewest_cuts[segments] = self._most_cuts[segments] = n_cuts
            self._is_sorted[segments] = True
            self._sharpen(segments, edges)

    def choice(self, node: int, feature: int) -> Choice:
        segment = node * len(self._position) + self._position[feature]
        return cut_choice(self._level, *self._found.get(segment, (self._first_edges, segment)), feature)

    def _surely_distinct(self, known: Floats) -> Floats:
        """By segment: admissible cuts that there must be, given how few of the table's values repeat."""
        level = self._level
        if level.table.schema.is_weighted or level.table.schema.n_rows < _ROWS_WORTH_BOUNDING:
            return np.zeros(len(known))
        repeats = {f: level.repeats(f) for f in set(self._features[~self._is_sorted].tolist())}
        in_table = np.array([repeats.get(f, np.inf) for f in self._features.tolist()])
        return np.asarray(known - in_table - 2 * self._min_sides - 2)

    def _unsorted(self, wanted: Bools) -> Ints:
        wanted = np.broadcast_to(wanted, self._contest.low.shape)
        return np.flatnonzero(wanted[self._nodes, self._features] & ~self._is_sorted)

    def _scorer(self, segments: Ints) -> Scorer:
        return Scorer(ENTROPY, self._search, self._min_sides[segments], self._min_gap)

    def _searcher(self, segments: Ints) -> CutSearch:
        return CutSearch(self._level, self._scorer(segments), self._nodes[segments], self._features[segments])

    def _sharpen(self, segments: Ints, edges: Edges) -> None:
        self._found |= {segment: (edges, position) for position, segment in enumerate(segments.tolist())}
        self._enter(segments, edges, edges.best_gain)

    def _enter(self, segments: Ints, edges: Edges, ceiling: Floats) -> None:
        contest, at = self._contest, (self._nodes[segments], self._features[segments])
        rows = contest.rows[at[0]]
        contest.low[at] = (edges.best_gain - np.log2(np.maximum(self._most_cuts[segments], 1))) / rows
        contest.high[at] = (ceiling - np.log2(np.maximum(self._fewest_cuts[segments], 1))) / rows
        left = np.append(edges.cells.running.sum(axis=0), 0)[edges.best]
        parts = left, edges.cells.known.sum(axis=0) - left, self._missing[segments]
        contest.split_information[at] = sum(_bits(part, rows) for part in parts)


def _bits(part: Floats, whole: Floats) -> Floats:
    share = np.maximum(part / whole, 1e-100)
    return np.asarray(-share * np.log2(share))
