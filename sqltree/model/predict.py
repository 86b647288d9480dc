"""Routing in NumPy. It shares nothing with the SQL export, so that each checks the other."""

from collections.abc import Iterator
from functools import cached_property

import numpy as np

from sqltree.arrays import Array, Bools, Floats, Ints
from sqltree.model.model import Model
from sqltree.model.nodes import Node, Split, shares
from sqltree.model.tasks import Classification, Regression
from sqltree.model.values import Frame

BLENDED = -1  # in place of a node, for a row that goes several ways
_NOWHERE = -1
# Blended probabilities are compared in this many whole steps, so that rounding breaks no tie.
STEPS = 2**30


def likeliest(probabilities: Floats) -> Ints:
    """The class of each blended row; the first, among equals."""
    return np.asarray(np.floor(probabilities * STEPS + 0.5).argmax(axis=1))


class Routing:
    """Where a frame's rows go."""

    def __init__(self, model: Model, frame: Frame) -> None:
        self._model, self._frame = model, frame
        self._n_rows = frame.n_rows
        if frame.n_rows:
            # So that a column's absence is an error whichever rows come.
            for feature in model.used_features:
                frame.series(model.features[feature])

    @cached_property
    def reached(self) -> Ints:
        """For each row, the place among the nodes of its leaf, or BLENDED."""
        reached = np.full(self._n_rows, BLENDED)
        for index, rows, _ in self._arrivals(np.arange(self._n_rows), blend=False):
            reached[rows] = index
        return reached

    def leaf_numbers(self) -> Ints:
        """From 1; 0 for a row that is in no one leaf."""
        numbers = np.zeros(len(self._model.nodes) + 1, dtype=np.int64)
        numbers[self._model.leaves] = np.arange(1, len(self._model.leaves) + 1)
        return numbers[self.reached]

    def probabilities(self, task: Classification) -> Floats:
        by_node = task.probabilities(self._model.nodes)
        found = by_node[self.reached]
        blended = np.flatnonzero(self.reached == BLENDED)
        found[blended] = 0
        for index, rows, weights in self._arrivals(blended, blend=True):
            found[rows] += weights[:, None] * by_node[index]
        return np.asarray(found)

    def classes(self, task: Classification) -> Ints:
        """Each row's position among the classes."""
        codes = task.predictions(self._model.nodes)[self.reached]
        if (blended := self.reached == BLENDED).any():
            codes[blended] = likeliest(self.probabilities(task)[blended])
        return np.asarray(codes)

    def quantities(self, task: Regression) -> Floats:
        nodes, centres = self._model.nodes, dict(task.centres)
        found = np.empty(self._n_rows)
        for index, rows, _ in self._arrivals(np.arange(self._n_rows), blend=False):
            found[rows] = nodes[index].mean
            if equation := nodes[index].equation:
                found[rows] = equation.intercept
                for feature, slope in equation.slopes:
                    values, known = self._frame.ordered(self._model.features[feature])
                    numbers = values[rows].astype(float) / 10 ** self._model.features[feature].scale
                    with np.errstate(over="ignore", invalid="ignore"):
                        found[rows] += slope * np.where(known[rows], numbers - centres[feature], 0)
                if equation.bounds:
                    # As in SQL, where NaN ranks above every number.
                    found[rows] = np.fmin(np.maximum(found[rows], equation.bounds[0]), equation.bounds[1])
        return np.asarray(found)

    def branches(self, node: Node, rows: Ints) -> Ints:
        """Each row's child, or a negative number if it goes to them all."""
        split, policy = node.split, self._model.missing
        assert split is not None
        if policy != "surrogate":
            missing = _NOWHERE if policy == "fractional" else split.missing
            return self._placed(split, rows, missing, split.unseen)
        branch = self._placed(split, rows, _NOWHERE, _NOWHERE)
        for surrogate in node.surrogates:
            waiting = np.flatnonzero(branch == _NOWHERE)
            side = self._placed(surrogate.split, rows[waiting], _NOWHERE, _NOWHERE)
            branch[waiting] = np.where(side == _NOWHERE, _NOWHERE, side ^ surrogate.flipped)
        return np.where(branch == _NOWHERE, split.missing, branch)

    def _arrivals(self, rows: Ints, blend: bool) -> Iterator[tuple[int, Ints, Floats]]:
        """Each leaf that is reached, by which rows, and with how much of each if blending."""
        nodes = self._model.nodes
        pending = [(0, rows, np.ones(len(rows) if blend else 0))]
        while pending:
            index, rows, weights = pending.pop()
            node = nodes[index]
            if not len(rows):
                continue
            if node.split is None:
                yield index, rows, weights
                continue
            branch = self.branches(node, rows)
            for position, (child, share) in enumerate(zip(node.children, shares(nodes, node), strict=True)):
                goes: Bools = branch == position
                if blend:
                    portion = np.where(branch == _NOWHERE, share, goes) * weights
                    pending.append((child, rows[portion > 0], portion[portion > 0]))
                else:
                    pending.append((child, rows.compress(goes), weights))

    def _placed(self, split: Split, rows: Ints, missing: int, unseen: int) -> Array:
        return split.branches(self._frame, self._model.features, rows, missing, unseen)
