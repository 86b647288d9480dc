"""Tables at the edges of what users bring, and input past the limits."""

import logging
import random
import resource
import subprocess
import sys
from decimal import Decimal

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqltree
from sqltree import SqlTreeError
from tests.helpers import fit_tiny, mixed_table, scored, tiny

METHODS = ["quest", "cart", "c45", "id3", "chaid"]
PAIRS = {
    "near the largest double": [1.7e308, 1.79e308],
    "both ends of the doubles": [-1.79e308, 1.79e308],
    "tiny": [1e-300, 2e-300],
    "denormal": [0.0, 5e-324],
    "huge offset": [1e15, 1e15 + 0.125],
    "64-bit neighbours": [2**63 - 2, 2**63 - 1],
    "wide decimals": [Decimal("1" + "0" * 27 + ".0000000001"), Decimal("1" + "0" * 27 + ".0000000002")],
}


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("name", PAIRS)
def test_two_values_are_told_apart(name, method):
    rows = pa.table({"x": PAIRS[name] * 10, "y": [0, 1] * 10})

    assert scored(fit_tiny(rows, method=method), rows) == [0, 1] * 10


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("far", [0, -(2**63), 2**63 - 1])
def test_integers_that_doubles_confuse_are_told_apart_beside_a_far_one(far, method):
    rows = pa.table({"x": [2**60, 2**60 + 1, far] * 10, "y": [0, 1, 2] * 10})

    assert scored(fit_tiny(rows, method=method), rows) == [0, 1, 2] * 10


@pytest.mark.parametrize(
    "name", ["near the largest double", "both ends of the doubles", "tiny", "huge offset"]
)
def test_extreme_quantities(name):
    frame = tiny(x=[1, 2], y=PAIRS[name])
    tree = sqltree.fit(frame, "y", task="regression", min_samples_split=2)

    assert scored(tree, frame) == list(frame.y)
    assert sqltree.evaluate(tree, frame).rmse == 0
    assert sqltree.cluster(frame, features="y").n_leaves == 2


@pytest.mark.parametrize("method", METHODS)
def test_nothing_to_learn(method):
    for frame in (
        tiny(times=1, x=[1], y="a"),
        tiny(x=[1, 2], y="aa"),
        tiny(x=[1, 1], z=[np.nan] * 2, y="ab"),
        tiny(x=[np.inf, -np.inf], y="ab"),
    ):
        assert scored(sqltree.fit(frame, "y", method=method), frame)[0] == "a"


@pytest.mark.parametrize("method", METHODS)
def test_two_hundred_classes(method):
    frame = pd.DataFrame(
        {
            "x": np.arange(4000) // 20 * 1.5,
            "k": (np.arange(4000) // 20).astype(str),
            "y": np.arange(4000) // 20,
        }
    )
    tree = sqltree.fit(frame, "y", task="classification", method=method, max_depth=3, prune=None)

    assert len(tree.classes) == 200
    assert tree.n_leaves >= 4
    assert scored(tree, frame[::50])


@pytest.mark.parametrize("method", ["quest", "cart"])
def test_a_hundred_thousand_categories(method):
    rows = "SELECT (i % 100000)::VARCHAR AS k, i % 100000 % 3 = 0 AS y FROM range(1000000) r(i)"
    tree = sqltree.fit(rows, "y", method=method, prune=None)

    assert [rule.rows for rule in tree.rules()] in ([666660, 333340], [333340, 666660])


@pytest.mark.parametrize("method", ["quest", "cart"])
@pytest.mark.slow
def test_two_thousand_columns(method):
    frame = pd.DataFrame(np.random.default_rng(0).normal(size=(100, 2000))).add_prefix("f")
    tree = sqltree.fit(frame.assign(y=frame.f1999 > 0), "y", method=method, max_depth=1, prune=None)

    assert tree.features[tree.nodes[0].split.feature] == "f1999"


def test_a_depth_of_a_hundred(tmp_path):
    frame = pd.DataFrame({"x": np.arange(101.0), "y": np.arange(101) % 2})
    fit_tiny(frame, method="cart", max_depth=100).save(tmp_path / "m.json")
    tree = sqltree.load(tmp_path / "m.json")

    assert tree.depth == 100
    assert scored(tree, frame) == list(frame.y)
    assert sqltree.report(tree).count('class="node') == 201


PAST_THE_LIMITS = """
import duckdb, pandas as pd, numpy as np, sqltree
con = duckdb.connect(config={"threads": 2})
def refused(attempt):
    try:
        attempt()
    except sqltree.SqlTreeError as error:
        print(error)
rows = "SELECT i::VARCHAR AS k, i % 2 AS y FROM range(1000000) r(i)"
refused(lambda: sqltree.fit(rows, "k", con=con))
refused(lambda: sqltree.fit(rows, "y", features="k", con=con))
refused(lambda: sqltree.fit(rows, "y", max_depth=201, con=con))
refused(lambda: sqltree.fit(pd.DataFrame(np.eye(2, 5002)).add_prefix("f"), "f0", con=con))
refused(lambda: sqltree.load("/dev/zero"))
"""


@pytest.mark.skipif(sys.platform != "linux", reason="needs a cap on memory")
def test_input_past_a_limit_is_refused_under_a_cap_on_memory_and_time():
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))
        resource.setrlimit(resource.RLIMIT_CPU, (30, 30))

    result = subprocess.run(
        [sys.executable, "-c", PAST_THE_LIMITS], preexec_fn=capped, capture_output=True, text=True
    )
    limits = ["limit is 1,000", "limit is 250,000", "from 0 to 200", "limit is 5,000", "over the 256 MB"]

    assert [limit in line for limit, line in zip(limits, result.stdout.splitlines(), strict=True)] == [
        True
    ] * 5


@pytest.mark.parametrize(
    "setting", ["temp_directory = ''", "max_temp_directory_size = '1MB'"], ids=["memory", "disk"]
)
def test_running_out_of_room_leaves_the_connection_usable(setting, tmp_path):
    con = duckdb.connect(config={"memory_limit": "20MB", "temp_directory": str(tmp_path), "threads": 1})
    con.execute(f"SET {setting}")
    with pytest.raises(SqlTreeError, match="Out of Memory"):
        sqltree.fit("SELECT random() AS x, random() AS z, i % 2 AS y FROM range(5000000) r(i)", "y", con=con)

    assert con.execute("SELECT count(*) FROM duckdb_tables()").fetchall() == [(0,)]
    assert sqltree.fit(tiny(x=[1, 2], y="ab"), "y", con=con, prune=None).n_leaves == 2


@pytest.mark.slow
def test_any_options_give_a_tree_or_a_clear_error(caplog):
    caplog.set_level(logging.ERROR)
    rng, frame, outcomes = random.Random(0), mixed_table(0, 60).assign(w=2), set()
    columns = [*frame, "nope", ["a", "k"], [], 3, ""]
    numbers = [0, 1, 2, 5, -1, 0.5, float("nan"), float("inf"), "2", True, 10**30, [1]]
    choices = {
        **dict.fromkeys(["target", "features", "exclude", "categorical", "weight", "key"], columns),
        **dict.fromkeys(
            [
                "max_depth",
                "max_leaves",
                "min_samples_split",
                "min_samples_leaf",
                "min_gain",
                "max_bins",
                "seed",
            ],
            numbers,
        ),
        "ordinal": [{"n": range(6)}, {"k": "pq"}, {"flag": [True, False]}, {"a": [1]}, ["k"]],
        "task": ["classification", "regression", "", 1],
        "method": [*METHODS, sqltree.Cart(leaves="linear"), sqltree.Cart, 4, ""],
        "prune": ["rep", "pep", "mep", "ebp", sqltree.CostComplexity(folds=2), False, [], sqltree.Quest()],
        "missing": ["learn", "surrogate", "fractional", "impute", "drop", "", 0],
        "priors": ["equal", [1, 3], [0, 1], {0: 1}, 1, [None, 1]],
        "costs": [{(0, 1): 2}, [[0, 1], [1, 0]], [1], {0: 1}, "x", {(0, 1): None}],
    }
    for _ in range(250):
        options = {name: rng.choice(choices[name]) for name in rng.sample(sorted(choices), rng.randint(1, 3))}
        try:
            tree = sqltree.fit(frame, **{"target": "y", "max_depth": 2, "prune": None} | options)
            outcomes.add(len(tree.rules()) == tree.n_leaves and len(tree.predict(frame)) == 60)
        except SqlTreeError as error:
            outcomes.add("refused" if "DuckDB:" not in str(error) else str(error))

    assert outcomes == {True, "refused"}


def test_a_closer_look_spans_more_than_a_double_can_measure():
    gap = np.repeat([-1.7e308, 1.7e308, 1e308], [20, 20, 3])
    frame = pd.DataFrame({"a": np.repeat([0, 1, np.nan], [20, 20, 3]), "x": gap, "y": gap == 1.7e308})
    frame.loc[:1, "x"] = np.nan  # so that x is the surrogate, with the rows that lack a in its gap
    frame.loc[20:22, "x"] = np.nan
    tree = sqltree.fit(frame, "y", method="cart", missing="surrogate", prune=None)

    assert list(tree.predict([{"a": None, "x": x} for x in (-1.7e308, 1.7e308)])) == [False, True]
