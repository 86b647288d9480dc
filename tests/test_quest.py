"""QUEST against published figures and against SciPy on the same rows."""

import math

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sqltree
from sqltree.methods.quest.discriminant import Group, boundary, superclasses
from sqltree.statistics.crimcoord import crimcoord
from sqltree.statistics.significance import log_chi_square_tail, log_f_tail
from tests.helpers import fit_tiny, mixed_table, reference_table, root_feature, rows_by_node, tiny

PAPER = sqltree.Quest(guards=False)


@pytest.mark.parametrize("method", ["quest", PAPER])
def test_the_published_iris_tree(method):
    tree = sqltree.fit(*reference_table("iris"), method=method, max_depth=2, prune=None)

    splits = [(tree.features[n.split.feature], n.split.breaks[0]) for n in tree.nodes if n.split]
    assert splits == [("petal_length", 2.095778), ("petal_width", 1.644211)]
    assert [n.counts for n in tree.nodes if not n.split] == [(50, 0, 0), (0, 48, 4), (0, 2, 46)]


def test_the_published_iris_anova():
    iris, target = reference_table("iris")
    statistics = [
        sqltree.fit(iris, target, features=name, prune=None).nodes[0].test.statistic
        for name in iris.columns[:4]
    ]

    assert statistics == pytest.approx([119.265, 49.160, 1180.161, 960.007], abs=5e-4)


def test_levene_on_iris_once_the_means_are_removed():
    iris, target = reference_table("iris")
    measures = iris.columns[:4]
    iris[measures] -= iris.groupby(target).transform("mean")
    options = {"method": sqltree.Quest(alpha=1), "prune": None, "max_depth": 1}
    tests = [
        sqltree.fit(iris, target, features=name, **options).nodes[0].test for name in measures[[0, 2, 3]]
    ]

    assert {test.name for test in tests} == {"Levene F"}
    assert [test.statistic for test in tests] == pytest.approx([7.3811, 20.6835, 19.6517], abs=5e-5)


def test_the_cut_is_the_midpoint_where_the_densities_never_meet():
    iris, target = reference_table("iris")
    node = iris[(iris.petal_length > 2.0958) & (iris.petal_width > 1.6442)]
    tree = sqltree.fit(node, target, method=PAPER, max_depth=1, prune=None)

    assert root_feature(tree) == "petal_width"
    assert tree.nodes[0].split.breaks[0] == pytest.approx(1.91087, abs=5e-6)


def test_the_worked_crimcoord_example():
    table = np.array([(20, 5, 5), (5, 20, 5), (10, 10, 10), (2, 3, 25)], dtype=float)
    scores = crimcoord(table)
    weights = table.sum(axis=0)
    means = scores @ table / weights
    squares = (table * (scores[:, None] - means) ** 2).sum(axis=0)
    frame = pd.DataFrame(
        [(k, y) for (k, y), n in np.ndenumerate(table) for _ in range(int(n))], columns=["k", "y"]
    )
    root = sqltree.fit(frame, "y", categorical="k", prune=None).nodes[0]

    assert scores == pytest.approx([-0.8766, -0.6420, -0.1534, 1.6721], abs=5e-5)
    assert boundary(
        *superclasses(list(map(Group, weights, means, squares, weights, strict=True)))
    ).cut == pytest.approx(0.49414, abs=5e-6)
    assert root.test.statistic == pytest.approx(62.2886, abs=5e-5)
    assert root.split.groups == ((0, 1, 2), (3,))


def test_crimcoord_is_the_first_discriminant_of_the_dummy_columns():
    from sklearn.discriminant_analysis import LinearDiscriminantAnalysis

    table = np.random.default_rng(0).integers(1, 30, (6, 4))
    k, y = np.array([cell for cell, n in np.ndenumerate(table) for _ in range(n)]).T
    dummies = np.eye(6)[:, 1:]
    peer = LinearDiscriminantAnalysis().fit(dummies[k], y).transform(dummies)[:, 0]

    assert abs(np.corrcoef(peer, crimcoord(table.astype(float)))[0, 1]) == pytest.approx(1)


def test_log_p_values_far_past_underflow_equal_those_of_r():
    one = np.ones(1)

    assert log_chi_square_tail(5000 * one, 3 * one) == pytest.approx(-2495.966995, abs=1e-6)
    assert log_f_tail(5000 * one, 2 * one, 1e6 * one) == pytest.approx(-4975.165427, abs=1e-6)


@pytest.mark.parametrize("df", [1, 7, 300, 250_000])
def test_the_continued_fractions_equal_scipy_just_before_it_underflows(df):
    chi = stats.chi2.isf([1e-290], df)
    f = np.geomspace(1.1, 1e4, 20_000)
    f = f[stats.f.sf(f, df, 1e6) < 1e-281][:1]
    dfs = np.array([df], dtype=float)

    assert log_chi_square_tail(chi, dfs) == pytest.approx(math.log(1e-290), rel=1e-9)
    if stats.f.sf(f, df, 1e6).all():
        assert log_f_tail(f, dfs, np.array([1e6])) == pytest.approx(stats.f.logsf(f, df, 1e6), rel=1e-8)


def scipy_test(name, values, classes):
    if name == "chi-square on missing":
        values = values.isna()
    if name.startswith("chi-square"):
        return stats.chi2_contingency(
            pd.crosstab(values.astype(object).fillna("?").astype(str), classes), correction=False
        )
    groups = [group.to_numpy() for _, group in values.dropna().groupby(classes)]
    return stats.f_oneway(*groups) if name == "F" else stats.levene(*groups, center="mean")


@pytest.mark.parametrize("table", ["iris", "wine", "glass", "penguins", "credit_g", "vote", "labor"])
def test_each_statistic_equals_scipys(table):
    frame, target = reference_table(table)
    tree = sqltree.fit(frame, target, method=PAPER, prune=None)

    assert tree.n_leaves > 1
    for node, rows in zip(tree.nodes, rows_by_node(tree, frame), strict=True):
        if node.test and node.test.statistic is not None:
            peer = scipy_test(
                node.test.name, frame[tree.features[node.split.feature]][rows], frame[target][rows]
            )
            assert node.test.statistic == pytest.approx(peer.statistic, rel=1e-8, abs=1e-12)
            assert node.test.p_value == pytest.approx(peer.pvalue, rel=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_feature_is_scipys_most_significant_and_the_cut_is_where_the_densities_meet(seed):
    frame = mixed_table(seed, 3000).dropna()
    tree = sqltree.fit(frame, "y", method=PAPER, priors={0: 0.45, 1: 0.55}, prune=None, max_depth=2)
    weights = np.array([0.45, 0.55]) / frame.y.value_counts().sort_index().to_numpy()

    for node, rows in zip(tree.nodes, rows_by_node(tree, frame), strict=True):
        if node.split:
            here = frame[rows]
            tests = {
                f: scipy_test("chi-square" if f in ("k", "flag") else "F", here[f], here.y)
                for f in tree.features
            }
            assert tree.features[node.split.feature] == min(tests, key=lambda f: tests[f].pvalue)
    cut, by_class = tree.nodes[0].split.breaks[0], frame.groupby("y")[root_feature(tree)]
    densities = weights * by_class.size() * stats.norm.pdf(cut, by_class.mean(), by_class.std())
    assert densities[0] == pytest.approx(densities[1], rel=1e-5)


def test_levene_finds_a_feature_whose_means_agree():
    rng = np.random.default_rng(1)
    y = np.repeat([0, 1], 200)
    half = rng.normal(size=100)
    frame = pd.DataFrame(
        {"noise": rng.normal(size=400), "x": np.r_[half, -half, 3 * half, -3 * half], "y": y}
    )
    tree = sqltree.fit(frame, "y", prune=None, max_depth=1)

    assert (root_feature(tree), tree.nodes[0].test.name) == ("x", "Levene F")
    assert tree.nodes[0].test.statistic == pytest.approx(scipy_test("Levene F", frame.x, frame.y).statistic)


def test_stop_makes_a_leaf_where_nothing_is_significant():
    rng = np.random.default_rng(2)
    noise = pd.DataFrame({"x": rng.normal(size=300), "y": rng.integers(0, 2, 300)})

    assert sqltree.fit(noise, "y", method=sqltree.Quest(stop=True), prune=None).n_leaves == 1
    assert sqltree.fit(noise, "y", prune=None).n_leaves > 1


def test_the_next_feature_is_tried_where_the_best_leaves_a_child_too_small():
    rng = np.random.default_rng(3)
    y = np.r_[np.ones(30), np.zeros(170)].astype(int)
    frame = pd.DataFrame({"rare": np.arange(200) < 6, "x": 0.5 * y + rng.normal(size=200), "y": y})

    assert root_feature(sqltree.fit(frame, "y", prune=None, min_samples_leaf=6)) == "rare"
    assert root_feature(sqltree.fit(frame, "y", prune=None, min_samples_leaf=7)) == "x"


@pytest.mark.parametrize(
    ("x", "y", "threshold"),
    [
        ([1.0, 3.0], [0, 1], 2.0),
        ([1.1, 3.0, 4.0], [0, 1, 1], 1.1),
        ([1.0, 2.0, 4.1], [0, 0, 1], math.nextafter(4.1, 0)),
    ],
)
def test_a_constant_superclass_is_cut_off_at_its_value(x, y, threshold):
    assert fit_tiny(tiny(x=x, y=y)).nodes[0].split.breaks == (threshold,)


def test_a_cluster_far_from_the_tables_centre_keeps_its_statistics_exact():
    rng = np.random.default_rng(4)
    far = np.repeat([0, 1], 400)
    x = rng.normal(size=800)
    frame = pd.DataFrame({"x": x + 1e12 * far, "y": np.where(far, 1 + (x + rng.normal(size=800) > 0), 0)})
    node = sqltree.fit(frame, "y", prune=None, max_depth=2).nodes[2]

    assert node.test.statistic == pytest.approx(
        scipy_test("F", frame.x[400:] - 1e12, frame.y[400:]).statistic, rel=1e-3
    )
