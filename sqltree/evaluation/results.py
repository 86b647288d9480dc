"""An evaluation's figures, and the same as tables for people."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from sqltree.evaluation.metrics import Band
from sqltree.export import wording
from sqltree.export.segments import Contrast, contrasts_text
from sqltree.export.wording import count, number, percent
from sqltree.model.unseen import Unseen

_LEAVES_SHOWN = 30


@dataclass(frozen=True)
class LeafShift:
    """A leaf, or a segment, in this table beside the same in training."""

    leaf: int
    description: str
    rows: float
    share: float
    training_share: float
    stability: float  # its part of the index
    rate: float | None = None  # of the class `label`, or the mean; None without any known target
    training_rate: float | None = None
    profile: tuple[Contrast, ...] = ()  # of a segment, the columns that moved most first


@dataclass(frozen=True)
class Evaluation:
    """What does not apply to the task, or needs a target that the table lacks, is None or empty."""

    rows: float
    leaves: tuple[LeafShift, ...]
    labelled_rows: float = 0.0
    classes: tuple[Any, ...] = ()
    label: Any = None  # the class that gains and rates are about
    # [actual][predicted]. If the table has classes that training lacked, they share a last row.
    confusion: tuple[tuple[float, ...], ...] = ()
    accuracy: float | None = None
    precision: dict[Any, float] = field(default_factory=dict)
    recall: dict[Any, float] = field(default_factory=dict)
    auc: float | None = None  # with more than two classes, the mean of each against the rest
    log_loss: float | None = None
    brier: float | None = None
    gains: tuple[Band, ...] = ()
    rmse: float | None = None
    mae: float | None = None
    r2: float | None = None
    unseen: tuple[Unseen, ...] = ()

    @property
    def stability(self) -> float:
        """The population stability index of the leaves' shares."""
        return sum(leaf.stability for leaf in self.leaves)

    def __str__(self) -> str:
        return evaluation_text(self)


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str]]
    right: range  # the columns of figures

    def __str__(self) -> str:
        return f"{self.title}\n{wording.table(self.header, self.rows, self.right)}"


def evaluation_text(found: Evaluation) -> str:
    moved = [
        f"Segment {leaf.leaf}: {leaf.description}\n{contrasts_text(leaf.profile, 'now', 'in training')}"
        for leaf in found.leaves
        if leaf.profile and leaf.rows
    ]
    return "\n\n".join([*map(str, evaluation_tables(found)), *moved])


def evaluation_tables(found: Evaluation) -> list[Table]:
    figures = {
        "accuracy": found.accuracy,
        "AUC": found.auc,
        "log loss": found.log_loss,
        "Brier score": found.brier,
        "RMSE": found.rmse,
        "MAE": found.mae,
        "R²": found.r2,
        "stability index": found.stability,
    }
    known = {
        name: number(round(value, 12) if name == "stability index" else value)
        for name, value in figures.items()
        if value is not None
    }
    title = f"{count(found.rows)} rows"
    if found.labelled_rows < found.rows * (1 - 1e-9) and found.leaves[0].training_rate is not None:
        title += f", of which {count(found.labelled_rows)} have a target"
    tables = [Table(title, list(known), [list(known.values())], range(len(known)))]
    if found.confusion:
        tables.append(_confusion(found))
    if found.gains:
        tables.append(gains_table(found.gains, found.label))
    return [*tables, _drift(found)]


def gains_table(bands: Sequence[Band], label: object) -> Table:
    rows = [
        [f"{b.share:.0%}", percent(b.rate), f"{b.lift:.2f}", percent(b.captured), f"{b.cumulative_lift:.2f}"]
        for b in bands
    ]
    header = ["top rows", "rate", "lift", "captured", "cumulative lift"]
    return Table(f"Gains for {wording.label(label)}", header, rows, range(5))


def _confusion(found: Evaluation) -> Table:
    names = list(map(wording.label, found.classes))
    recalls = [*map(percent, found.recall.values()), ""]
    rows = [
        [name, *map(count, row), recall]
        for name, row, recall in zip([*names, "(new classes)"], found.confusion, recalls, strict=False)
    ]
    rows.append(["precision", *map(percent, found.precision.values()), ""])
    header = ["", *names, "recall"]
    return Table("Actual (down) by predicted (across)", header, rows, range(1, len(header)))


def _drift(found: Evaluation) -> Table:
    most_moved = sorted(found.leaves, key=lambda leaf: -leaf.stability)[:_LEAVES_SHOWN]
    shown = sorted(most_moved, key=lambda leaf: leaf.leaf)
    has_rates, spelled = any(leaf.rate is not None for leaf in shown), percent if found.classes else number

    rows = []
    for leaf in shown:
        rates = [leaf.rate, leaf.training_rate] if has_rates else []
        row = [str(leaf.leaf), count(leaf.rows), percent(leaf.share), percent(leaf.training_share)]
        rows.append([*row, *("" if rate is None else spelled(rate) for rate in rates), leaf.description])
    rate = wording.label(found.label) if found.classes else "mean"
    header = ["leaf", "rows", "share", "in training", *([rate, "in training"] if has_rates else []), "rule"]
    title = "Leaves"
    if len(shown) < len(found.leaves):
        title = f"The {len(shown)} of {len(found.leaves):,} leaves that moved most"
    return Table(title, header, rows, range(len(header) - 1))
