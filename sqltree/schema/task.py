"""Whether the target is classes or a quantity."""

import math

import numpy as np

from sqltree.arrays import Floats
from sqltree.engines.engine import Engine
from sqltree.errors import SqlTreeError
from sqltree.model.columns import Column
from sqltree.schema.fields import Field, nominal_field
from sqltree.schema.profile import Category, count_distinct, few_categories, profile
from sqltree.schema.roles import as_quantity
from sqltree.schema.weights import Totals

MAX_CLASSES = 1_000
_MAX_IMPLIED_CLASSES = 20  # distinct whole numbers that may be taken for classes

# What tells a count from codes. Shares are of the cases.
_COMMON = 1 / 3  # of the commonest value's
_LEVEL = 3 / 4  # of the one before
_THIN_TAIL_SHARE, _THIN_TAIL_CASES = 0.03, 2
_VALUES_FROM_ZERO, _VALUES_FROM_ANYWHERE = 4, 8
_MOST_CODES = 10  # beyond these, an uneven run of numbers may as well be years of schooling
_POISSON_MISFIT = 0.04  # in any one value's share
_DEVIATIONS = 3  # by which one frequency must exceed another to be surely greater


def read_target(
    engine: Engine, totals: Totals, target: Column, task: str | None, needs_classes: bool, notices: list[str]
) -> tuple[Field, list[Category]]:
    """The target, and its classes unless it is a quantity."""
    if task is None and not target.kind.is_ordered:
        task = "classification"
    rows, limit = totals.rows, MAX_CLASSES if task == "classification" else _MAX_IMPLIED_CLASSES
    levels = [] if task == "regression" else few_categories(engine, rows, target, limit)
    if task == "classification" and not levels:
        n_classes = count_distinct(engine, rows, [target])[target.name]
        advice = " If it is a quantity, pass task='regression'." if target.kind.is_number else ""
        raise SqlTreeError(
            f"Target {target.name!r} has {n_classes:,} classes; the limit is {limit:,}.{advice}"
        )
    if task is None and levels and _are_whole(target, levels):
        task = _task_of_whole_numbers(target, levels, needs_classes, notices)
    if task == "classification":
        return nominal_field(target, False, levels), levels

    if not target.kind.is_number:
        raise SqlTreeError(
            f"Regression needs a number, and target {target.name!r} holds {target.kind} values. "
            "To predict them as classes, pass task='classification'."
        )
    found = profile(engine, rows, [target], estimated=())[target.name]
    least, greatest = (value / 10**target.scale for value in (found.least, found.greatest))
    return Field(as_quantity(target, "The target"), "ordered", False, least, greatest), []


def _are_whole(target: Column, levels: list[Category]) -> bool:
    return target.kind.is_number and all(float(level.value) % 10**target.scale == 0 for level in levels)


def _task_of_whole_numbers(
    target: Column, levels: list[Category], needs_classes: bool, notices: list[str]
) -> str:
    values = np.array([float(level.value) / 10**target.scale for level in levels])
    task = task_by_shape(values, np.array([level.cases for level in levels]))
    what = f"Target {target.name!r} has {len(values)} whole numbers, from {values[0]:.0f} to {values[-1]:.0f}"
    if task is None and needs_classes:
        return "classification"
    if task is None:
        raise SqlTreeError(
            f"{what}, which may be a count or the codes of classes. Pass task='regression' or "
            "task='classification' (--task)."
        )
    if task == "regression":
        notices.append(f"{what}, and was taken for a count. For classes, pass task='classification'.")
    return task


def task_by_shape(values: Floats, cases: Floats) -> str | None:
    """From ascending whole numbers and their frequencies; None if they do not tell.

    A count's frequencies rise to one peak and then thin out. Codes have no reason to.
    """
    n_values, peak = len(values), int(cases.argmax())
    if n_values <= 2:
        return "classification"
    has_many = n_values > _MOST_CODES and np.median(np.diff(values)) == 1
    if cases[-1] >= _COMMON * cases[peak]:
        is_numbering = values[0] in (0, 1) or not has_many
        return "classification" if is_numbering and not _is_capped_poisson(values, cases) else None
    if n_values == 3 and cases[2] >= _LEVEL * cases[1]:
        return "classification"
    # Zeros may be in excess, as where many could not have had a claim at all.
    others = cases[1:] if values[0] == 0 else cases
    top = int(others.argmax())
    has_one_peak = _falls(others[top:]) and _falls(others[top::-1])
    is_rare = cases <= max(_THIN_TAIL_SHARE * cases.sum(), _THIN_TAIL_CASES)
    thins_out = is_rare[-1] and cases[-1] < _COMMON * others[top]
    may_count = values[0] in (0, 1) or np.median(np.diff(values)) == 1
    enough = _VALUES_FROM_ZERO if values[0] == 0 else _VALUES_FROM_ANYWHERE
    if may_count and has_one_peak and thins_out and n_values >= enough:
        return "regression"
    if values[0] < 0 or not may_count:
        return "classification"
    if peak == 0 or has_many or (n_values > 3 and (has_one_peak or is_rare[-3:].all())):
        return None
    return "classification"


def _is_capped_poisson(values: Floats, cases: Floats) -> bool:
    """Whether they are as a count would be whose last value means that many or more."""
    if len(values) < _VALUES_FROM_ZERO or not np.array_equal(values, np.arange(len(values))):
        return False
    shares = cases / cases.sum()
    mean = -math.log(shares[0])
    expected = [shares[0] * mean**k / math.factorial(k) for k in range(len(values) - 1)]
    return bool(np.abs(shares - [*expected, 1 - sum(expected)]).max() <= _POISSON_MISFIT)


def _falls(cases: Floats) -> bool:
    """Whether none is surely above an earlier one, allowing for Poisson noise."""
    lowest = np.minimum.accumulate(cases)
    return bool((cases - lowest <= _DEVIATIONS * np.sqrt(cases + lowest)).all())
