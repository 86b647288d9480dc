"""A weight's scale changes nothing, and noise stays noise however it is weighted or repeated."""

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import sqltree
from sqltree import SqlTreeError
from tests.helpers import mixed_table, noise_table, public_table, rows_by_node

TITANIC = public_table("datasets", "Titanic")
PASSENGERS = TITANIC.loc[TITANIC.index.repeat(TITANIC.Freq)].drop(columns="Freq")


@pytest.mark.parametrize("shift", [0, 0.5])
@pytest.mark.parametrize("method", [None, "chaid"])
def test_survey_weights_on_noise_give_one_leaf(shift, method):
    rng = np.random.default_rng(0)
    frame = noise_table(rng, 1000).assign(w=rng.integers(50, 3000, 1000) + shift)

    assert sqltree.fit(frame, "y", weight="w", method=method).n_leaves == 1


@pytest.mark.parametrize("seed", range(10))
@pytest.mark.slow
def test_the_scale_and_the_order_of_weights_change_nothing(seed):
    rng, n_rows = np.random.default_rng(seed), 12_000 if seed == 5 else 500
    frame = PASSENGERS.rename(columns={"Survived": "y"}) if seed == 6 else mixed_table(seed, n_rows)
    weights = rng.integers(1, 3000, len(frame)) if seed % 2 else rng.lognormal(size=len(frame))
    frame = frame.assign(w=weights, n_cases=rng.integers(1, 4, len(frame)))
    options = [
        *({"method": method} for method in ("quest", "cart", "c45", "id3", "chaid")),
        *({}, {}, {"target": "a"}, {"max_bins": 64}, {"count": "n_cases"}),
    ][seed]
    options = {"target": "y", "weight": "w", "exclude": "n_cases", "max_depth": 4} | options
    first, *others = (
        sqltree.fit(frame.assign(w=weights * scale).sample(frac=1, random_state=order), **options)
        for order, scale in enumerate([1, 1e3, 1 / weights.sum(), 1e-200, 1e303])
    )

    assert first.n_leaves > 1
    for other in others:
        assert other.to_sql(output="leaf") == first.to_sql(output="leaf")
        assert [node.rows for node in other.nodes] == pytest.approx([node.rows for node in first.nodes])


def test_the_scale_of_weights_changes_no_segment():
    frame = mixed_table(0, 200).assign(w=np.arange(200) % 7 + 1)
    first, second = (sqltree.cluster(frame.assign(w=frame.w * scale), weight="w") for scale in (1, 0.37))

    assert str(first) == str(second)


REPEATS = {
    "thrice": lambda frame, rng: pd.concat([frame] * 3),
    "forty times": lambda frame, rng: pd.concat([frame] * 40),
    "joined": lambda frame, rng: frame.loc[frame.index.repeat(rng.integers(1, 9, len(frame)))],
    "resampled": lambda frame, rng: frame.sample(1500, replace=True, random_state=0),
    "oversampled": lambda frame, rng: pd.concat([frame[frame.y <= 0], *[frame[frame.y > 0][:20]] * 12]),
    "weighted too": lambda frame, rng: pd.concat([frame] * 3).assign(w=rng.integers(50, 3000, 1500)),
}


@pytest.mark.parametrize("way", REPEATS)
@pytest.mark.parametrize("shape", ["numbers", "flags", "grid"])
@pytest.mark.slow
def test_repeated_noise_gives_a_tiny_tree(way, shape):
    for quantity in (False, True):
        rng = np.random.default_rng(0)
        frame = REPEATS[way](noise_table(rng, 500, shape, quantity), rng)

        assert sqltree.fit(frame, "y", weight="w" if "w" in frame else None, max_depth=8).n_leaves <= 3


def test_repeated_rows_keep_their_signal():
    frame, test = mixed_table(0, 600), mixed_table(1, 5000)
    once, thrice = (sqltree.evaluate(sqltree.fit(pd.concat([frame] * n), "y"), test) for n in (1, 3))

    assert thrice.brier < once.brier + 0.01


def test_rows_that_repeat_by_chance_validate_well():
    tree = sqltree.fit(PASSENGERS, "Survived")
    best = TITANIC.groupby(["Class", "Sex", "Age"]).Freq.max().sum() / 2201

    assert sqltree.evaluate(tree, PASSENGERS).accuracy > best - 0.01
    assert tree.pruning_table[tree.model.pruning.chosen].validation_risk < 0.75 * tree.pruning_table[0].risk


@pytest.mark.parametrize("features", [["k"], ["k", "group"], ["row", "column"]])
def test_many_small_categories_are_learnt_from_their_repeats(features):
    rng = np.random.default_rng(0)
    cell = rng.integers(0, 144, 3000)
    frame = pd.DataFrame({"k": cell, "group": cell % 5, "row": cell // 12, "column": cell % 12}).astype(str)
    rates = np.where(rng.random(144) < 0.5, *([0.15, 0.85] if "group" in features else [0, 1]))
    frame["y"] = rng.random(3000) < rates[cell]

    tree = sqltree.fit(frame, "y", features=features, method="cart")
    assert np.mean(tree.predict(frame) == (rates[cell] > 0.5)) > 0.95


def test_an_aggregated_table_gives_the_tree_of_its_cases(cli):
    tree = sqltree.fit(TITANIC, "Survived", count="Freq")
    TITANIC.to_csv("t.csv", index=False)

    assert str(tree) == str(sqltree.fit(PASSENGERS, "Survived"))
    assert cli("fit", "t.csv", "--target", "Survived", "--count", "Freq").out == f"{tree}\n"
    assert str(sqltree.evaluate(tree, TITANIC)) == str(sqltree.evaluate(tree, PASSENGERS))


def test_an_aggregated_table_with_a_weight_is_pointed_to_count():
    with pytest.raises(SqlTreeError, match=r"looks aggregated.*'Freq'.*count"):
        sqltree.fit(TITANIC, "Survived", weight="Freq")
    with pytest.raises(SqlTreeError, match=r"has fractions.*weight"):
        sqltree.fit(TITANIC.assign(Freq=TITANIC.Freq / 2), "Survived", count="Freq")


def test_a_weight_applies_to_each_of_a_rows_cases():
    rng = np.random.default_rng(0)
    frame = mixed_table(0, 300).assign(w=rng.lognormal(size=300), cases=rng.integers(1, 5, 300))
    tree = sqltree.fit(frame, "y", weight="w", count="cases")
    total = frame.w * frame.cases / np.average(frame.w, weights=frame.cases)

    assert str(tree) == str(
        sqltree.fit(frame.loc[frame.index.repeat(frame.cases)], "y", weight="w", exclude="cases")
    )
    assert [node.rows for node in tree.nodes] == pytest.approx(
        [total[rows].sum() for rows in rows_by_node(tree, frame)]
    )


def test_chaid_divides_its_statistic_by_the_design_effect():
    frame = mixed_table(0, 2000).assign(w=np.random.default_rng(0).lognormal(size=2000))
    w = frame.w / frame.w.mean()
    table = w.groupby([frame.flag, frame.y]).sum().unstack()
    tree = sqltree.fit(frame, "y", weight="w", method="chaid", features="flag")

    expected = stats.chi2_contingency(table, correction=False).statistic / np.mean(w**2)
    assert tree.nodes[0].test.statistic == pytest.approx(expected)
