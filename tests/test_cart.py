"""CART against plain searches written here."""

from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LinearRegression
from sklearn.tree import DecisionTreeClassifier, DecisionTreeRegressor

import sqltree
from sqltree import Cart, CostComplexity
from sqltree.builder import builder
from sqltree.model.splits import Cut
from sqltree.splitting import exact
from sqltree.training import table
from tests.helpers import mixed_table, rows_by_node, run_sql, scored, tiny


def gains(criterion, left, total):
    """From each candidate's sums on the left: class weights, or weight and Σy."""
    right = total - left
    if criterion == "squared_error":
        return (
            left[:, 0] * right[:, 0] / total[0] * (left[:, 1] / left[:, 0] - right[:, 1] / right[:, 0]) ** 2
        )
    n_left, n_right = left.sum(axis=1), right.sum(axis=1)
    if criterion == "twoing":
        apart = np.abs(left / n_left[:, None] - right / n_right[:, None]).sum(axis=1)
        return n_left * n_right / total.sum() / 4 * apart**2

    def impurity(counts):
        p = counts / counts.sum(axis=-1, keepdims=True)
        per_row = (
            1 - (p**2).sum(axis=-1) if criterion == "gini" else -(p * np.log2(p + (p <= 0))).sum(axis=-1)
        )
        return counts.sum(axis=-1) * per_row

    return impurity(total) - impurity(left) - impurity(right)


def best_split(frame, features, criterion, min_leaf):
    """(gain, feature, the rows that go left), by trying everything."""
    if criterion == "squared_error":
        y = frame.y.to_numpy() - np.median(frame.y)
        sums = frame.w.to_numpy()[:, None] * np.column_stack([np.ones(len(y)), y / np.abs(y).max()])
    else:
        sums = frame.w.to_numpy()[:, None] * (frame.y.to_numpy()[:, None] == np.unique(frame.y))
    total, best = sums.sum(axis=0), (0, None, None)
    for feature in features:
        x, is_null = frame[feature].to_numpy(), frame[feature].isna().to_numpy()
        if feature == "k":
            x = frame.k.fillna("~").to_numpy()
            levels = sorted(set(x))
            subsets = [s for size in range(1, len(levels)) for s in combinations(levels[1:], size)]
            by_level = {level: sums[x == level].sum(axis=0) for level in levels}
            left = np.array([sum(by_level[level] for level in subset) for subset in subsets])
            rows_of = [lambda s=s, x=x: np.isin(x, s) for s in subsets]
        else:
            values, rank = np.unique(x[~is_null], return_inverse=True)
            running = np.array([np.bincount(rank, column) for column in sums[~is_null].T]).T.cumsum(axis=0)
            ways = [False, True] if is_null.any() else [False]
            left = np.vstack([running + sums[is_null].sum(axis=0) * way for way in ways])
            rows_of = [lambda v=v, w=w, x=x, n=is_null: (x <= v) | (n & w) for w in ways for v in values]
        if not len(left):
            continue
        size = left[:, 0] if criterion == "squared_error" else left.sum(axis=1)
        allowed = np.flatnonzero(np.minimum(size, frame.w.sum() - size) >= min_leaf - 1e-7)
        found = gains(criterion, left[allowed], total)
        if len(found) and found.max() > best[0] * (1 + 1e-9):
            best = found.max(), feature, rows_of[allowed[found.argmax()]]()
    return best, sums


def generated(seed, n_rows):
    rng = np.random.default_rng(seed)
    frame = pd.DataFrame(
        {
            "a": rng.normal(size=n_rows),
            "skewed": rng.lognormal(sigma=3, size=n_rows),
            "tied": rng.normal(size=n_rows).round(2) + 1e9,
            "mostly_zero": rng.exponential(size=n_rows) * (rng.random(n_rows) < 0.2),
            "n": rng.integers(0, 9, n_rows),
            "k": rng.choice(list("pqrstu"), n_rows).astype(object),
        }
    )
    score = frame.a * 0.4 + np.log(frame.skewed) * 0.15 + (frame.tied - 1e9) ** 2 * 0.3 + frame.mostly_zero
    score += 0.08 * frame.n + 0.6 * frame.k.isin(["p", "s"]) + rng.normal(size=n_rows) * 2
    criterion = ["gini", "entropy", "squared_error", "twoing"][seed % 4]
    if criterion == "squared_error":
        scale, offset, step = [(1, 0, 0), (1e-3, 1e9, 0), (1e-200, 0, 0), (1e200, -1e203, 0), (1, 0, 1e9)][
            seed // 4 % 5
        ]
        frame["y"] = score * scale + offset + step * (frame.n > 5)
    else:
        frame["y"] = pd.qcut(score, [2, 3, 5, 9][seed // 4 % 4], labels=False)
    frame["w"] = [np.ones(n_rows), rng.integers(1, 4, n_rows), rng.uniform(0.1, 2, n_rows)][seed % 3]
    if seed % 3 == 2:
        frame["w"] /= frame.w.mean()
    frame.loc[0, "a"] = 1e300
    for column in ["a", "skewed", "k"] if seed % 5 < 3 else []:
        frame.loc[rng.random(n_rows) < 0.15, column] = None
    return frame, criterion


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.slow
def test_the_fast_search_equals_trying_every_split(seed, monkeypatch):
    for module, name in [
        (exact, "_ROWS_WORTH_A_SCAN"),
        (exact, "_SHARE_WORTH_A_SCAN"),
        (builder, "_ROWS_WORTH_SUBTRACTING"),
        (table, "_ROWS_WORTH_A_SKETCH"),
    ]:
        if seed % 7:  # as on a table of millions
            monkeypatch.setattr(module, name, 0)
    frame, criterion = generated(seed, 15_000)
    min_leaf = [1, 40][seed % 2]
    tree = sqltree.fit(
        frame,
        "y",
        **{"count" if seed % 3 == 1 else "weight": "w"},
        method=Cart(criterion=criterion),
        max_depth=4,
        min_samples_leaf=min_leaf,
        prune=None,
    )
    masks = rows_by_node(tree, frame)

    assert tree.n_leaves > 6
    for node, mask in zip(tree.nodes, masks, strict=True):
        assert node.rows == pytest.approx(frame.w[mask].sum())
        if criterion == "squared_error":
            assert node.mean == pytest.approx(
                np.average(frame.y[mask], weights=frame.w[mask]), rel=1e-11, abs=0
            )
        if not node.split:
            continue
        (gain, _, _), sums = best_split(frame[mask], tree.features, criterion, min_leaf)
        goes_left = masks[node.children[0]][mask]
        assert gains(criterion, sums[goes_left].sum(axis=0)[None], sums.sum(axis=0))[0] == pytest.approx(
            gain, rel=1e-8
        )
        x = frame[tree.features[node.split.feature]][mask]
        if isinstance(node.split, Cut) and node.split.breaks and x.dtype == float:
            assert node.split.breaks[0] == pytest.approx(
                (x[goes_left].max() + x[~goes_left].min()) / 2, rel=1e-14
            )


@pytest.mark.parametrize("peer", [DecisionTreeClassifier, DecisionTreeRegressor])
def test_best_first_growth_and_importance_equal_scikit_learns(peer):
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(3000, 4)).astype(np.float32), columns=list("abcd"))
    y = frame.a * frame.b + frame.c + rng.normal(size=3000)
    y = y > 0 if peer is DecisionTreeClassifier else y
    theirs = peer(max_leaf_nodes=13, min_samples_leaf=7, min_samples_split=20).fit(frame, y)
    ours = sqltree.fit(frame.assign(y=y), "y", method="cart", max_leaves=13, prune=None)

    assert ours.predict(frame) == pytest.approx(theirs.predict(frame))
    assert [ours.importances[name] for name in frame] == pytest.approx(theirs.feature_importances_)


@pytest.mark.parametrize(
    "shape", ["skewed", "heavy tails", "mostly zero", "one outlier", "offset and outlier"]
)
def test_bins_follow_the_data(shape):
    rng, n = np.random.default_rng(0), 30_000
    x = {
        "skewed": rng.lognormal(sigma=5, size=n),
        "heavy tails": rng.standard_cauchy(n) ** 3,
        "mostly zero": rng.lognormal(size=n) * (rng.random(n) < 0.1),
        "one outlier": np.append(rng.normal(size=n - 1), 1e300),
        "offset and outlier": np.append(1e12 + rng.normal(size=n - 1), -999),
    }[shape]
    frame = pd.DataFrame({"x": x, "y": x > np.quantile(x[x != 0], 0.37)})
    for max_bins, least in [(255, 0.985), (16, 0.95)]:
        tree = sqltree.fit(frame, "y", method="cart", max_bins=max_bins, max_depth=1, prune=None)
        assert np.mean((tree.predict(frame) == frame.y)[x != 0]) > least


@pytest.mark.parametrize("target", ["class", "quantity"])
@pytest.mark.parametrize("crowd", [0, 3000])
def test_bins_do_not_depend_on_which_rows_come_first(crowd, target):
    """Even bins are tried if the first rows suit them, and a later crowd of like values must undo that."""
    rng = np.random.default_rng(0)
    x = np.append(rng.random(27_000), rng.normal(0.6, 1e-4, crowd))
    frame = pd.DataFrame({"x": x, "y": (x > 0.60005) + (x > 0.3) * (1.5 if target == "quantity" else 2)})
    in_order, by_size = (
        sqltree.fit(rows, "y", max_bins=255, max_depth=2, prune=None).to_sql(output="leaf")
        for rows in (frame, frame.sort_values("x"))
    )

    assert in_order == by_size


def test_the_holdout_does_not_depend_on_which_rows_come_first():
    rng = np.random.default_rng(0)
    frame = pd.DataFrame({"a": rng.normal(size=24_000), "t": rng.standard_t(8, 24_000)})
    frame["y"] = frame.a + rng.normal(size=24_000)
    in_order, by_size = (sqltree.fit(rows, "y", max_depth=3) for rows in (frame, frame.sort_values("a")))

    assert in_order.to_sql(output="leaf") == by_size.to_sql(output="leaf")


def test_with_a_bin_for_each_value_the_binned_tree_is_the_exact_one():
    frame = mixed_table(0, 2000).assign(a=lambda f: np.exp(3 * f.a.round(1)))

    assert (
        sqltree.fit(frame, "y", max_bins=255, prune=None).to_sql()
        == sqltree.fit(frame, "y", method="cart", prune=None).to_sql()
    )


def test_thousands_of_categories_win_only_on_merit():
    rng, n = np.random.default_rng(0), 40_000
    frame = pd.DataFrame(
        {
            "noise": rng.integers(0, 2000, n).astype(str),
            "shop": rng.integers(0, 2000, n),
            "x": rng.normal(size=n),
        }
    )
    frame["y"] = 0.1 * frame.x + rng.normal(size=n)

    def root(frame, **options):
        tree = sqltree.fit(frame, "y", categorical="shop", max_depth=1, prune=None, **options)
        return tree.features[tree.nodes[0].split.feature]

    assert root(frame, method=Cart(guards=False)) != "x"
    assert root(frame) == "x"
    assert root(frame.assign(y=frame.y + frame.shop % 2)) == "shop"


@pytest.mark.parametrize("prune", [CostComplexity(folds=4), CostComplexity(holdout=0.3), "rep"])
def test_a_pruned_regression_has_the_means_of_all_rows(prune):
    frame = mixed_table(1, 1500).assign(
        y=lambda f: 1e6 + 3 * (f.a > 0) + f.n + np.random.default_rng(0).normal(size=1500)
    )
    tree = sqltree.fit(frame, "y", prune=prune)

    assert 8 <= tree.n_leaves < 60
    for node, mask in zip(tree.nodes, rows_by_node(tree, frame), strict=True):
        assert (node.rows, node.deviation) == pytest.approx((mask.sum(), frame.y[mask].std(ddof=0)))
        assert node.mean == pytest.approx(frame.y[mask].mean(), rel=1e-13)


def test_a_regressions_validation_risk_is_that_of_the_held_out_rows():
    frame = mixed_table(2, 900).assign(y=lambda f: f.a**2 + f.n, id=np.arange(900))
    mixed = (frame.id * 48271 + 11) % 2147483647  # the documented draw
    is_held = (mixed * mixed + 7) % 2147483647 % 10_000 < 3000
    steps = sqltree.fit(frame, "y", key="id", max_depth=3, prune=CostComplexity(holdout=0.3)).pruning_table

    for step in steps:
        grown = sqltree.fit(
            frame[~is_held], "y", key="id", max_depth=3, prune=CostComplexity(cp=step.cp * 1.00001)
        )
        losses = (grown.predict(frame[is_held]) - frame.y[is_held]) ** 2
        assert step.leaves == grown.n_leaves
        assert (step.validation_risk, step.standard_error) == pytest.approx(
            (losses.mean(), losses.sem(ddof=0))
        )


def test_a_constant_leaf_predicts_its_value_exactly():
    frame = tiny(x=[1, 2, 3], y=[0.1, 1e9 + 0.3, 1e-7])

    assert scored(sqltree.fit(frame, "y", prune=None), frame) == list(frame.y)


def test_each_linear_leaf_is_the_least_squares_fit_of_its_rows():
    frame = mixed_table(3, 3000).assign(big=lambda f: 1e9 + np.arange(3000) % 17)
    noise = np.random.default_rng(0).normal(size=3000) * 0.1
    frame["y"] = (
        np.where(frame.flag, 50 + 2 * frame.a, frame.b.fillna(1) - 3 * frame.n) + frame.big % 1e9 / 9 + noise
    )
    tree = sqltree.fit(frame, "y", method=Cart(leaves="linear"), max_depth=2, prune=None)
    numbers = frame[["a", "b", "n", "big"]].pipe(lambda f: f - f.mean()).fillna(0)

    assert run_sql(tree.to_sql(), frame) == pytest.approx(tree.predict(frame), rel=1e-12)
    for _, rows in numbers.groupby(tree.apply(frame)):
        theirs = LinearRegression().fit(rows, frame.y[rows.index]).predict(rows)
        assert tree.predict(frame.loc[rows.index]) == pytest.approx(
            theirs.clip(frame.y[rows.index].min(), frame.y[rows.index].max()), abs=1e-5
        )


def test_linear_leaves_are_pruned_by_their_equations():
    frame = mixed_table(4, 2000).assign(y=lambda f: np.where(f.flag, 50 + 2 * f.a, 1 - 3 * f.n))
    rules = sqltree.fit(frame, "y", method=Cart(leaves="linear"), features=["a", "n", "flag"]).rules()

    assert [rule.description for rule in rules] == ["flag = false", "flag = true"]
    assert rules[1].equation.startswith("50 + 2 × a")


@pytest.mark.parametrize("method", ["quest", "cart", "c45", "chaid"])
def test_imputing_and_dropping_equal_doing_so_first(method):
    frame = mixed_table(5, 800)
    filled = frame.fillna({"b": frame.b.mean(), "k": frame.k.mode()[0]})
    options = {"method": method, "prune": None, "max_depth": 4}
    imputed, dropped = (sqltree.fit(frame, "y", missing=policy, **options) for policy in ("impute", "drop"))

    assert scored(imputed, frame) == list(sqltree.fit(filled, "y", **options).predict(filled))
    assert list(dropped.apply(filled)) == list(sqltree.fit(frame.dropna(), "y", **options).apply(filled))
    assert f"Left out {frame.isna().any(axis=1).sum()} of 800" in dropped.notices[-1]


def test_an_exhaustive_quest_cut_finds_a_sharp_threshold():
    amount = np.random.default_rng(0).lognormal(6.5, 1, 5000).round(2)
    frame = pd.DataFrame({"amount": amount, "y": amount > 1000})
    [threshold] = sqltree.fit(frame, "y", method=sqltree.Quest(cut="exhaustive")).nodes[0].split.breaks

    assert threshold == pytest.approx((amount[amount <= 1000].max() + amount[amount > 1000].min()) / 2)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"target": "a", "method": "quest"}, "QUEST predicts classes.*'cart' or 'chaid'"),
        ({"target": "a", "prune": "ebp"}, "not defined for a quantity. Use prune='ccp' or 'rep'"),
        ({"target": "a", "priors": "equal"}, "for classes"),
        ({"target": "a", "method": Cart(criterion="gini")}, "Use 'squared_error'"),
        ({"target": "k", "task": "regression"}, "Regression needs a number"),
        ({"method": "quest", "max_bins": 16}, "'cart' does"),
        ({"method": "cart", "missing": "fractional"}, "use method 'c45'"),
        ({"method": "id3", "missing": "surrogate"}, "use method 'quest' or 'cart'"),
        ({"method": "c45", "priors": "equal"}, "'quest' or 'cart' does"),
        ({"prune": "pep", "costs": {(0, 1): 2}}, "not defined for priors or costs"),
    ],
)
def test_a_refusal_names_what_would_work(options, message):
    with pytest.raises(sqltree.SqlTreeError, match=message):
        sqltree.fit(mixed_table(0, 100), **{"target": "y"} | options)
