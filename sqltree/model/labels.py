"""The class of interest, which every lift, gain, picture and default probability is about."""

import numpy as np
from msgspec.structs import replace

from sqltree.errors import SqlTreeError, listing
from sqltree.model.model import Model
from sqltree.model.tasks import Classification
from sqltree.model.values import level_code

_NO_AND_YES = {
    *[("0", "1"), ("-1", "1"), ("false", "true"), ("f", "t"), ("no", "yes"), ("n", "y")],
    *[("negative", "positive"), ("neg", "pos")],
}


def with_label(model: Model, label: object) -> Model:
    """With this class of interest, unless it is None."""
    if label is None:
        return model
    if not isinstance(model.task, Classification):
        raise SqlTreeError("label names a class, and only a classification has classes.")
    return replace(model, task=replace(model.task, label=level_code(model.task.target, label, "class")))


def named_class(task: Classification) -> int | None:
    """The one that the user chose, or else the yes of a yes/no pair."""
    if task.label is not None:
        return task.label
    target = task.target
    if target.kind.is_number:
        words = tuple(f"{float(level) / 10**target.scale:g}" for level in target.levels)
    else:
        words = tuple(target.spell(level).strip().casefold() for level in target.levels)
    if words in _NO_AND_YES:
        return 1
    return 0 if words[::-1] in _NO_AND_YES else None


def class_of_interest(model: Model) -> int:
    """The named class, or else the rarest; the last, among equals."""
    assert isinstance(model.task, Classification)
    if (named := named_class(model.task)) is not None:
        return named
    counts = np.array(model.nodes[0].counts, dtype=float)
    return int(np.flatnonzero(counts <= counts.min() * (1 + 1e-9))[-1])


def class_for_probability(task: Classification) -> int:
    """Never the rarest, which may be another after retraining while the program that reads it stays."""
    if task.n_classes == 1:
        return 0
    # A yes that sorts first is asked about too: format 1 gave the second class's probability.
    if task.label is not None or named_class(task) == 1:
        return 1 if task.label is None else task.label
    classes = [task.target.spell(level) for level in task.target.levels]
    raise SqlTreeError(f"Pass label (--label), to choose among {listing(classes)}.")


def label_note(model: Model) -> str:
    """For the reader, where nobody chose the class of interest."""
    task = model.task
    if not isinstance(task, Classification) or task.n_classes < 2 or named_class(task) is not None:
        return ""
    name = task.target.spell(task.target.levels[class_of_interest(model)])
    rarest = "rarer" if task.n_classes == 2 else "rarest"
    return f"Rates, lifts and gains are for {name!r}, the {rarest} class. For another, pass label (--label)."
