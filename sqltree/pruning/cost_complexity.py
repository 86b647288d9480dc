"""Cost-complexity pruning (Breiman, Friedman, Olshen and Stone 1984, chapter 3)."""

import heapq
import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sqltree.arrays import TIE, Bools, Floats, ratio, reaches
from sqltree.errors import SqlTreeError, check_choice, check_number
from sqltree.model.model import Pruning, PruningStep
from sqltree.model.nodes import Nodes, parents
from sqltree.pruning.grown_tree import GrownTree
from sqltree.pruning.pruner import MOST_ROWS_TO_CROSS_VALIDATE, Pruner, Reroute, Validation
from sqltree.targets.target import SupervisedTarget

LOSSES = ("brier", "error", "log")

_LUCK = 4  # what a tree may gain by chance, in mean losses of one row


@dataclass(frozen=True, kw_only=True)
class CostComplexity(Pruner):
    """Weakest-link pruning, at a given complexity or at the one that validates best.

    cp: the price of a leaf, as a share of the root's risk. With it, nothing is validated unless
        `folds` or `holdout` asks for the figures.
    loss: "brier" and "log" judge the probabilities, and "error" the predicted classes. The default
        is "error" if the fit has costs, "log" to validate where one class has over 95%, else "brier".
        A quantity is always judged by its squared error.
    se: take the smallest tree within this many standard errors of the best.
    folds, holdout: how to validate. The default is 10 folds up to 10,000 rows, then a 0.25 holdout.
    """

    cp: float | None = None
    loss: str | None = None
    se: float = 0.0
    folds: int | None = None
    holdout: float | None = None

    def __post_init__(self) -> None:
        check_number("cp", self.cp, 0)
        check_number("se", self.se, 0, required=True)
        check_number("folds", self.folds, 2, 100, whole=True)
        check_number("holdout", self.holdout, 0.01, 0.9)
        if self.loss is not None:
            check_choice("loss", self.loss, LOSSES)
        if self.folds and self.holdout:
            raise SqlTreeError("Give folds or holdout, not both.")

    @property
    def rounding(self) -> float:
        return 0.01 if self.cp is None else 0.0

    @property
    def chooses_by_validation(self) -> bool:
        return self.cp is None

    def validation(self, rows: float) -> Validation | None:
        if self.folds:
            return Validation.folds(self.folds)
        if self.holdout:
            return Validation.holdout(self.holdout)
        if self.cp is not None:
            return None
        return Validation.folds(10) if rows <= MOST_ROWS_TO_CROSS_VALIDATE else Validation.holdout(0.25)

    @property
    def stops_early(self) -> bool:
        return bool(self.cp)

    def may_keep_split(self, target: SupervisedTarget, leaves: Nodes, roots: Nodes) -> Bools:
        """At a given cp a split must pay for itself, and it cannot gain more than its node's risk."""
        loss = target.choose_loss(self.loss, roots[0], validating=False)
        price = (self.cp or 0.0) * target.training_loss(roots, loss)
        return ~reaches(price, target.training_loss(leaves, loss))

    def prune(self, trees: Sequence[GrownTree], reroute: Reroute) -> tuple[GrownTree, Pruning]:
        target, design_effect = trees[0].target, trees[0].design_effect
        loss = target.choose_loss(self.loss, trees[0].nodes[0], validating=self.cp is None)
        path = _Path(trees[0], loss)
        alphas = np.unique([0.0, *path.alphas])[::-1]
        root_risk = path.risks[0] or 1.0
        if self.cp:
            # Growth has stopped short of what would follow in the table.
            n_larger = int(reaches(self.cp * root_risk, alphas).argmax())
            alphas = np.append(alphas[:n_larger], max(self.cp * root_risk, alphas[n_larger]))
        risks = [path.over_leaves(path.risks, alphas)]
        chosen = len(alphas) - 1
        if any(tree.held_out.any() for tree in trees):
            risk, error = _validate(trees, path, alphas, loss)
            error *= math.sqrt(design_effect)
            risks += [risk, error]
            if self.cp is None:
                bar = (risk + self.se * error)[reaches(-risk, -risk.min()).argmax()]
                # A few heavy rows can decide a validation. A larger tree must beat their luck.
                bar += _LUCK * (design_effect - 1) / trees[0].nodes[0].rows * risk.min()
                chosen = int(reaches(-risk, -bar).argmax())
        unit = target.unit
        steps = tuple(
            PruningStep(cp, round(n), *(min(max(risk, 0) * unit * unit, 1e308) for risk in step_risks))
            for cp, n, *step_risks in np.array(
                [alphas / root_risk, path.over_leaves(path.is_filled, alphas), *risks]
            ).T.tolist()
        )
        description = f"cost-complexity at cp = {steps[chosen].cp:.3g}"
        return trees[0].collapsed(path.alphas <= alphas[chosen]), Pruning(description, steps, chosen)


class _Path:
    """A tree's nested subtrees. Node t is collapsed once a leaf's price reaches alphas[t]."""

    def __init__(self, tree: GrownTree, loss: str) -> None:
        nodes = tree.nodes
        self.risks = tree.target.training_loss(nodes, loss) / nodes[0].rows
        self.is_filled = np.array([float(node.rows > 0) for node in nodes])
        self._parents = parents(nodes)
        self._is_inner = np.array([bool(node.children) for node in nodes])
        self.alphas = _merge_ties(weakest_links(nodes, self.risks), self.risks[0])

    def over_leaves(self, values: Floats, alphas: Floats) -> Floats:
        """For each alpha, the sum of the nodes' values over the leaves of that subtree."""
        change = np.bincount(self._parents[1:], values[1:], len(values)) - values
        inner = np.flatnonzero(self._is_inner)
        inner = inner[np.argsort(-self.alphas[inner], kind="stable")]
        n_splits = np.searchsorted(-self.alphas[inner], -alphas, side="left")
        return np.asarray(values[0] + np.concatenate([[0], change[inner].cumsum()])[n_splits])


def weakest_links(nodes: Nodes, risks: Floats) -> Floats:
    """The price of a leaf at which each node stops being split; 0 for leaves. Takes O(n log² n)."""
    alphas = np.zeros(len(nodes))
    # For each subtree, a heap of its collapses: (-alpha, leaves removed, risk added).
    collapses: dict[int, list[tuple[float, int, float]]] = {}
    for index in reversed(range(len(nodes))):
        children = nodes[index].children
        if not children:
            continue
        heap, *smaller = sorted((collapses.pop(child, []) for child in children), key=len, reverse=True)
        for entry in (entry for other in smaller for entry in other):
            heapq.heappush(heap, entry)
        removed = sum(nodes[child].rows > 0 for child in children) - 1
        added = float(risks[index] - sum(risks[child] for child in children))
        # What would collapse only after this node does so with it.
        while heap and -heap[0][0] >= added / removed:
            _, leaves, risk = heapq.heappop(heap)
            removed, added = removed + leaves, added + risk
        alphas[index] = added / removed
        heapq.heappush(heap, (-added / removed, removed, added))
        collapses[index] = heap
    for index, parent in enumerate(parents(nodes)[1:], start=1):
        alphas[index] = min(alphas[index], alphas[parent])
    return alphas


def _merge_ties(alphas: Floats, root_risk: float) -> Floats:
    values, position = np.unique(np.where(alphas > 1e-13 * root_risk, alphas, 0.0), return_inverse=True)
    is_new = np.concatenate([[True], values[1:] > values[:-1] * (1 + TIE)])
    return np.asarray(values[is_new][is_new.cumsum() - 1][position])


def _validate(trees: Sequence[GrownTree], path: _Path, alphas: Floats, loss: str) -> tuple[Floats, Floats]:
    """The held-out risk, and its standard error, at a price typical of each of the path's trees."""
    typical = np.concatenate([[np.inf], np.sqrt(alphas[1:]) * np.sqrt(alphas[:-1])]) * (1 + TIE)
    totals = np.zeros((3, len(alphas)))
    for tree in trees:
        if tree.held_out.any() and tree.nodes[0].rows:
            own_path = path if tree is trees[0] else _Path(tree, loss)
            totals += [own_path.over_leaves(values, typical) for values in tree.held_out_loss(loss)]
    n, total, squares = totals
    risk = ratio(total, n)
    return risk, ratio(np.sqrt(np.maximum(squares - total * risk, 0)), n)
