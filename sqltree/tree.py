"""The fitted tree as users hold it."""

import os
from collections.abc import Sequence
from typing import Any, Literal, overload

import numpy as np

from sqltree.arrays import Array, Floats, Ints
from sqltree.dialects.catalog import dialect_named
from sqltree.engines.connect import connect
from sqltree.errors import SqlTreeError, check_choice
from sqltree.export import sql, statements, text, views
from sqltree.export.cases import Cases
from sqltree.export.rule_set import RuleSet
from sqltree.export.rules import Rule, leaf_rules
from sqltree.export.segments import Segment, segments
from sqltree.model import file
from sqltree.model.importance import importances
from sqltree.model.labels import class_of_interest, with_label
from sqltree.model.model import Model, PruningStep
from sqltree.model.nodes import Nodes, depths
from sqltree.model.predict import Routing
from sqltree.model.segments import explained, target_predictions
from sqltree.model.tasks import Classification, Regression
from sqltree.model.unseen import checked_frame
from sqltree.model.values import native_array
lazy from sqltree.evaluation.installation import installed_model
lazy from sqltree.evaluation.simplification import simplified_rules
lazy from sqltree.pictures import graphs, svg
lazy from sqltree.schema.scoring_input import open_for_scoring, snapshot

_LEAVES_IN_A_NOTEBOOK = 40


class Tree:
    """Made by `sqltree.fit`, `sqltree.cluster` or `sqltree.load`. It needs no connection."""

    def __init__(self, model: Model, origin: tuple[object, object] | None = None) -> None:
        self.model = model
        self._origin = origin  # the source and connection of training, for simplifying rules

    def __reduce__(self) -> tuple[type[Tree], tuple[Model]]:
        return Tree, (self.model,)

    def __str__(self) -> str:
        return text.tree_text(self.model)

    def __repr__(self) -> str:
        return f"<{views.summary(self.model)}>"

    def _repr_svg_(self) -> str:
        return svg.svg(self.model, _LEAVES_IN_A_NOTEBOOK)

    @property
    def nodes(self) -> Nodes:
        """In reading order, the root first. A split's `feature` is a position in `features`."""
        return self.model.nodes

    @property
    def features(self) -> list[str]:
        return [column.name for column in self.model.features]

    @property
    def classes(self) -> list[Any]:
        """Sorted; the order of `predict_proba`'s columns. Empty unless the tree is a classification."""
        task = self.model.task
        return list(map(task.target.native, task.target.levels)) if isinstance(task, Classification) else []

    @property
    def label(self) -> Any:
        """The class of interest: the fit's `label`, the yes of a yes/no pair, or the rarest. Else None."""
        return self.classes[class_of_interest(self.model)] if self.classes else None

    @property
    def n_leaves(self) -> int:
        return len(self.model.leaves)

    @property
    def depth(self) -> int:
        return max(depths(self.nodes))

    @property
    def importances(self) -> dict[str, float]:
        """Each feature's share of what the splits gain, the largest first."""
        return importances(self.model)

    @property
    def pruning_table(self) -> tuple[PruningStep, ...]:
        """The nested trees of cost-complexity pruning, from the root alone to the largest."""
        return self.model.pruning.steps if self.model.pruning else ()

    @property
    def notices(self) -> tuple[str, ...]:
        """What the fit left out, changed or found suspect, and why."""
        return self.model.notices

    @property
    def explained(self) -> list[float]:
        """Of a clustering: the share of the dispersion that 1, 2, 3 and more segments explain."""
        return explained(self.model)

    def segments(self, dialect: str = "duckdb") -> list[Segment]:
        """Of a clustering: each segment's size, rule and profile."""
        return segments(self._cases(dialect))

    def to_sql(
        self,
        dialect: str = "duckdb",
        *,
        output: str = "prediction",
        label: object = None,
        target: str | None = None,
        form: str = "expression",
        source: str | None = None,
        keep: str | Sequence[str] | None = None,
        name: str | None = None,
    ) -> str:
        """By default, one expression over the source's columns.

        `output` is "prediction", "leaf" (its number, from 1) or "probability". The probability is that
        of class `label`, by default the fit's `label` or the yes of a yes/no pair. A clustering predicts
        its segment's number, or the value of `target`.

        The forms "select", "view" and "dbt" give every output, for the table `source`, after its
        columns or those in `keep`. A view is called `name`.
        """
        check_choice("form", form, statements.FORMS)
        if form == "expression":
            if (source, keep, name) != (None, None, None):
                raise SqlTreeError("source, keep and name are for the forms 'select', 'view' and 'dbt'.")
            return sql.expression(self._cases(dialect), output, label, target)
        if (output, label, target) != ("prediction", None, None):
            raise SqlTreeError(
                f"The form {form!r} gives every output, so it takes no output, label or target."
            )
        kept = [keep] if isinstance(keep, str) else keep
        return statements.statement(self._cases(dialect), form, source, kept, name)

    @overload
    def rules(
        self, dialect: str = ..., *, label: object = ..., simplify: Literal[False] = ...
    ) -> list[Rule]: ...
    @overload
    def rules(
        self,
        dialect: str = ...,
        *,
        label: object = ...,
        simplify: Literal[True],
        source: object = ...,
        con: object = ...,
    ) -> RuleSet: ...
    def rules(
        self,
        dialect: str = "duckdb",
        *,
        label: object = None,
        simplify: bool = False,
        source: object = None,
        con: object = None,
    ) -> list[Rule] | RuleSet:
        """One for each leaf, in order. No row meets two. Lifts are for `label`, by default the tree's.

        With `simplify`, an ordered rule set as C4.5 makes it. That reads rows again: those of `source`,
        or by default those that this tree was just fitted on.
        """
        model = with_label(self.model, label)
        if not simplify:
            return leaf_rules(Cases(model, dialect_named(dialect)))
        if source is None and not self._origin:
            raise SqlTreeError(
                "Simplifying a loaded tree's rules needs rows. Pass the training table as source."
            )
        if source is None and self._origin:
            source, con = self._origin[0], con or self._origin[1]
        with open_for_scoring(model, source, con) as scored:
            return simplified_rules(snapshot(scored), dialect_named(dialect))

    def predict(self, frame: Any, *, target: str | None = None, allow_unseen: bool = False) -> Array:
        """Each row's class, quantity or segment; with `target`, a clustering's prediction of that column.

        Takes a pandas, Polars or Arrow frame, a dict of columns or a list of dicts. It stops if training
        never saw most of a feature's values, unless `allow_unseen`.
        """
        task, routing = self.model.task, self._routing(frame, allow_unseen)
        if target is not None:
            by_segment = native_array(*target_predictions(self.model, target))
            return np.asarray(by_segment[routing.leaf_numbers() - 1])
        if isinstance(task, Classification):
            return np.asarray(native_array(task.target, task.target.levels)[routing.classes(task)])
        return routing.quantities(task) if isinstance(task, Regression) else routing.leaf_numbers()

    def predict_proba(self, frame: Any, *, allow_unseen: bool = False) -> Floats:
        """(n_rows, n_classes), in the order of `classes`."""
        if not isinstance(self.model.task, Classification):
            raise SqlTreeError("Only a classification has probabilities. Use predict.")
        return self._routing(frame, allow_unseen).probabilities(self.model.task)

    def apply(self, frame: Any, *, allow_unseen: bool = False) -> Ints:
        """Each row's leaf number, as in `rules()` and `to_sql(output="leaf")`; 0 if it meets no rule."""
        return self._routing(frame, allow_unseen).leaf_numbers()

    def to_svg(self) -> str:
        return svg.svg(self.model)

    def to_graphviz(self) -> str:
        return graphs.graphviz(self.model)

    def to_mermaid(self) -> str:
        return graphs.mermaid(self.model)

    def save(self, path: str | os.PathLike[str]) -> None:
        file.save(self.model, path)

    def _routing(self, frame: Any, allow_unseen: bool) -> Routing:
        return Routing(self.model, checked_frame(self.model, frame, allow_unseen, self.model.used_features))

    def _cases(self, dialect: str) -> Cases:
        return Cases(self.model, dialect_named(dialect))


def load(name: str | os.PathLike[str], *, con: object = None) -> Tree:
    """Read a tree from the file that `Tree.save` wrote or, with `con`, from where `install` put it."""
    if con is None:
        return Tree(file.load(name))
    with connect(con) as engine:
        return Tree(installed_model(engine, os.fspath(name)))
