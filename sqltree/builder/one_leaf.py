"""Why a tree has no split."""

from sqltree.builder.limits import Limits
from sqltree.schema.schema import Schema


def why_never_tried(schema: Schema, limits: Limits, growing_rows: float) -> str | None:
    """What kept the root from being searched at all. It has `growing_rows` once others are held out."""
    if limits.max_leaves == 1 or limits.max_depth == 0:
        return "max_leaves or max_depth allows no more"
    if not schema.features:
        return "no feature varies, other than identifiers"
    target = schema.target
    is_one_value = bool(target and not schema.class_totals and target.least == target.greatest)
    if is_one_value or len(schema.class_totals) == 1:
        return "the target never varies"
    growing_rows /= schema.share
    if round(growing_rows, 6) >= limits.min_split:
        return None
    reason = f"a split needs {limits.min_split:g} rows (min_samples_split and min_samples_leaf), and "
    if schema.population.n_cases >= limits.min_split:
        return f"{reason}validation leaves {growing_rows:.0f} to grow on"
    reason += f"there are {schema.population.n_cases:g}"
    if schema.population.weights_vary:
        return f"{reason}. If the weights are numbers of cases, pass them as count"
    return reason
