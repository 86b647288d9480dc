"""Values that training never saw. A few are natural; a majority means that the column has changed."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from sqltree.errors import SqlTreeError, listing
from sqltree.model.model import Model
from sqltree.model.values import MISSING, UNSEEN, Frame, as_list
from sqltree.progress import tell

_ROWS_TO_JUDGE = 30
_LEVELS_SHOWN = 3


@dataclass(frozen=True)
class Unseen:
    """One feature in the rows that are scored."""

    feature: str
    rows: int  # without the NULLs, if training had those too
    new: int  # categories
    missing: int  # NULLs, if training had none
    example: str | None  # of the new categories

    @classmethod
    def of(cls, model: Model, feature: int, rows: int, new: int, missing: int, example: object) -> Unseen:
        name, example = model.features[feature].name, None if example is None else str(example)
        if feature in model.complete:
            return cls(name, rows, new, missing, example)
        return cls(name, rows - missing, new, 0, example)

    def __str__(self) -> str:
        kinds = [f"{self.new:,} new, such as {self.example!r}"] if self.new else []
        kinds += [f"{self.missing:,} missing"] if self.missing else []
        return (
            f"Training never saw {self.new + self.missing:,} of the {self.rows:,} values of {self.feature!r} "
            f"({'; '.join(kinds)})."
        )


def check_unseen(model: Model, features: Iterable[Unseen], allow: bool) -> tuple[Unseen, ...]:
    """Returns the features that have any, and gives a notice for each."""
    found = tuple(unseen for unseen in features if unseen.new or unseen.missing)
    for unseen in found:
        if not allow and unseen.rows >= _ROWS_TO_JUDGE and 2 * (unseen.new + unseen.missing) > unseen.rows:
            [column] = [column for column in model.features if column.name == unseen.feature]
            levels = listing([column.spell(level) for level in column.levels[:_LEVELS_SHOWN]])
            known = f" It had values such as {levels}." if unseen.new else ""
            raise SqlTreeError(
                f"{unseen}{known} Check that the column is filled and spelled as it was then. To go on, pass "
                "allow_unseen=True or --allow-unseen."
            )
    tell(map(str, found))
    return found


def checked_frame(model: Model, data: object, allow: bool, features: Iterable[int]) -> Frame:
    frame = Frame(data)
    if frame.n_rows:
        check_unseen(model, [_count(model, frame, feature) for feature in features], allow)
    return frame


def _count(model: Model, frame: Frame, feature: int) -> Unseen:
    column = model.features[feature]
    if not column.levels:
        n_known = int(np.count_nonzero(frame.ordered(column)[1]))
        return Unseen.of(model, feature, frame.n_rows, 0, frame.n_rows - n_known, None)
    codes = frame.codes(column)
    new = np.flatnonzero(codes == UNSEEN).tolist()
    example = as_list(frame.series(column)[new[0] : new[0] + 1])[0] if new else None
    return Unseen.of(model, feature, frame.n_rows, len(new), int(np.count_nonzero(codes == MISSING)), example)
