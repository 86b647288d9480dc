"""Arithmetic that writes SQL, so that a formula written for NumPy arrays runs in the database too."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.lib.mixins import NDArrayOperatorsMixin

from sqltree.dialects.dialect import Dialect

_SPELLINGS: dict[np.ufunc, str] = {
    np.add: "({} + {})",
    np.subtract: "({} - {})",
    np.multiply: "({} * {})",
    np.divide: "({} / {})",
    np.absolute: "abs({})",
    np.maximum: "greatest({}, {})",
    np.minimum: "least({}, {})",
    np.greater_equal: "({} >= {})",
    np.log: "ln({})",
}


@dataclass(frozen=True, eq=False)
class Term(NDArrayOperatorsMixin):
    """A double in a query."""

    sql: str
    dialect: Dialect

    def __array_ufunc__(self, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Term:
        operands = [x.sql if isinstance(x, Term) else self.dialect.double(x) for x in inputs]
        return Term(_SPELLINGS[ufunc].format(*operands), self.dialect)
