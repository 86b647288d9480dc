"""An ordered list of rules with a default class: a model of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, overload

import numpy as np

from sqltree.arrays import Array, Bools
from sqltree.dialects.catalog import dialect_named
from sqltree.export import wording
from sqltree.export.cases import Cases
from sqltree.export.paths import Conditions
from sqltree.export.rules import Rule
from sqltree.export.tables import rules_table
from sqltree.model.columns import Column
from sqltree.model.conditions import Condition, Members
from sqltree.model.model import Model
from sqltree.model.splits import Expression
from sqltree.model.unseen import checked_frame
from sqltree.model.values import MISSING, Frame, exceeds, native_array


@dataclass(frozen=True)
class RuleSet(Sequence[Rule]):
    """The first rule that a row meets gives its class. A rule's figures are of the rows that it decides."""

    rules: tuple[Rule, ...]
    accuracy: float  # on the rows that the rules were simplified on
    _otherwise: Rule
    _model: Model
    _target: Column
    _conditions: tuple[Conditions, ...]
    _codes: tuple[int, ...]  # each rule's class, then the default

    @overload
    def __getitem__(self, index: int) -> Rule: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Rule]: ...
    def __getitem__(self, index: int | slice) -> Rule | Sequence[Rule]:
        return self.rules[index]

    def __len__(self) -> int:
        return len(self.rules)

    def __repr__(self) -> str:
        return f"<{len(self)} rules, with accuracy {wording.percent(self.accuracy)}>"

    def __str__(self) -> str:
        return self.table("table")

    def table(self, format: str, as_sql: bool = False) -> str:
        """With the default as the last rule. For people, the accuracy follows."""
        found = rules_table([*self.rules, self._otherwise], format, as_sql)
        if format in ("table", "markdown"):
            return f"{found}\n\nAccuracy: {wording.percent(self.accuracy)}"
        return found

    @property
    def default(self) -> Any:
        """The class of the rows that meet no rule."""
        return self._otherwise.prediction

    def to_sql(self, dialect: str = "duckdb") -> str:
        """One flat CASE."""
        cases = Cases(self._model, dialect_named(dialect))
        levels = [self._target.levels[code] for code in self._codes]
        *labels, default = (cases.dialect.literal(level, self._target) for level in levels)
        choices = list(zip(map(cases.all_of, self._conditions), labels, strict=True))
        return cases.dialect.render("export/flat_case.sql", choices=choices, otherwise=default)

    def predict(self, frame: Any, *, allow_unseen: bool = False) -> Array:
        used = {f for tested in self._conditions for expression in tested for f in expression.features}
        rows = checked_frame(self._model, frame, allow_unseen, sorted(used))
        codes = np.full(rows.n_rows, self._codes[-1])
        for conditions, code in reversed(list(zip(self._conditions, self._codes, strict=False))):
            tests = [_meets(rows, self._model.features, *test) for test in conditions.items()]
            codes[np.all([np.ones(rows.n_rows, dtype=bool), *tests], axis=0)] = code
        return np.asarray(native_array(self._target, self._target.levels)[codes])


def _meets(frame: Frame, columns: Sequence[Column], expression: Expression, condition: Condition) -> Bools:
    if isinstance(condition, Members):
        codes = frame.codes(expression.column(columns))
        is_member = np.isin(codes, condition.codes, invert=condition.negated)
        return np.where(codes == MISSING, condition.missing, is_member)
    values, known = expression.values(frame, columns)
    inside = np.full(len(values), not condition.takes_no_value)
    if condition.above is not None:
        inside &= exceeds(values, condition.above)
    if condition.up_to is not None:
        inside &= ~exceeds(values, condition.up_to)
    return np.where(known, inside, condition.missing)
