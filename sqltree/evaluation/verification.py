"""Proof that the exported SQL, run by the database, gives what `predict` gives."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from sqltree.arrays import Array, Bools, Floats
from sqltree.engines.engine import Engine
from sqltree.evaluation.boundary_rows import boundary_rows
from sqltree.export import sql
from sqltree.export.cases import Cases
from sqltree.model.columns import Column, Kind, Stored
from sqltree.model.model import Model
from sqltree.model.predict import Routing
from sqltree.model.tasks import Classification, Regression
from sqltree.model.unseen import Unseen
from sqltree.model.values import Frame, as_list
from sqltree.schema.scoring_input import ScoringInput

_EXAMPLES = 5
_VALUES_PER_BATCH = 2_000_000
_SUM_TOLERANCE = 1e-9  # of the target's deviation, or of a probability: sums may be taken in any order


@dataclass(frozen=True)
class Verification:
    rows: int  # of the source
    made_up_rows: int
    mismatches: int  # rows of either kind on which any output differs
    examples: tuple[dict[str, Any], ...]  # the features of the first few
    unseen: tuple[Unseen, ...] = ()

    def __str__(self) -> str:
        tried = f"{self.rows:,} rows of the source and {self.made_up_rows:,} made-up rows"
        if not self.mismatches:
            return f"The SQL and predict agree on all {tried}."
        headline = f"The SQL and predict differ on {self.mismatches:,} of {tried}, such as:"
        return "\n".join([headline, *map(repr, self.examples)])


def verify(scored: ScoringInput) -> Verification:
    """The SQL is exactly what `to_sql` gives, but for the source's spelling of the names."""
    engine, used = scored.engine, scored.trained.used_features
    features = [
        replace(c, name=scored.own(c).name) if i in used else c for i, c in enumerate(scored.trained.features)
    ]
    cases = Cases(replace(scored.trained, features=tuple(features)), engine.dialect)
    counts, mismatches, examples = [], 0, list[dict[str, Any]]()
    with _boundary_table(engine, cases.model) as boundary:
        for source, columns in [
            (scored.source.sql, [scored.own(features[feature]) for feature in used]),
            (boundary, [features[feature] for feature in used]),
        ]:
            counts.append(0)
            for frame, differs in _compared(engine, cases, source, columns):
                counts[-1] += len(differs)
                mismatches += int(differs.sum())
                for row in np.flatnonzero(differs)[: _EXAMPLES - len(examples)].tolist():
                    examples.append({name: as_list(v[row : row + 1])[0] for name, v in frame.items()})
    return Verification(counts[0], counts[1], mismatches, tuple(examples))


@contextmanager
def _boundary_table(engine: Engine, model: Model) -> Iterator[str]:
    rows, dialect = boundary_rows(model), engine.dialect
    picks: dict[str, Array] = {"number": np.arange(len(rows))}
    columns = []
    for i, feature in enumerate(model.used_features):
        column, position = model.features[feature], dict[Stored | None, int]()
        positions = [position.setdefault(row[feature], len(position) + 1) for row in rows]
        picks[f"p{i}"] = np.array(positions, np.int32)
        zero = column.levels[0] if column.levels else column.kind.stored_as(0)
        literals = ["NULL" if v is None else dialect.literal(v, column) for v in [*position, zero]]
        columns.append((column.name, literals))
    with engine.lookup(picks, 0) as name:
        yield dialect.render("scoring/boundary_rows.sql", picks=name, columns=columns)


def _compared(
    engine: Engine, cases: Cases, source: str, columns: Sequence[Column]
) -> Iterator[tuple[dict[str, Any], Bools]]:
    """Batches of rows, and which of them differ."""
    model, task = cases.model, cases.model.task
    outputs = [sql.leaf(cases)]
    if isinstance(task, Classification):
        labels = [cases.dialect.literal(level, task.target) for level in task.target.levels]
        outputs += [cases.dialect.fragments.position_among(sql.prediction(cases), labels)]
        outputs += [sql.probability(cases, code) for code in range(task.n_classes)]
    elif isinstance(task, Regression):
        outputs.append(sql.prediction(cases))
    wide = [c.name for c in columns if c.kind is Kind.INTEGER and _is_wide(model, c.name)]
    size = max(_VALUES_PER_BATCH // (len(columns) + len(outputs)), 1)
    for batch in engine.batches(
        size, "scoring/verify.sql", source=source, columns=columns, wide=wide, outputs=outputs
    ):
        frame = {c.name: _as_read(c, values) for c, values in zip(columns, batch, strict=False)}
        leaf, *found = map(_doubles, batch[len(columns) :])
        routing = Routing(model, Frame(frame or {"": leaf}))
        differs = leaf != routing.leaf_numbers()
        if isinstance(task, Classification):
            slack = np.where((leaf == 0) & cases.blends, _SUM_TOLERANCE, 0)[:, None]
            differs |= found[0] != routing.classes(task)
            differs |= ~(np.abs(np.array(found[1:]).T - routing.probabilities(task)) <= slack).all(axis=1)
        elif isinstance(task, Regression):
            tolerance = _SUM_TOLERANCE if task.centres else 0.0
            least = tolerance * model.nodes[0].deviation
            differs |= ~np.isclose(found[0], routing.quantities(task), tolerance, least, equal_nan=True)
        yield frame, differs


def _is_wide(model: Model, name: str) -> bool:
    """Whether a double might not tell the feature's thresholds or categories from their neighbours."""
    splits = [s for node in model.nodes for s in node.splits if model.features[s.feature].name == name]
    values = [v for split in splits for v in getattr(split, "breaks", model.features[split.feature].levels)]
    return any(abs(int(value)) >= 2**52 for value in values)


def _as_read(column: Column, values: Any) -> Any:
    if column.kind is Kind.DURATION:
        return np.array([None if v is None else int(v) for v in as_list(values)], dtype="m8[us]")
    return _doubles(values) if column.kind is Kind.FLOAT else values


def _doubles(values: Any) -> Floats:
    """NULL becomes NaN, which equals nothing."""
    return np.asarray(np.ma.asarray(values, dtype=float).filled(np.nan), dtype=float)
