"""The terms on which splits compete, and the one rule for which are allowed."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from sqltree.arrays import TIE
from sqltree.model.model import Policy


@dataclass(frozen=True)
class SplitConstraints:
    min_leaf: float
    missing: Policy = "learn"
    design_effect: float = 1.0  # unequal weights make a sum worth so many times fewer cases
    rounding: float = 0.0  # the share of a gap by which its midpoint may be rounded

    @property
    def places_missing(self) -> bool:
        """Whether a split decides where rows without a value go. If not, it is judged without them."""
        return self.missing not in ("surrogate", "fractional")


def is_large_enough(weight: Any, least: Any) -> Any:
    return weight >= least * (1 - TIE)


def is_admissible(left_weight: Any, right_weight: Any, least: Any) -> Any:
    """Of a binary split. Like the criteria, it runs on arrays and, through `Term`, in SQL."""
    return is_large_enough(np.minimum(left_weight, right_weight), least)
