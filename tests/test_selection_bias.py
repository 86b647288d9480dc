"""With no signal, QUEST favours no feature. Each simulated table is one node of a single level."""

from collections import Counter

import numpy as np
import pandas as pd

from sqltree.engines.duckdb import connect
from sqltree.methods.quest.selection import Selection
from sqltree.model.splits import Grouping
from sqltree.queries.nodes import SqlStatistics
from sqltree.schema.roles import assign_roles
from sqltree.schema.schema import read_schema
from sqltree.schema.targets import supervised_target
from sqltree.sources.opening import open_source
from sqltree.statistics.protocol import Encoding
from sqltree.training.moves import Move, move_rows
from sqltree.training.table import TrainingTable


def winners(columns, n_runs, n_rows, guards=True):
    frame = pd.DataFrame({"run": np.repeat(np.arange(n_runs), n_rows)} | columns)
    with connect(None, frame) as engine:
        source = open_source(engine, frame)
        unset = dict.fromkeys(["features", "exclude", "ordinal", "weight", "count", "key"])
        roles = assign_roles(
            source, target="y", categorical=[c for c in frame if c.startswith(("k", "run"))], **unset
        )
        schema = read_schema(engine, source.sql, roles, None, None)
        table = TrainingTable.create(engine, schema, supervised_target(schema, None, None, None), Encoding())
        partitions, by_run = range(1, n_runs + 1), Grouping(0, tuple((run,) for run in range(n_runs)), 0, 0)
        move_rows(table, [Move(0, by_run, partitions, 0, 0)])
        stats = SqlStatistics(table, np.array(partitions), table.partition_sums(partitions), wants_bins=False)
        found = Selection(stats, 0.05, guards, True).candidates(list(range(n_runs)), range(1))
    return [(frame.columns[candidate.feature], candidate.test.p_value) for candidate in found]


def test_twenty_categories_are_chosen_no_more_often_than_a_continuous_feature():
    rng, n_runs = np.random.default_rng(0), 6000
    n = n_runs * 200
    columns = {
        "normal": rng.normal(size=n),
        "exponential": rng.exponential(size=n),
        "ordinal": rng.integers(0, 4, n),
        "k2": rng.integers(0, 2, n),
        "k20": rng.integers(0, 20, n),
        "y": np.tile([0, 1], n // 2),
    }
    chosen = Counter(name for name, _ in winners(columns, n_runs, 200))

    assert chosen["k20"] <= chosen["normal"]
    assert all(0.16 < count / n_runs < 0.24 for count in chosen.values())


def test_a_sparse_table_is_significant_no_more_often_than_it_should_be():
    rng, n_runs, n_rows = np.random.default_rng(1), 150, 10_000
    columns = {"k": rng.integers(0, 2000, n_runs * n_rows), "y": np.tile(np.arange(n_rows) < 20, n_runs)}

    def false_alarms(guards):
        return sum(p < 0.0025 for _, p in winners(columns, n_runs, n_rows, guards)) / n_runs

    assert false_alarms(guards=False) > 0.04
    assert false_alarms(guards=True) <= 0.015
