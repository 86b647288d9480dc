"""Every method decides from statistics alone. No test here opens a database."""

import duckdb
import numpy as np
import pytest
from scipy import stats
from sklearn.datasets import load_iris
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

from sqltree import C45, Cart, Chaid, CostComplexity, Id3, Quest
from sqltree.methods.clustering import Clusterer
from sqltree.model.nodes import Node
from sqltree.model.splits import Cut
from sqltree.pruning.grown_tree import GrownTree
from sqltree.splitting import exact
from sqltree.splitting.constraints import SplitConstraints
from sqltree.targets.multiple import MultipleTargets
from tests.array_statistics import ArrayStatistics, classes, quantity

IRIS, SPECIES = load_iris(return_X_y=True)
# Quinlan's fourteen Saturday mornings. Outlook is sunny, overcast or rain.
OUTLOOK = np.array([0, 0, 1, 2, 2, 2, 1, 0, 0, 2, 0, 1, 1, 2])
HUMIDITY = np.array([85, 90, 78, 96, 80, 70, 65, 95, 70, 80, 70, 90, 75, 80.0])
WINDY = np.array([0, 1, 0, 0, 0, 1, 1, 0, 0, 0, 1, 1, 0, 1])
PLAY = np.array([0, 0, 1, 1, 1, 0, 1, 0, 1, 1, 1, 1, 1, 0])


@pytest.fixture(autouse=True)
def _no_database(monkeypatch):
    monkeypatch.delattr(duckdb, "connect")


def choose(method, columns, target_and_sums, min_leaf=1, **options):
    target, row_sums = target_and_sums
    return method.choose(ArrayStatistics(columns, row_sums, **options), target, SplitConstraints(min_leaf))


@pytest.mark.parametrize("n_classes", [None, 2, 4, 7])
@pytest.mark.parametrize("zooms", [False, True])
def test_cart_finds_scikit_learns_cut_in_each_node(n_classes, zooms, monkeypatch):
    if zooms:
        monkeypatch.setattr(exact, "_ROWS_WORTH_A_SCAN", 0)
    rng = np.random.default_rng(0)
    x, node = rng.normal(size=(3000, 3)), rng.integers(0, 3, 3000)
    y = x[np.arange(3000), node] + rng.normal(size=3000)
    if n_classes:
        y = np.digitize(y, np.linspace(-2, 2, n_classes + 1)[1:-1])
    kind, peer = (classes, DecisionTreeClassifier) if n_classes else (quantity, DecisionTreeRegressor)

    for k, best in enumerate(choose(Cart(), x.T, kind(y), min_leaf=30, node=node, n_bins=4)):
        stump = peer(max_depth=1, min_samples_leaf=30).fit(x[node == k], y[node == k]).tree_
        assert best.split.feature == stump.feature[0]
        assert best.split.breaks == pytest.approx([stump.threshold[0]], abs=1e-5)


def test_quest_cuts_iris_where_loh_and_shih_do():
    [best] = choose(Quest(guards=False), IRIS.T, classes(SPECIES))

    assert (best.split.feature, best.split.breaks) == (2, pytest.approx([2.1], abs=0.005))
    assert best.test.statistic == pytest.approx(stats.f_oneway(*np.split(IRIS[:, 2], 3)).statistic)


def test_quest_sees_a_difference_of_spread():
    y, z = np.arange(400) % 2, np.random.default_rng(0).normal(size=(2, 400))
    z[1] *= 1 + 2 * y
    [best] = choose(Quest(), z, classes(y))

    assert best.split.feature == 1
    assert best.test.statistic == pytest.approx(stats.levene(z[1, ::2], z[1, 1::2], center="mean").statistic)


def test_id3_gains_quinlans_bits():
    [best] = choose(Id3(), [WINDY, OUTLOOK], classes(PLAY))

    assert (best.split.feature, best.split.groups) == (1, ((0,), (1,), (2,)))
    assert best.gain / 14 == pytest.approx(0.246, abs=1e-3)


def test_c45_grows_the_second_level_of_quinlans_tree():
    sunny, overcast, rain = choose(C45(), [WINDY, HUMIDITY], classes(PLAY), min_leaf=2, node=OUTLOOK)

    assert (sunny.split.feature, sunny.split.breaks) == (1, ((70 + 85) / 2,))
    assert overcast is None
    assert rain.split.feature == 0


def test_chaid_merges_the_categories_that_are_alike():
    k = np.arange(400) % 4
    y = (np.arange(400) // 4 < np.array([20, 70, 22, 71])[k]).astype(int)
    [best] = choose(Chaid(), [k], classes(y))
    peer = stats.chi2_contingency([[158, 42], [59, 141]], correction=False)

    assert best.split.groups == ((0, 2), (1, 3))
    assert best.test.p_value == pytest.approx(
        7 * peer.pvalue, abs=0, rel=1e-6
    )  # 7 ways to make two groups of four


def test_the_clustering_finds_the_cut_of_least_absolute_deviation():
    def deviation(rows):
        return abs(rows - rows.mean(axis=0)).sum(axis=0)

    def gain(goes_left):
        return np.mean(1 - (deviation(IRIS[goes_left]) + deviation(IRIS[~goes_left])) / deviation(IRIS))

    method = Clusterer(n_targets=4, n_rows=150, n_features=4, absolute=True, by_root=False, min_gain=None)
    target = MultipleTargets(dict.fromkeys(range(4), 1.0), {})
    [best] = choose(method, IRIS.T, (target, np.ones((1, 150))), n_bins=150, is_exact=False)
    most = max(gain(x <= value) for x in IRIS.T for value in np.unique(x)[:-1])

    assert gain(IRIS[:, best.split.feature] <= best.split.breaks[0]) == pytest.approx(most)
    assert best.gain / 150 == pytest.approx(most)


def test_cost_complexity_gives_scikit_learns_path():
    peer = DecisionTreeClassifier(random_state=0).fit(IRIS, SPECIES)
    grown = peer.tree_
    nodes = tuple(
        Node(n, tuple(n * shares), split=Cut(0, (0,), 0), children=(left, right))
        if left > 0
        else Node(n, tuple(n * shares))
        for n, [shares], left, right in zip(
            grown.weighted_n_node_samples, grown.value, grown.children_left, grown.children_right, strict=True
        )
    )
    tree = GrownTree(classes(SPECIES)[0], nodes, np.zeros((len(nodes), 0)), np.empty(0, int))
    _, pruning = CostComplexity(cp=0).prune([tree], reroute=None)

    assert [step.risk for step in reversed(pruning.steps)] == pytest.approx(
        peer.cost_complexity_pruning_path(IRIS, SPECIES).impurities
    )
