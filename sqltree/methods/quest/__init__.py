"""QUEST (Loh and Shih 1997): choose a feature by significance, then cut it by discriminant analysis."""

from dataclasses import dataclass
from typing import ClassVar

from sqltree.errors import SqlTreeError, check_choice, check_number
from sqltree.methods.method import Choice, Search, Traits
from sqltree.methods.quest.cuts import Cutter
from sqltree.methods.quest.selection import Selection
from sqltree.queries.nodes import Level
from sqltree.training.table import Layout


@dataclass(frozen=True, kw_only=True)
class Quest:
    """QUEST's options.

    alpha: the significance level of feature selection, before the Bonferroni correction.
    stop: make a leaf where no feature is significant, instead of leaving that to pruning.
    guards: protect against skew, outliers and sparse tables. False is the published method.
    cut: "qda", or "exhaustive" for the chosen feature's best Gini cut, which finds sharp thresholds.
    """

    alpha: float = 0.05
    stop: bool = False
    guards: bool = True
    cut: str = "qda"

    traits: ClassVar[Traits] = Traits(
        "QUEST", ("classification",), ("learn", "surrogate", "impute", "drop"), "ccp", takes_stakes=True
    )

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha, 1e-300, 1, required=True)
        check_choice("kind of cut", self.cut, ("qda", "exhaustive"))

    def layout(self, max_bins: int | None) -> Layout:
        if max_bins:
            raise SqlTreeError("QUEST does not search bins, so it takes no max_bins. Method 'cart' does.")
        return Layout()

    def choose(self, level: Level, search: Search) -> list[Choice | None]:
        selection = Selection(level, self.alpha, self.guards, search.places_missing)
        cutter = Cutter(level, search, selection, self.guards, self.cut == "exhaustive")
        choices: list[Choice | None] = [None] * level.n_nodes
        pending = [node for node in range(level.n_nodes) if selection.significant[node] or not self.stop]
        # A feature that gives no admissible split yields to the next. Each round is one scan, so
        # later rounds try several at once.
        ranks = range(1)
        while candidates := selection.candidates(pending, ranks):
            for candidate, choice in zip(candidates, cutter.choices(candidates), strict=True):
                choices[candidate.node] = choices[candidate.node] or choice
            pending = [node for node in pending if choices[node] is None]
            ranks = range(ranks.stop, ranks.stop * 8)
        return choices
