"""What a growing method is given, and what it answers."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import ClassVar

from sqltree.errors import SqlTreeError
from sqltree.model.model import Policy
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.constraints import SplitConstraints
from sqltree.statistics.protocol import SEARCH_BINS, Encoding, Statistics
from sqltree.targets.target import Target


@dataclass(frozen=True)
class Traits:
    """What a method can take, and its defaults."""

    name: str
    tasks: tuple[str, ...] = ("classification", "regression")
    policies: tuple[Policy, ...] = ("learn", "impute", "drop")  # the default first
    pruner: str | None = "ccp"
    takes_priors: bool = False  # and costs
    min_leaf: int = 7  # on a small table
    min_split: int = 20
    collapses: bool = False  # the subtrees that do not lower the errors on the training rows
    cuts_at_values: bool = False  # of the table, and not midway between two
    needs_categories: bool = False  # so that binning numbers deserves a notice


class Method[T: Target](ABC):
    """A way of choosing splits for a type of target. `fit` takes an instance of any subclass."""

    traits: ClassVar[Traits]

    @property
    def tasks(self) -> tuple[str, ...]:
        """Those that it can take with its options as they are."""
        return self.traits.tasks

    @property
    def has_equations(self) -> bool:
        """Whether its leaves are to get regression equations."""
        return False

    def check_task(self, task: str) -> None:
        """Raises SqlTreeError if its options do not suit the task."""
        if task not in self.tasks:
            raise SqlTreeError(f"{self.traits.name} is not for {task}.")

    def encoding(self, max_bins: int | None) -> Encoding:
        """By default, the cuts fall between bins if the user asks for bins, and anywhere otherwise."""
        if max_bins:
            return Encoding(max_bins, values=self.has_equations, exact=False)
        return Encoding(SEARCH_BINS)

    @abstractmethod
    def choose(self, stats: Statistics, target: T, constraints: SplitConstraints) -> list[BestSplit | None]:
        """Each node's split, or None for a leaf."""
