"""C4.5 (Quinlan 1993) as Weka's J48 does it: the best gain ratio among the features of average gain or more.

The choice needs each numeric feature's best gain and its number of possible cuts, and both take a
sort. So they are first only bounded, and are sharpened in the nodes where the winner is in doubt.
"""

from dataclasses import dataclass, replace

import numpy as np

from sqltree.arrays import Bools, Floats, Ints, first_best, ratio, reaches
from sqltree.errors import check_number
from sqltree.methods.method import Method, Traits
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.binary import cut_split
from sqltree.splitting.bounds import inner_bounds
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.exact import CutSearch
from sqltree.splitting.many_categories import may_be_noise
from sqltree.splitting.multiway import branching_gains, multiway_split
from sqltree.statistics.protocol import Statistics
from sqltree.targets.criteria import ENTROPY
from sqltree.targets.target import SupervisedTarget

_ALLOWANCE = 1e-3  # below the average gain
_NEGLIGIBLE = 1e-6  # as in Weka
_MANY_VALUES = 0.3  # of the rows: such a feature stays out of the average
_SIDE_SHARE, _LARGEST_MIN_SIDE = 0.1, 25
_ROWS_WORTH_BOUNDING = 1_000


@dataclass(frozen=True, kw_only=True)
class C45(Method[SupervisedTarget]):
    """C4.5's options. `min_samples_leaf` is its M: at least two branches must have that many rows.

    min_gap: cut only between values further apart than this. J48 uses 1e-5, whatever the unit.
    guards: pass over a feature of more than 32 categories unless it is clearly significant.
    """

    min_gap: float = 0.0
    guards: bool = True

    traits = Traits(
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

    def choose(
        self, stats: Statistics, target: SupervisedTarget, constraints: SplitConstraints
    ) -> list[BestSplit | None]:
        scorer = Scorer(target, ENTROPY, constraints, min_gap=self.min_gap)
        ratios = _GainRatios(stats, scorer, self.guards)
        cuts = _Cuts(stats, scorer, ratios)
        # Bins know nothing of min_gap, so with it their edges bound nothing.
        rows = target.weight(stats.sums) * stats.size.rows_per_weight
        is_small = (rows < _ROWS_WORTH_BOUNDING) | (self.min_gap > 0)
        cuts.find(ratios.contenders() & ~is_small[:, None])
        cuts.find((ratios.in_doubt() & ~is_small)[:, None] & (ratios.high > _NEGLIGIBLE))
        cuts.sort(is_small[:, None] | (ratios.contenders() & ratios.in_doubt()[:, None]))
        cuts.sort(ratios.in_doubt()[:, None] & (ratios.high > _NEGLIGIBLE))
        return [
            None if feature < 0 else ratios.nominal_split(node, feature) or cuts.choice(node, feature)
            for node, feature in enumerate(ratios.winners().tolist())
        ]


class _GainRatios:
    """By node and feature: the gain a row lies from `low` to `high`, which are -inf without a valid split."""

    def __init__(self, stats: Statistics, scorer: Scorer, guards: bool) -> None:
        self._stats, self._target = stats, scorer.target
        self.rows = stats.sums.sum(axis=0)
        self.low, self.high = np.full((2, stats.n_nodes, len(stats.features)), -np.inf)
        self.split_information = np.zeros_like(self.low)
        self._is_nominal = np.array([feature.is_nominal for feature in stats.features])
        n_values = np.array([feature.n_categories for feature in stats.features])
        many = n_values >= _MANY_VALUES * stats.size.weight
        self._is_averaged = ~many | many.all()

        self._tables = tables = stats.categories(missing_is_category=False)
        nodes, features = stats.pairs(stats.nominal)
        branches = tables.sums.sum(axis=0)
        is_valid = tables.reduce(branches >= scorer.constraints.min_leaf - _NEGLIGIBLE) >= 2
        if guards:
            is_valid &= ~may_be_noise(stats, scorer.target, tables)
        gain = np.where(is_valid, branching_gains(tables, scorer) / self.rows[nodes], -np.inf)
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

    def nominal_split(self, node: int, feature: int) -> BestSplit | None:
        if not self._is_nominal[feature]:
            return None
        gain, codes = float(self.low[node, feature] * self.rows[node]), self._tables.least
        return multiway_split(
            self._stats, self._target, node, feature, self._tables, codes, gain, unseen_apart=True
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
    """The ordered features' part in the gain ratios."""

    def __init__(self, stats: Statistics, scorer: Scorer, ratios: _GainRatios) -> None:
        self._stats, self._base_scorer, self._ratios = stats, scorer, ratios
        min_leaf = scorer.constraints.min_leaf
        self._nodes, self._features = stats.pairs(stats.ordered)
        bins = stats.bins()
        self._bins, self._missing = bins.known_only(), bins.missing.sum(axis=0)
        known = self._bins.known.sum(axis=0)
        share = _SIDE_SHARE * known / len(stats.sums)
        self._min_sides = np.where(share <= min_leaf, min_leaf, np.minimum(share, _LARGEST_MIN_SIDE))
        self._min_sides -= _NEGLIGIBLE

        everything = np.arange(bins.n_blocks)
        edges = SplitCandidates.scan(self._bins, self._scorer(everything))
        self._found: dict[int, tuple[SplitCandidates, int]] = {}
        self._first_edges = edges
        self._fewest_cuts = bins.reduce(edges.gain > -np.inf)
        has_single_values = bins.reduce(bins.least < bins.greatest) == 0
        self._is_sorted = (has_single_values & (scorer.min_gap == 0)) | (not stats.is_exact)
        most = stats.size.n_rows if stats.size.is_weighted else known
        self._most_cuts = np.where(self._is_sorted, self._fewest_cuts, most)
        ceiling = edges.best_gain
        if not self._is_sorted.all():
            self._fewest_cuts = np.maximum(self._fewest_cuts, self._surely_distinct(known))
            bounds = inner_bounds(self._bins, self._scorer(everything), ceiling)
            inside = bins.reduce(bounds, np.maximum, -np.inf)
            ceiling = np.where(self._is_sorted, ceiling, np.maximum(ceiling, inside))
        self._enter(everything, edges, ceiling)

    def find(self, wanted: Bools) -> None:
        """Find these features' best cuts, and leave their numbers of cuts bounded."""
        if len(blocks := np.setdiff1d(self._unsorted(wanted), list(self._found)).astype(np.int64)):
            penalty = np.log2(np.maximum(self._fewest_cuts[blocks], 1))  # no smaller gain is valid
            cells = self._bins.only(blocks)
            self._sharpen(blocks, self._searcher(blocks).best(cells, lambda best: np.maximum(best, penalty)))

    def sort(self, wanted: Bools) -> None:
        """Find their best cuts, and count the cuts."""
        if len(blocks := self._unsorted(wanted)):
            cells = self._bins.only(blocks)
            whole, _ = cells.merged(cells.is_first)
            edges, n_cuts = self._searcher(blocks).sorted(whole, np.arange(len(whole.block)))
            self._fewest_cuts[blocks] = self._most_cuts[blocks] = n_cuts
            self._is_sorted[blocks] = True
            self._sharpen(blocks, edges)

    def choice(self, node: int, feature: int) -> BestSplit:
        block = self._stats.block(node, feature)
        return cut_split(self._stats, *self._found.get(block, (self._first_edges, block)), feature)

    def _surely_distinct(self, known: Floats) -> Floats:
        """By block: admissible cuts that there must be, given how few of the table's values repeat."""
        stats = self._stats
        if stats.size.n_rows < _ROWS_WORTH_BOUNDING:
            return np.zeros(len(known))
        repeats = {f: stats.repeats(f) for f in set(self._features[~self._is_sorted].tolist())}
        in_table = np.array([repeats.get(f, np.inf) for f in self._features.tolist()])
        return np.asarray(known - in_table - 2 * self._min_sides - 2)

    def _unsorted(self, wanted: Bools) -> Ints:
        wanted = np.broadcast_to(wanted, self._ratios.low.shape)
        return np.flatnonzero(wanted[self._nodes, self._features] & ~self._is_sorted)

    def _scorer(self, blocks: Ints) -> Scorer:
        return replace(self._base_scorer, min_sides=self._min_sides[blocks])

    def _searcher(self, blocks: Ints) -> CutSearch:
        return CutSearch(self._stats, self._scorer(blocks), self._nodes[blocks], self._features[blocks])

    def _sharpen(self, blocks: Ints, edges: SplitCandidates) -> None:
        self._found |= {block: (edges, position) for position, block in enumerate(blocks.tolist())}
        self._enter(blocks, edges, edges.best_gain)

    def _enter(self, blocks: Ints, edges: SplitCandidates, ceiling: Floats) -> None:
        ratios, at = self._ratios, (self._nodes[blocks], self._features[blocks])
        rows = ratios.rows[at[0]]
        ratios.low[at] = (edges.best_gain - np.log2(np.maximum(self._most_cuts[blocks], 1))) / rows
        ratios.high[at] = (ceiling - np.log2(np.maximum(self._fewest_cuts[blocks], 1))) / rows
        left = np.append(edges.cells.running.sum(axis=0), 0)[edges.best]
        parts = left, edges.cells.known.sum(axis=0) - left, self._missing[blocks]
        ratios.split_information[at] = sum(_bits(part, rows) for part in parts)


def _bits(part: Floats, whole: Floats) -> Floats:
    share = np.maximum(part / whole, 1e-100)
    return np.asarray(-share * np.log2(share))
