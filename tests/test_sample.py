"""Splits are chosen on a sample. All that is shown is true of every row, as pandas counts them."""

import logging

import duckdb
import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import Cart, CostComplexity, SqlTreeError
from sqltree.builder import limits
from tests.generated import SETTINGS, create_tables, fit_generated
from tests.helpers import mixed_table

N_ROWS = 30_000


def numbers(seed=0, n_rows=N_ROWS):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(rng.normal(size=(n_rows, 3)), columns=list("abc"))
    return frame.assign(y=(frame.a + frame.b + rng.normal(size=n_rows) > 0) * 1), rng


@pytest.fixture
def small_default(monkeypatch):
    monkeypatch.setattr(limits, "_MOST_SAMPLED", 3_000)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"method": "cart", "missing": "surrogate", "priors": "equal"},
        {"max_bins": 32, "prune": None, "min_samples_leaf": 100},
        {"method": "c45", "missing": "impute"},
        {"method": "id3", "prune": "rep"},
        {"method": "chaid"},
    ],
)
@pytest.mark.parametrize("role", [None, "weight", "count"])
def test_every_count_is_that_of_all_rows(options, role):
    frame = mixed_table(0, N_ROWS).assign(w=np.random.default_rng(1).integers(0, 4, N_ROWS))
    roles = {role: "w"} if role else {"exclude": "w"}
    tree = sqltree.fit(frame, "y", sample=3_000, max_depth=4, **options, **roles)

    weights = frame.w / (frame.w[frame.w > 0].mean() if role == "weight" else 1) if role else frame.w * 0 + 1
    expected = pd.crosstab(tree.apply(frame), frame.y, weights, aggfunc="sum").fillna(0)
    assert tree.n_leaves > 3
    assert np.array([tree.nodes[i].counts for i in tree.model.leaves]) == pytest.approx(expected.to_numpy())
    assert 0 < tree.model.sample < tree.nodes[0].rows / 4
    assert f"splits chosen on {tree.model.sample:,.0f}" in repr(tree)


@pytest.mark.parametrize("leaves", ["mean", "linear"])
def test_every_mean_and_equation_is_that_of_all_rows(leaves):
    frame, rng = numbers()
    frame["y"] = 1e6 + np.where(frame.a > 0, 5 + frame.b, -frame.c) + rng.normal(size=N_ROWS)
    tree = sqltree.fit(frame, "y", method=Cart(leaves=leaves), sample=2_000, max_depth=2)

    for index, (_, rows) in zip(tree.model.leaves, frame.groupby(tree.apply(frame)), strict=True):
        node = tree.nodes[index]
        assert (node.rows, node.mean - 1e6) == (len(rows), pytest.approx(rows.y.mean() - 1e6, abs=1e-6))
        assert node.deviation == pytest.approx(rows.y.std(ddof=0))
        if leaves == "linear":
            slopes = np.linalg.lstsq(rows[["a", "b", "c"]].assign(one=1), rows.y)[0][:3]
            assert [slope for _, slope in node.equation.slopes] == pytest.approx(slopes, abs=1e-5)


def test_a_clustering_describes_all_rows():
    frame, rng = numbers()
    frame = frame.assign(a=frame.a + 9 * frame.y, k=rng.choice(["p", "q"], N_ROWS))
    frame.loc[7, "k"] = "once"
    tree = sqltree.cluster(frame, sample=1_000, max_leaves=3)

    groups = frame.groupby(tree.apply(frame))
    assert [segment.rows for segment in tree.segments()] == list(groups.size())
    assert [profile[0].mean for profile in tree.model.task.profiles[1:]] == pytest.approx(
        list(groups.a.mean())
    )
    assert sum(tree.model.task.profiles[0][-1].counts) == N_ROWS


@pytest.mark.parametrize("seed", range(len(SETTINGS)))
@pytest.mark.slow
def test_awkward_tables_are_sampled_and_saved(seed, tmp_path):
    con = duckdb.connect()
    create_tables(con, seed, n_rows=900)
    fit_generated(con, seed, sample=200).save(tmp_path / "tree.json")
    tree = sqltree.load(tmp_path / "tree.json")

    assert sqltree.verify(tree, "scoring", con=con, allow_unseen=True).mismatches == 0
    if tree.model.missing != "drop":
        assert tree.nodes[0].rows == pytest.approx(900)
        assert sqltree.evaluate(tree, "training", con=con).unseen == ()


def test_only_a_tree_that_validation_chooses_is_sampled_by_default(small_default):
    frame, _ = numbers()

    def is_sampled(**options):
        return sqltree.fit(frame, "y", max_depth=1, **options).model.sample is not None

    for options in ({}, {"prune": "rep"}, {"prune": None, "sample": 3_000}):
        assert is_sampled(**options)
    for sample in (None, N_ROWS):
        assert not is_sampled(sample=sample)
    for options in ({"prune": None}, {"prune": CostComplexity(cp=0.01)}, {"prune": "pep"}, {"method": "c45"}):
        assert not is_sampled(**options)


@pytest.mark.parametrize("sample", [0, 0.5, "all", True])
def test_a_wrong_sample_is_refused(sample):
    with pytest.raises(SqlTreeError, match="sample, unless"):
        sqltree.fit(numbers()[0], "y", sample=sample)


def test_neither_order_nor_threads_nor_the_scale_of_weights_changes_the_tree():
    frame, rng = numbers()
    frame["w"] = rng.lognormal(size=N_ROWS)
    one_thread = duckdb.connect(config={"threads": 1})
    other = frame.sample(frac=1, random_state=1).assign(w=lambda rows: rows.w * 1000)
    options = {"weight": "w", "sample": 3_000, "max_depth": 3}

    assert str(sqltree.fit(frame, "y", **options)) == str(sqltree.fit(other, "y", con=one_thread, **options))


def test_a_rare_class_is_kept_whole():
    """An even sample would have 3 of its 90 rows."""
    frame, _ = numbers()
    frame["y"] = frame.a > frame.a.nlargest(91).iloc[-1]
    tree = sqltree.fit(frame, "y", sample=1_000, method="cart", prune=None, max_depth=1)

    assert tree.nodes[2].counts[1] == 90


@pytest.mark.parametrize("cause", ["value", "weight"])
def test_a_few_rows_that_matter_greatly_are_not_lost(cause):
    frame, rng = numbers()
    is_special = np.arange(N_ROWS) < 12
    frame = frame.assign(k=np.where(is_special, "special", "usual"), y=rng.normal(size=N_ROWS))
    frame["y"] += is_special * (200 if cause == "value" else 3)
    frame["w"] = np.where(is_special & (cause == "weight"), 999.5, 1)
    tree = sqltree.fit(frame, "y", weight="w", sample=500, prune=None, max_depth=1, min_samples_leaf=5)

    assert "k = special" in [rule.description for rule in tree.rules()]


def test_rules_name_the_categories_and_nulls_that_the_sample_missed():
    frame, rng = numbers()
    frame["k"] = np.where(frame.y == 1, rng.choice(["p", "q"], N_ROWS), rng.choice(["q", "r"], N_ROWS))
    frame.loc[:9, "k"] = [f"rare {i}" for i in range(10)]
    frame.loc[10, "a"] = None
    tree = sqltree.fit(frame, "y", features=["k", "a"], sample=1_000, max_depth=3, prune=None)

    descriptions = [tree.rules()[leaf - 1].description for leaf in tree.apply(frame[:11])]
    assert all("k not in" in text or "k <>" in text or "rare" in text for text in descriptions[:10])
    assert "missing" in descriptions[10] or "a " not in descriptions[10]
    assert sqltree.evaluate(tree, frame).unseen == ()
    with pytest.raises(SqlTreeError, match="which its order leaves out"):
        sqltree.fit(frame[9:], "y", ordinal={"k": list("pqr")}, sample=200)


def test_a_table_of_few_distinct_rows_gives_the_tree_of_all_rows():
    frame, _ = numbers()
    frame = (frame[["a", "b"]] > 0).assign(y=frame.y)
    options = {"prune": None, "method": "cart"}

    assert str(sqltree.fit(frame, "y", sample=1_000, **options)) == str(sqltree.fit(frame, "y", **options))


def test_noise_that_rows_of_one_key_share_gives_no_tree():
    noise, rng = numbers(n_rows=N_ROWS // 3)
    keys = rng.integers(0, len(noise), N_ROWS)
    frame = noise.assign(y=rng.permutation(noise.y)).iloc[keys].assign(customer=keys)

    assert sqltree.fit(frame, "y", key="customer", sample=3_000).n_leaves <= 3


def test_a_key_of_few_values_keeps_them_all():
    frame, rng = numbers()
    frame["month"] = rng.integers(0, 12, N_ROWS)
    frame["y"] = frame.month
    options = {"task": "regression", "prune": None, "min_samples_leaf": 1_000}

    assert sqltree.fit(frame.assign(a=frame.month), "y", key="month", sample=3_000, **options).n_leaves == 12


def test_no_leaf_is_smaller_than_asked():
    tree = sqltree.fit(numbers()[0], "y", sample=1_000, prune=None, min_samples_leaf=400)

    assert tree.n_leaves > 20
    assert min(rule.rows for rule in tree.rules()) >= 400


def test_the_source_is_read_as_often_at_any_depth_and_never_copied(caplog, small_default):
    con = duckdb.connect()
    con.register("frame", numbers()[0])
    con.execute("CREATE TABLE stored AS FROM frame; CREATE VIEW orders AS FROM stored")
    n_reads, sizes = [], []

    def note_sizes(step):
        sizes.extend(con.sql("SELECT estimated_size FROM duckdb_tables() WHERE temporary").fetchall())

    for depth in (1, 8):
        caplog.clear()
        with caplog.at_level(logging.DEBUG, "sqltree.sql"):
            sqltree.fit("orders", "y", con=con, max_depth=depth, progress=note_sizes, prune="rep")
        n_reads.append(sum('"orders"' in message for message in caplog.messages))

    assert n_reads[0] == n_reads[1] <= 8
    assert max(sizes) < (N_ROWS / 4,)
