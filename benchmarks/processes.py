"""Whole processes, with their peak memory: small fits, scoring, and ten times the rows.

python3 run.py python benchmarks/processes.py [small|real|scoring|scale ...]
"""

import compileall
import pickle
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path

from common import LIMITS, as_codes, database, exported, flights, race
from sklearn.tree import DecisionTreeClassifier

import sqltree

PENGUINS = Path(__file__).parent.parent / "examples" / "penguins.csv"
TUNED_SKLEARN = f"""
import pandas as pd
from sklearn.model_selection import GridSearchCV
from sklearn.tree import DecisionTreeClassifier, export_text
frame = pd.read_csv({str(PENGUINS)!r})
y, x = frame.pop("species"), pd.get_dummies(frame)
tree = DecisionTreeClassifier(min_samples_leaf=7, min_samples_split=20)
alphas = tree.cost_complexity_pruning_path(x, y).ccp_alphas.clip(0)
search = GridSearchCV(tree, {{"ccp_alpha": alphas}}, cv=10)
print(export_text(search.fit(x, y).best_estimator_))
"""
LIGHTGBM_ON_CSV = """
import lightgbm, pandas as pd, sys
frame = pd.read_csv(sys.argv[1], engine="pyarrow")
frame = frame.astype(dict.fromkeys(frame.select_dtypes(exclude="number"), "category"))
settings = {"objective": "binary", "max_depth": 8, "num_leaves": 256, "verbose": -1}
lightgbm.train(settings, lightgbm.Dataset(frame.drop(columns="y"), frame.y), 1)
"""
SKLEARN_SCORING = """
import duckdb, pickle, pyarrow as pa, sys
tree, con = pickle.load(open(sys.argv[2], "rb")), duckdb.connect(sys.argv[1])
rows = con.sql("FROM benchmark").to_arrow_table()
frame = rows.drop("y").to_pandas(strings_to_categorical=True)
codes = frame.apply(lambda column: column.cat.codes if column.dtype == "category" else column)
shares = tree.predict_proba(codes)
scores = {"prediction": shares.argmax(1), "p0": shares[:, 0], "p1": shares[:, 1], "leaf": tree.apply(codes)}
for name, values in scores.items():
    rows = rows.append_column(name, pa.array(values))
con.execute("CREATE OR REPLACE TABLE scores AS FROM rows")
"""
CAPPED_FIT = f"""
import duckdb, sqltree, sys
con = duckdb.connect(sys.argv[1], read_only=True, config={{"memory_limit": sys.argv[2]}})
sqltree.fit("benchmark", "y", con=con, prune=None, **{LIMITS}, **eval(sys.argv[3]))
"""


# A child's peak memory starts at its parent's, so a small process stands between.
LAUNCHER = """
import resource, subprocess, sys
done = subprocess.run([sys.executable, *sys.argv[1:]], capture_output=True, text=True)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss / 2**20
print(f"failed: {done.stderr.splitlines()[-1][:90]}" if done.returncode else f"{peak:.2f} GB at peak")
"""


def run(*arguments):
    return subprocess.check_output(
        [sys.executable, "-S", "-c", LAUNCHER, *map(str, arguments)], text=True
    ).strip


def small():
    ours = partial(run, "-m", "sqltree", "fit", PENGUINS, "--target", "species")
    race(
        "penguins",
        {"pandas and scikit-learn": partial(run, "-c", TUNED_SKLEARN), "sqltree fit": ours},
        ["pandas and scikit-learn"],
        5,
    )


def real():
    with tempfile.TemporaryDirectory() as folder:
        ours = partial(run, "-m", "sqltree")
        fit = ["fit", path := flights(folder), "--target", "y", "--max-depth", 8, "--prune", "none"]
        runners = {
            "pandas and LightGBM": partial(run, "-c", LIGHTGBM_ON_CSV, path),
            **{m: partial(ours, *fit, "--method", m) for m in ("quest", "cart", "c45", "id3", "chaid")},
            "cluster": partial(ours, "cluster", path),
        }
        race("flights, from CSV", runners, ["pandas and LightGBM"])


def scoring():
    with database(20_000_000, first="FROM benchmark LIMIT 200000") as path:
        frame, y = exported(path, "first")
        limits = {"max_depth": 12, "min_samples_leaf": 20}
        Path(f"{path}.pickle").write_bytes(
            pickle.dumps(DecisionTreeClassifier(max_leaf_nodes=500, **limits).fit(as_codes(frame), y))
        )
        sqltree.fit("first", "y", con=path, prune=None, max_leaves=500, **limits).save(
            model := f"{path}.json"
        )
        del frame
        ours = partial(run, "-m", "sqltree")
        runners = {
            "scikit-learn": partial(run, "-c", SKLEARN_SCORING, path, f"{path}.pickle"),
            "score": partial(
                ours, "score", model, "benchmark", "--db", path, "--into", "scored", "--replace"
            ),
            "evaluate": partial(ours, "evaluate", model, "benchmark", "--db", path),
            **{command: partial(ours, command, model) for command in ("sql", "rules", "report")},
        }
        race("20 million rows, 500 leaves", runners, ["scikit-learn"], repeats=2)


def scale():
    fits = {"QUEST": "{}", "CART, 255 bins": "dict(max_bins=255)", "CART, exact": "dict(method='cart')"}
    for n_rows, limits in [(2_000_000, ["16GB"]), (20_000_000, ["16GB", "1GB"])]:
        with database(n_rows) as path:
            runners = {
                f"{name}, {limit}": partial(run, "-c", CAPPED_FIT, path, limit, options)
                for limit in limits
                for name, options in fits.items()
            }
            race(f"{n_rows:,} rows", runners, [], repeats=1)


if __name__ == "__main__":
    compileall.compile_dir(Path(sqltree.__file__).parent, quiet=1)  # as pip has done for the peers
    for name in sys.argv[1:] or ["small", "real", "scoring", "scale"]:
        {"small": small, "real": real, "scoring": scoring, "scale": scale}[name]()
