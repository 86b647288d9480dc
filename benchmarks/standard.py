"""The standard table, from a DuckDB file to a fitted tree, beside the peers in the same run.

python3 run.py python benchmarks/standard.py [classes|quantity|five|skewed|multiway|j48|joinboost ...]
"""

import re
import subprocess
import sys
import tempfile
from functools import partial

import duckdb
from common import (
    GAPPY,
    LIMITS,
    NUMBERS,
    SCORE,
    database,
    exported,
    lightgbm_tree,
    race,
    sklearn_tree,
    sqltree_tree,
)

from sqltree import Quest

TABLES = {
    "quantity": f"SELECT * REPLACE ({SCORE} AS y) FROM benchmark",
    "five": f"SELECT * REPLACE (least(greatest(floor({SCORE} / 1.5 + 2.5), 0), 4)::INT AS y) FROM benchmark",
    "gappy": GAPPY,
    "tenth": "FROM benchmark LIMIT 200000",
}


def binary(path, table):
    ours = partial(sqltree_tree, table, path, prune=None, **LIMITS)
    runners = {
        "LightGBM": lambda: lightgbm_tree(*exported(path, table)),
        "scikit-learn": lambda: sklearn_tree(*exported(path, table)),
        "CART, exact": partial(ours, method="cart"),
        "CART, 255 bins": partial(ours, max_bins=255),
    }
    if table != "quantity":
        runners["QUEST"] = ours
    if table == "benchmark":
        runners["QUEST, guards=False"] = partial(ours, method=Quest(guards=False))
        runners["QUEST, all defaults"] = partial(sqltree_tree, table, path)
        runners["LightGBM, exported by df()"] = lambda: lightgbm_tree(*exported(path, table, via="pandas"))
    race(table, runners, ["LightGBM", "scikit-learn"])


def skewed(_):
    with database(table="skewed") as path:
        ours = partial(sqltree_tree, "benchmark", path, prune=None, **LIMITS)
        runners = {
            "LightGBM": lambda: lightgbm_tree(*exported(path, "benchmark")),
            "QUEST": ours,
            "CART, 255 bins": partial(ours, max_bins=255),
            "CART, exact": partial(ours, method="cart"),
        }
        race("skewed", runners, ["LightGBM"])


def multiway(path):
    """With the default size limits: at 20 rows a leaf, a multiway tree would have 100,000 leaves."""
    ours = partial(sqltree_tree, con=path, max_depth=8, prune=None)
    runners = {
        "CART, 255 bins": partial(ours, "benchmark", max_bins=255),
        "CART, exact": partial(ours, "benchmark", method="cart"),
        **{name: partial(ours, "benchmark", method=name) for name in ("id3", "chaid", "c45")},
        "c45, 10% NULL": partial(ours, "gappy", method="c45"),
    }
    race("multiway, depth 8", runners, ["CART, 255 bins", "c45"])


def j48(path):
    """J48 has no limit on depth, so both grow to the same least branch and prune, on a tenth of the rows."""

    def weka():
        with tempfile.TemporaryDirectory() as folder, duckdb.connect(path, read_only=True) as con:
            con.execute(f"COPY (SELECT * REPLACE ('y' || y AS y) FROM tenth) TO '{folder}/t.csv'")
            command = ["java", "-Xmx8g", "-cp", "/usr/share/java/weka.jar", "weka.classifiers.trees.J48"]
            options = ["-M", "100", "-t", f"{folder}/t.csv", "-no-cv"]
            output = subprocess.run([*command, *options], capture_output=True, text=True, check=True).stdout
        built, right = re.search(
            r"build model: ([\d.]+)(?s:.*)Correctly Classified Instances\s+(\d+)", output
        ).groups()
        return lambda: f"accuracy {int(right) / 200_000:.4f}; building alone took {built} s"

    ours = partial(sqltree_tree, "tenth", path, method="c45", min_samples_leaf=100, max_depth=200)
    race("200,000 rows", {"J48": weka, "C4.5": ours}, ["J48"], repeats=1)


def joinboost(path):
    """It takes only numeric features, and a quantity."""
    from joinboost.app import DecisionTree
    from joinboost.executor import DuckdbExecutor
    from joinboost.joingraph import JoinGraph

    def theirs():
        con = duckdb.connect()
        con.execute(
            f"ATTACH '{path}' AS b (READ_ONLY); CREATE TABLE t AS SELECT COLUMNS('x.*'), y FROM b.quantity"
        )
        graph = JoinGraph(DuckdbExecutor(con))
        graph.add_relation("t", NUMBERS, y="y")
        DecisionTree(learning_rate=1, max_leaves=256, max_depth=8).fit(graph)

    ours = partial(sqltree_tree, "quantity", path, features=NUMBERS, prune=None, **LIMITS)
    race("numeric columns", {"JoinBoost": theirs, "CART, exact": ours}, ["JoinBoost"], repeats=1)


if __name__ == "__main__":
    parts = {
        "classes": partial(binary, table="benchmark"),
        **{name: partial(binary, table=name) for name in ("quantity", "five")},
        **{part.__name__: part for part in (skewed, multiway, j48, joinboost)},
    }
    with database(**TABLES) as path:
        for name in sys.argv[1:] or parts:
            parts[name](path)
