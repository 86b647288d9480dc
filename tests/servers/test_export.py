"""The exported SQL, run by real engines, gives what `predict` gives."""

import math

import duckdb
import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

import sqltree
from sqltree.evaluation.boundary_rows import boundary_rows
from tests.generated import NAMES, SETTINGS, VALUES_BY_TYPE, create_tables, fit_generated
from tests.helpers import chain_table
from tests.servers import databases

COMMON = [t for t in VALUES_BY_TYPE if t not in ("UBIGINT", "TIMESTAMP_NS", "TIMESTAMP_S")]
LACKS = {"sqlite": ["DECIMAL(38,10)"], "spark": ["TIME"], "clickhouse": ["TIME"]}
ENGINES = {
    "sqlite": ("tmp_path", databases.into_sqlite),
    "postgres": ("postgres", databases.into_postgres),
    "mysql": ("mariadb", databases.into_mariadb),
    "spark": ("spark", databases.into_spark),
    "clickhouse": ("tmp_path", databases.into_clickhouse),
}


@pytest.fixture(params=ENGINES)
def engine(request):
    """The dialect's name, and a function that checks a tree on an Arrow table."""
    fixture, load = ENGINES[request.param]

    def check(tree, rows):
        run = load(request.getfixturevalue(fixture), "scoring", rows)
        query = tree.to_sql(request.param, form="select", source="scoring", keep="row_number")
        found = list(zip(*sorted(run(query)), strict=True))
        is_sum = tree.model.missing == "fractional" or any(node.equation for node in tree.nodes)
        slack, expected = 1e-12 * is_sum, list(tree.predict(rows))

        assert list(found[1]) == (
            pytest.approx(expected, rel=1e-9) if is_sum and not tree.classes else expected
        )
        assert list(found[-1]) == list(tree.apply(rows))
        if tree.classes:
            assert pytest.approx(tree.predict_proba(rows), rel=slack, abs=0) == np.array(found[2:-1]).T
        rules = tree.rules(request.param)[:8]
        counts = ", ".join(f"SUM(CASE WHEN {r.where} THEN 1 ELSE 0 END) AS n{r.leaf}" for r in rules)
        counted = run(f"SELECT {counts} FROM scoring")
        assert list(counted[0]) == [found[-1].count(rule.leaf) for rule in rules]

    return request.param, check


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
def test_awkward_values(engine, seed):
    dialect, check = engine
    names = [name for name in NAMES if dialect != "mysql" or "😀" not in name]  # which it refuses
    con = duckdb.connect().execute("SET TimeZone = 'UTC'")
    create_tables(con, seed, tuple(t for t in COMMON if t not in LACKS.get(dialect, [])), names=names)

    check(fit_generated(con, seed, max_depth=4), databases.portable(con, "scoring"))


def with_edges(tree):
    rows = pd.DataFrame(boundary_rows(tree.model)).rename(columns=dict(enumerate(tree.features)))
    columns = {name: pa.array(rows[name].tolist(), from_pandas=rows[name].dtype != float) for name in rows}
    return pa.table({"row_number": range(len(rows))} | columns)


@pytest.mark.parametrize(
    "options", [{"method": "cart"}, {"method": "cart", "missing": "surrogate"}, {"method": "c45"}], ids=str
)
def test_a_deep_tree(engine, options):
    tree = sqltree.fit(chain_table(40), "y", max_depth=100, prune=None, **options)

    assert tree.depth >= 39
    engine[1](tree, with_edges(tree))


def test_thresholds_to_the_last_bit(engine):
    rng = np.random.default_rng(0)
    x = rng.random(150) * 10.0 ** rng.integers(-300, 300, 150) * rng.choice([-1, 1], 150)
    frame = pd.DataFrame({"x": [*x, *(math.nextafter(v, math.inf) for v in x)]})
    frame["y"] = frame.x.rank()
    tree = sqltree.fit(frame, "y", prune=None, min_samples_leaf=1, min_samples_split=2)

    assert tree.n_leaves == 300
    engine[1](tree, with_edges(tree))


def test_a_tree_from_a_padded_file_ignores_the_spaces(engine, tmp_path):
    (tmp_path / "t.csv").write_text("k,y\n" + " a,p\nb ,q\n ,r\n a,p\n" * 10)
    tree = sqltree.fit(tmp_path / "t.csv", "y", prune=None)
    rows = pa.table({"row_number": range(7), "k": [" a", "a", "  b  ", "b", " ", None, "\tb"]})

    assert "".join(tree.predict(rows)) == "ppqqrrp"
    engine[1](tree, rows)
