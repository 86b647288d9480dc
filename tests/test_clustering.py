from itertools import combinations

import numpy as np
import pandas as pd
import pytest

import sqltree
from sqltree import SqlTreeError
from sqltree.methods import clustering
from tests.helpers import mixed_table, reference_table, rows_by_node, run_sql, tiny


def dispersion(values, weights, kind):
    known = values.notna().to_numpy()
    values, weights = values[known].to_numpy(), weights[known]
    if not len(values):
        return 0.0
    if values.dtype.kind not in "fi":
        return weights.sum() - sum(weights[values == v].sum() ** 2 for v in set(values)) / weights.sum()
    distance = np.abs(values - np.average(values, weights=weights)) * (np.ptp(values) > 0)
    return weights @ distance ** (2 if kind == "variance" else 1)


def splits(column):
    """Every way to part the rows by one feature, as a mask of one side."""
    is_null = column.isna().to_numpy()
    if column.dtype.kind in "fi":
        return [
            (column <= v).to_numpy() | (is_null & way)
            for v in np.unique(column.dropna())
            for way in {False, is_null.any()}
        ]
    x = column.astype(str).fillna("~").to_numpy()
    return [
        np.isin(x, subset)
        for size in range(1, len(set(x)))
        for subset in combinations(sorted(set(x))[1:], size)
    ]


def brute_force(frame, features, targets, n_leaves, kind="absolute", normalize="node"):
    """The segments, as sets of rows, and the share of the dispersion explained at each number of them."""
    w, shares = frame.w.to_numpy(), np.array(list(targets.values())) / sum(targets.values())

    def spread(rows):
        return np.array([dispersion(frame[name].iloc[rows], w[rows], kind) for name in targets])

    def relative(fall, whole):
        return shares @ np.divide(fall, whole, out=np.zeros(len(whole)), where=whole > 0)

    def best(rows):
        own, found = spread(rows), []
        for side in (side for name in features for side in splits(frame[name].iloc[rows])):
            if min(w[rows[side]].sum(), w[rows[~side]].sum()) >= 5:
                fall = own - spread(rows[side]) - spread(rows[~side])
                found.append(
                    (relative(fall, root if normalize == "root" else own), relative(fall, root), side)
                )
        gain, explains, side = max(found, key=lambda candidate: candidate[0], default=(0, 0, None))
        return (explains, [rows[side], rows[~side]]) if gain >= 0.01 else (-np.inf, [rows])

    root = spread(everything := np.arange(len(frame)))
    leaves, explained = [best(everything)], [0.0]
    while len(leaves) < n_leaves and (chosen := max(leaves, key=lambda leaf: leaf[0]))[0] > -np.inf:
        leaves = [leaf for leaf in leaves if leaf is not chosen] + list(map(best, chosen[1]))
        explained.append(explained[-1] + chosen[0])
    return {frozenset(np.concatenate(parts)) for _, parts in leaves}, explained


def segments_of(tree, frame):
    return {frozenset(rows) for rows in frame.groupby(tree.predict(frame)).indices.values()}


@pytest.mark.parametrize("seed", range(8))
def test_a_small_table_gets_the_best_splits(seed):
    rng = np.random.default_rng(seed)
    frame = mixed_table(seed, 50).assign(
        w=rng.integers(1, 4, 50) if seed % 2 else 1, a=lambda f: f.a.round(1)
    )
    features = ["a", "b", "n", "k", "flag"] if seed < 4 else ["n", "b", "k"]
    targets = dict.fromkeys(features, 1) if seed < 4 else {"a": 2, "flag": 1, "b": 0.5}
    options = [{}, {}, {"dispersion": "variance"}, {"normalize": "root"}][seed % 4]
    tree = sqltree.cluster(
        frame, features=features, targets=None if seed < 4 else list(targets), target_weights=targets,
        count="w", max_leaves=4, min_samples_leaf=5, min_samples_split=10, **options,
    )  # fmt: skip
    expected, explained = brute_force(
        frame, features, targets, 4, options.get("dispersion"), options.get("normalize")
    )

    assert tree.explained == pytest.approx(explained)
    assert segments_of(tree, frame) == expected
    assert run_sql(tree.to_sql(), frame) == list(tree.predict(frame))


def test_iris():
    frame, species = reference_table("iris")
    tree = sqltree.cluster(frame, exclude=species, max_leaves=3)
    measures, masks = frame.drop(columns=species), rows_by_node(tree, frame)

    def gain(index):
        own, *children = (
            np.abs(measures[masks[i]] - measures[masks[i]].mean()).sum()
            for i in (index, *tree.nodes[index].children)
        )
        return ((own - sum(children)) / own).mean()

    assert [(r.description, r.rows) for r in tree.rules()] == [
        ("petal_length <= 2.45", 50),
        ("2.45 < petal_length <= 5.05", 58),
        ("petal_length > 5.05", 42),
    ]
    assert (gain(0), gain(2)) == pytest.approx((0.460283, 0.264352), abs=5e-7)
    assert tree.explained[1] == pytest.approx(0.460283, abs=5e-7)


@pytest.mark.parametrize("n_rows", [300, 30_000])
def test_rescaling_a_column_changes_nothing(n_rows):
    frame = mixed_table(0, n_rows).assign(n=lambda f: f.n * 1.0, a=lambda f: f.a + 3 * f.flag)
    rescaled = frame.assign(a=frame.a * 1e7 + 1e9, b=frame.b / 977, n=frame.n * 3.3)

    assert list(sqltree.cluster(frame).predict(frame)) == list(sqltree.cluster(rescaled).predict(rescaled))


def test_on_a_large_table_the_chosen_splits_are_scored_exactly(monkeypatch):
    monkeypatch.setattr(clustering, "_VISITS_OTHERWISE", 0)
    frame = mixed_table(1, 6000).drop(columns="y")
    frame["shop"] = (frame.n * 20 + np.random.default_rng(0).integers(0, 60, 6000)).astype(str)
    tree, w = sqltree.cluster(frame), np.ones(6000)
    leaf = tree.predict(frame)
    kept = [
        sum(dispersion(frame[name][leaf == k], w[leaf == k], "absolute") for k in set(leaf))
        / dispersion(frame[name], w, "absolute")
        for name in frame
    ]

    assert tree.n_leaves == 8
    assert tree.explained[-1] == pytest.approx(1 - np.mean(kept))


def test_profiles_and_predictions_are_those_of_a_group_by():
    frame = mixed_table(2, 500).assign(day=lambda f: pd.Timestamp("2024-01-01") + pd.to_timedelta(f.n, "D"))
    tree = sqltree.cluster(frame, targets=["a", "k", "day"], max_leaves=3)
    groups = frame.groupby(tree.predict(frame))

    assert tree.features == ["b", "n", "flag", "y"]
    assert tree.predict(frame, target="a") == pytest.approx(groups.a.transform("mean"))
    assert list(tree.predict(frame, target="k")) == list(groups.k.transform(lambda k: k.mode()[0]))
    for target in ("a", "k", "day"):
        assert run_sql(tree.to_sql(target=target), frame) == list(tree.predict(frame, target=target))
    for segment, (_, rows) in zip(tree.segments(), groups, strict=True):
        profile = {contrast.column: contrast for contrast in segment.profile}
        assert (segment.rows, segment.share) == (len(rows), len(rows) / 500)
        assert (profile["b"].value, profile["b"].baseline) == pytest.approx((rows.b.mean(), frame.b.mean()))
        assert profile["b"].missing == pytest.approx(rows.b.isna().mean())
        assert profile["flag"].value[False] == pytest.approx(1 - rows.flag.mean())
        assert segment.profile[0].column in ("n", "day", "y")


def test_another_period_shows_how_sizes_and_profiles_moved():
    before = mixed_table(3, 1000)
    after = mixed_table(4, 800).assign(b=lambda f: f.b + 5, k=lambda f: f.k.replace("p", "new"))
    tree = sqltree.cluster(before, features=["n", "flag"], targets=["n", "b", "k"], max_leaves=3)
    found = sqltree.evaluate(tree, after)

    for shift, (_, rows) in zip(found.leaves, after.groupby(tree.predict(after)), strict=True):
        assert (shift.rows, shift.profile[0].column) == (len(rows), "b")
        assert shift.profile[0].value == pytest.approx(rows.b.mean())
    assert "in training" in str(found)


@pytest.mark.parametrize(
    ("frame", "options", "reason"),
    [
        (tiny(a=[1, 1], k="xx"), {}, "no feature varies"),
        (tiny(times=2, a=[1, 2, 3]), {}, "a split needs 20 rows"),
        (tiny(a=[1, 1, 2, 2], b=[1, 2, 1, 2]), {"targets": "b"}, "min_gain"),
        (tiny(a=[1, 2], b=[3, 3]), {"targets": "b"}, "min_gain"),
    ],
)
def test_nothing_to_split_gives_one_segment_and_says_why(frame, options, reason):
    tree = sqltree.cluster(frame, **options)

    assert (tree.to_sql(), len(tree.segments())) == ("1", 1)
    assert reason in tree.notices[-1]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"targets": ["flags"]}, "Did you mean 'flag'"),
        ({"target_weights": {"a": -1}}, "weight of target 'a' must be a number of at least 0"),
        ({"targets": ["a", "b"], "target_weights": [0, 0]}, "Every target has the weight 0"),
        ({"targets": ["a"], "target_weights": {"b": 1}}, "not among the targets"),
        ({"weight": "a"}, "negative"),
        ({"dispersion": "absolut"}, "Did you mean 'absolute'"),
    ],
)
def test_bad_options(options, message):
    with pytest.raises(SqlTreeError, match=message):
        sqltree.cluster(mixed_table(0, 100), **options)
