"""Which feature QUEST splits: the most significant, whatever its type or number of values."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Floats, Ints, first_best
from sqltree.model.nodes import Test
from sqltree.statistics.histogram import Histogram
from sqltree.statistics.protocol import Statistics
from sqltree.statistics.significance import Tests, anova, chi_square
from sqltree.statistics.sparse_tables import guard_large_tables

_TIE = 1e-7  # moments are good to about nine digits


@dataclass(frozen=True)
class Candidate:
    node: int
    feature: int
    position: int  # among the ordered features, or among the nominal ones
    on_missing: bool  # split the missing rows from the known, rather than by value
    test: Test


class Selection:
    """Each node's ranking of the features.

    A feature has two entries: its values, and whether it is missing.
    """

    def __init__(self, stats: Statistics, alpha: float, guards: bool, places_missing: bool) -> None:
        self._stats = stats
        ordered, nominal = stats.ordered, stats.nominal
        log_p = np.full((stats.n_nodes, len(stats.features), 2), np.inf)
        if ordered:
            self.moments = stats.moments(ordered, clip=guards)
            self._means = anova(self.moments.weight, self.moments.mean, self.moments.squares)
            self._absence = chi_square(self._absence_tables(), "chi-square on missing")
            on_absence = np.where(places_missing, self._absence.log_p, np.inf).reshape(stats.n_nodes, -1)
            both = np.stack([self._means.log_p, on_absence], axis=-1)
            log_p[:, ordered] = _bonferroni(both, (both < np.inf).sum(axis=-1, keepdims=True))
        if nominal:
            self.tables = stats.categories(missing_is_category=places_missing)
            self._association = chi_square(self.tables)
            self.pooled = np.zeros(len(self.tables.block), dtype=bool)
            if guards:
                n_levels = np.tile([stats.features[f].n_categories for f in nominal], stats.n_nodes)
                self._association, self.pooled = guard_large_tables(self.tables, self._association, n_levels)
            log_p[:, nominal, 0] = self._association.log_p.reshape(stats.n_nodes, -1)
        self._log_p = log_p.reshape(stats.n_nodes, -1)

        n_tests = len(stats.features)
        self._winners = first_best(-self._log_p, _TIE) if n_tests else np.zeros(stats.n_nodes, dtype=np.int64)
        self.significant = self._log_p.min(axis=1, initial=np.inf) < math.log(alpha / max(n_tests, 1))
        self._levene_winners: dict[int, Test] = {}
        if ordered and not self.significant.all():
            self._try_levene(np.flatnonzero(~self.significant), math.log(alpha / (n_tests + len(ordered))))

    def candidates(self, nodes: Sequence[int], ranks: range) -> list[Candidate]:
        """The nodes' entries of these ranks, where they are eligible: the winner, then by p-value."""
        if not nodes or ranks.start >= self._log_p.shape[1]:
            return []
        # Single precision makes ties of p-values that differ only in their last bits.
        order = np.maximum(self._log_p[nodes], -1e38).astype(np.float32)
        order[np.arange(len(nodes)), self._winners[nodes]] = -np.inf
        ranked = np.argsort(order, axis=1, kind="stable")[:, ranks.start : ranks.stop].tolist()
        return [
            self._candidate(node, entry)
            for node, entries in zip(nodes, ranked, strict=True)
            for entry in entries
            if self._log_p[node, entry] < np.inf
        ]

    def _candidate(self, node: int, entry: int) -> Candidate:
        feature, on_missing = divmod(entry, 2)
        position = self._stats.position[feature]
        if entry == self._winners[node] and node in self._levene_winners:
            test = self._levene_winners[node]
        elif self._stats.features[feature].is_nominal:
            test = self._association.record(self._stats.block(node, feature))
        elif on_missing:
            test = self._absence.record(self._stats.block(node, feature))
        else:
            test = self._means.record((node, position))
        return Candidate(node, feature, position, bool(on_missing), test)

    def _absence_tables(self) -> Histogram:
        """Known or missing, by class, for each node and ordered feature."""
        known = self.moments.weight
        in_node = self._stats.sums.T[:, None, :]
        missing = np.where(in_node - known > 1e-9 * in_node, in_node - known, 0.0)
        cells = np.stack([known, missing], axis=2).reshape(-1, known.shape[2])
        filled = np.flatnonzero(cells.any(axis=1))
        no_rows = np.zeros((known.shape[2], len(cells) // 2))
        return Histogram(filled // 2, filled % 2, filled % 2, cells[filled].T, no_rows)

    def _try_levene(self, nodes: Ints, log_alpha: float) -> None:
        """Where no mean differs between the classes, a variance may."""
        mean, squares = self._stats.absolute_deviations(self.moments, nodes)
        tests = _levene(self.moments.weight[nodes], mean, squares)
        log_p = np.where(self._means.log_p[nodes] < np.inf, tests.log_p, np.inf)
        ordered = self._stats.ordered
        positions = first_best(-log_p, _TIE).tolist()
        for row, (node, position) in enumerate(zip(nodes.tolist(), positions, strict=True)):
            if log_p[row, position] < log_alpha:
                self.significant[node] = True
                self._winners[node] = 2 * ordered[position]
                self._levene_winners[node] = tests.record((row, position))


def _levene(weight: Floats, mean: Floats, squares: Floats) -> Tests:
    """The analysis of variance of absolute deviations, with what is only rounding taken for zero."""
    size = mean.max(axis=-1, keepdims=True)
    mean = np.where(size - mean <= 1e-9 * size, size, mean)
    return anova(weight, mean, np.where(squares <= 1e-12 * weight * mean**2, 0.0, squares), "Levene F")


def _bonferroni(log_p: Floats, n_tests: Ints) -> Floats:
    return np.asarray(log_p + np.log(np.maximum(n_tests, 1)))
