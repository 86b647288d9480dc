"""CART (Breiman, Friedman, Olshen and Stone 1984): the binary split that lowers impurity most."""

from dataclasses import dataclass
from typing import ClassVar

import numpy as np

from sqltree.arrays import Floats, first_best
from sqltree.errors import SqlTreeError, check_choice
from sqltree.methods.method import Choice, Search, Traits
from sqltree.queries.nodes import Level
from sqltree.splitting.binary import BinarySplits
from sqltree.splitting.candidates import Edges, Scorer
from sqltree.splitting.many_categories import MOST_UNPENALISED_CATEGORIES, unconvincing
from sqltree.splitting.subsets import best_subsets
from sqltree.targets.criteria import ENTROPY, GINI, SQUARED_ERROR, TWOING
from sqltree.training.table import SEARCH_BINS, Layout

_CRITERIA = {"gini": GINI, "entropy": ENTROPY, "twoing": TWOING, "squared_error": SQUARED_ERROR}
_LEAST_GAIN = 1e-10  # of the node's impurity


@dataclass(frozen=True, kw_only=True)
class Cart:
    """CART's options.

    criterion: "gini" (the default), "entropy" or "twoing" for classes; "squared_error" for a quantity.
    leaves: "mean", or "linear" for a regression equation in each leaf.
    guards: make a feature of over 32 categories beat what chance gives that many.
    """

    criterion: str | None = None
    leaves: str = "mean"
    guards: bool = True

    traits: ClassVar[Traits] = Traits(
        "CART", ("classification", "regression"), ("learn", "surrogate", "impute", "drop"), "ccp", True
    )

    def __post_init__(self) -> None:
        check_choice("criterion", self.criterion or "gini", _CRITERIA)
        check_choice("kind of leaves", self.leaves, ("mean", "linear"))

    @property
    def is_for_quantities(self) -> bool:
        return self.criterion == "squared_error" or self.leaves == "linear"

    def check_task(self, task: str) -> None:
        if task == "classification" and self.is_for_quantities:
            raise SqlTreeError(
                "Squared error and linear leaves are for a quantity. Use 'gini', 'entropy' or 'twoing'."
            )
        if task == "regression" and self.criterion not in (None, "squared_error"):
            raise SqlTreeError(
                f"The criterion {self.criterion!r} is for classes, and the target is a quantity. "
                "Use 'squared_error', or pass task='classification'."
            )

    def layout(self, max_bins: int | None) -> Layout:
        if max_bins:
            return Layout(max_bins, values=self.leaves == "linear", exact=False)
        return Layout(SEARCH_BINS)

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        usual = "gini" if len(search.class_weights) else "squared_error"
        scorer = Scorer(_CRITERIA[self.criterion or usual], search)
        tables = level.categories(missing_is_category=search.places_missing).known_only()
        subsets = best_subsets(tables, scorer)
        subset_gains = _beyond_chance(level, subsets, scorer) if self.guards else subsets.best_gain
        least = _LEAST_GAIN * scorer.impurity(level.sums)
        splits = BinarySplits(
            level, scorer, subsets, subset_gains, lambda gains: np.maximum(gains.max(axis=1), least)[:, None]
        )
        return [
            splits.choice(node, feature) if splits.gains[node, feature] > least[node] else None
            for node, feature in enumerate(first_best(splits.gains).tolist())
        ]


def _beyond_chance(level: Level, subsets: Edges, scorer: Scorer) -> Floats:
    """Each segment's gain, less what its number of categories would give a feature of pure noise."""
    tables = subsets.cells
    many = tables.sizes > MOST_UNPENALISED_CATEGORIES
    chance = (tables.sizes - 1) * _chance_per_category(scorer, tables.known) if many.any() else 0
    return np.where(unconvincing(level, tables), -np.inf, subsets.best_gain - many * chance)


def _chance_per_category(scorer: Scorer, sums: Floats) -> Floats:
    """Chance favours one direction among the classes, which holds its share of the impurity."""
    directions = np.maximum((sums > 0).sum(axis=0) - 1, 1) if len(scorer.search.class_weights) else 1
    if scorer.criterion is ENTROPY:
        return np.full(sums.shape[1], 0.5 / np.log(2))
    return np.asarray(scorer.impurity(sums) / np.maximum(scorer.search.rows(sums), 1) / directions)
