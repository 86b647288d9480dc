"""QUEST (Loh and Shih 1997): choose a feature by significance, then cut it by discriminant analysis."""

from dataclasses import dataclass

from sqltree.errors import SqlTreeError, check_choice, check_number
from sqltree.methods.method import Method, Traits
from sqltree.methods.quest.cuts import Cutter
from sqltree.methods.quest.selection import Selection
from sqltree.splitting.best_split import BestSplit
from sqltree.splitting.candidates import Scorer
from sqltree.splitting.constraints import SplitConstraints
from sqltree.statistics.protocol import Encoding, Statistics
from sqltree.targets.criteria import GINI
from sqltree.targets.target import SupervisedTarget


@dataclass(frozen=True, kw_only=True)
class Quest(Method[SupervisedTarget]):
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

    traits = Traits("QUEST", ("classification",), ("learn", "surrogate", "impute", "drop"), takes_priors=True)

    def __post_init__(self) -> None:
        check_number("alpha", self.alpha, 1e-300, 1, required=True)
        check_choice("kind of cut", self.cut, ("qda", "exhaustive"))

    def encoding(self, max_bins: int | None) -> Encoding:
        if max_bins:
            raise SqlTreeError("QUEST does not search bins, so it takes no max_bins. Method 'cart' does.")
        return Encoding()

    def choose(
        self, stats: Statistics, target: SupervisedTarget, constraints: SplitConstraints
    ) -> list[BestSplit | None]:
        selection = Selection(stats, self.alpha, self.guards, constraints.places_missing)
        scorer = Scorer(target, GINI, constraints)
        cutter = Cutter(stats, scorer, selection, self.guards, self.cut == "exhaustive")
        choices: list[BestSplit | None] = [None] * stats.n_nodes
        pending = [node for node in range(stats.n_nodes) if selection.significant[node] or not self.stop]
        # A feature that gives no admissible split yields to the next. Each round is one scan, so
        # later rounds try several at once.
        ranks = range(1)
        while candidates := selection.candidates(pending, ranks):
            for candidate, choice in zip(candidates, cutter.choices(candidates), strict=True):
                choices[candidate.node] = choices[candidate.node] or choice
            pending = [node for node in pending if choices[node] is None]
            ranks = range(ranks.stop, ranks.stop * 8)
        return choices
