"""Everything that a fit found, and that a model file holds."""

from typing import Literal

from sqltree.model.columns import Column, Stored
from sqltree.model.nodes import Nodes
from sqltree.model.record import Amount, Index, Record
from sqltree.model.tasks import Task

Policy = Literal["learn", "surrogate", "fractional", "impute", "drop"]


class PruningStep(Record, frozen=True):
    """One of the nested trees that cost-complexity pruning passes through. Risks are per row."""

    cp: Amount  # the least complexity, relative to the root's risk, that gives this tree
    leaves: Index
    risk: Amount
    validation_risk: Amount | None = None
    standard_error: Amount | None = None


class Pruning(Record, frozen=True):
    description: str
    steps: tuple[PruningStep, ...] = ()  # from the root alone to the largest tree
    chosen: Index | None = None


class Model(Record, frozen=True):
    method: str
    task: Task
    features: tuple[Column, ...]
    nodes: Nodes
    pruning: Pruning | None = None
    notices: tuple[str, ...] = ()
    missing: Policy = "learn"
    imputed: tuple[tuple[Index, Stored], ...] = ()  # by feature. The splits already send NULL its way.
    weight: str | None = None  # the column that weighted the rows
    count: str | None = None  # the column that gave their numbers of cases
    complete: tuple[Index, ...] = ()  # the used features in which training met no NULL
    why_one_leaf: str | None = None
    sample: Amount | None = None  # the rows that the splits were chosen on, if not all

    @property
    def leaves(self) -> list[int]:
        """The leaves' places among the nodes. Leaf number k is at leaves[k - 1]."""
        return [index for index, node in enumerate(self.nodes) if node.rows and not node.children]

    @property
    def used_features(self) -> list[int]:
        """Those that scoring reads."""
        terms = [feature for node in self.nodes if node.equation for feature, _ in node.equation.slopes]
        tested = [feature for node in self.nodes for split in node.splits for feature in split.features]
        return sorted({*tested, *terms})
