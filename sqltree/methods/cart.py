"""CART (Breiman, Friedman, Olshen and Stone 1984): the binary split that lowers impurity most."""

from dataclasses import dataclass

import numpy as np

from sqltree.arrays import Floats, first_best
from sqltree.errors import SqlTreeError, check_choice
from sqltree.methods.method import Method, Traits
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.binary import BinarySplits
from sqltree.splitting.candidates import Scorer, SplitCandidates
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.many_categories import MOST_UNPENALISED_CATEGORIES, may_be_noise
from sqltree.splitting.subsets import best_subsets
from sqltree.statistics.protocol import Statistics
from sqltree.targets.criteria import ENTROPY, GINI, SQUARED_ERROR, TWOING
from sqltree.targets.target import SupervisedTarget

_CRITERIA = {"gini": GINI, "entropy": ENTROPY, "twoing": TWOING, "squared_error": SQUARED_ERROR}
_LEAST_GAIN = 1e-10  # of the node's impurity


@dataclass(frozen=True, kw_only=True)
class Cart(Method[SupervisedTarget]):
    """CART's options.

    criterion: "gini" (the default), "entropy" or "twoing" for classes; "squared_error" for a quantity.
    leaves: "mean", or "linear" for a regression equation in each leaf.
    guards: make a feature of over 32 categories beat what chance gives that many.
    """

    criterion: str | None = None
    leaves: str = "mean"
    guards: bool = True

    traits = Traits("CART", policies=("learn", "surrogate", "impute", "drop"), takes_priors=True)

    def __post_init__(self) -> None:
        check_choice("criterion", self.criterion or "gini", _CRITERIA)
        check_choice("kind of leaves", self.leaves, ("mean", "linear"))

    @property
    def has_equations(self) -> bool:
        return self.leaves == "linear"

    @property
    def tasks(self) -> tuple[str, ...]:
        if self.criterion == "squared_error" or self.has_equations:
            return ("regression",)
        return ("classification",) if self.criterion else self.traits.tasks

    def check_task(self, task: str) -> None:
        if task == "classification" and task not in self.tasks:
            raise SqlTreeError(
                "Squared error and linear leaves are for a quantity. Use 'gini', 'entropy' or 'twoing'."
            )
        if task == "regression" and self.criterion not in (None, "squared_error"):
            raise SqlTreeError(
                f"The criterion {self.criterion!r} is for classes, and the target is a quantity. "
                "Use 'squared_error', or pass task='classification'."
            )

    def choose(
        self, stats: Statistics, target: SupervisedTarget, constraints: SplitConstraints
    ) -> list[BestSplit | None]:
        criterion = _CRITERIA[self.criterion] if self.criterion else target.criterion
        scorer = Scorer(target, criterion, constraints)
        tables = stats.categories(missing_is_category=constraints.places_missing).known_only()
        subsets = best_subsets(tables, scorer)
        subset_gains = _beyond_chance(stats, subsets, scorer) if self.guards else subsets.best_gain
        least = _LEAST_GAIN * scorer.impurity(stats.sums)
        splits = BinarySplits(
            stats, scorer, subsets, subset_gains, lambda gains: np.maximum(gains.max(axis=1), least)[:, None]
        )
        return [
            splits.choice(node, feature) if splits.gains[node, feature] > least[node] else None
            for node, feature in enumerate(first_best(splits.gains).tolist())
        ]


def _beyond_chance(stats: Statistics, subsets: SplitCandidates, scorer: Scorer) -> Floats:
    """Each block's gain, less what its number of categories would give a feature of pure noise."""
    tables = subsets.cells
    gains, many = subsets.best_gain, tables.sizes > MOST_UNPENALISED_CATEGORIES
    if many.any():
        gains = np.where(many, gains - (tables.sizes - 1) * _chance_per_category(scorer, tables.known), gains)
    return np.where(may_be_noise(stats, scorer.target, tables), -np.inf, gains)


def _chance_per_category(scorer: Scorer, sums: Floats) -> Floats:
    """Chance favours one direction among the classes, which holds its share of the impurity."""
    if scorer.criterion is ENTROPY:
        return np.full(sums.shape[1], 0.5 / np.log(2))
    per_row = scorer.impurity(sums) / np.maximum(scorer.target.weight(sums), 1)
    return np.asarray(per_row / scorer.target.dimensions(sums))
