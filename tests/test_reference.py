"""The trees of rpart, scikit-learn, Weka and the CHAID package, on public tables."""

import json

import numpy as np
import pytest

import sqltree
from sqltree.model.splits import Cut
from tests.helpers import REFERENCE_FOLDERS, reference_file, reference_table, rows_by_node

CASES = sorted({path.stem for folder in REFERENCE_FOLDERS for path in folder.glob("expected/*.json")})


def cases(peer):
    return [case for case in CASES if case.partition(".")[2].startswith(peer)]


def fitted(case, **options):
    """The peer's result, the rows, and our tree."""
    expected = json.loads(reference_file(f"expected/{case}.json").read_text())
    frame, _ = reference_table(case.partition(".")[0])
    options = {
        name: value(expected["options"]) if callable(value) else value for name, value in options.items()
    }
    features = [feature["name"] for feature in expected["features"]]
    if options.get("missing") == "surrogate":
        frame = frame.assign(used=frame[features].notna().any(axis=1) * 1)  # rpart drops the others
        options["weight"] = "used"
    tree = sqltree.fit(frame, expected["target"], features=features, task=expected["task"], **options)
    return expected, frame, tree


def matched(tree, theirs, index=0):
    """Pairs of nodes, down to any tie. On the way, their sizes and splits are compared."""
    ours = tree.nodes[index]
    assert ours.rows == pytest.approx(theirs["n"], abs=1e-6)
    if "counts" in theirs:
        assert ours.counts == pytest.approx([theirs["counts"].get(c, 0) for c in tree.classes], abs=1e-6)
    else:
        assert ours.mean == pytest.approx(theirs["mean"])
    if theirs.get("tie"):
        return
    assert bool(ours.split) == ("split" in theirs)
    if not ours.split:
        yield ours, theirs, None
        return
    split, column = theirs["split"], tree.model.features[ours.split.feature]
    assert column.name == split["column"]
    if isinstance(ours.split, Cut):
        # An integer column's threshold is the integer below, and scikit-learn's are single-precision.
        threshold = (
            split["threshold"]
            if column.kind == "float"
            else np.ceil(split["threshold"] + (split["op"] == "<=") * 1e-6) - 1
        )
        assert ours.split.breaks[0] in (pytest.approx(threshold, rel=1e-6), split["threshold"])
        order = [0, 1]
    else:
        groups = [{column.levels[code] for code in group} for group in ours.split.groups]
        if ours.split.saw_missing:
            groups[ours.split.missing].add(None)
        filled = [set(g) for g, child in zip(split["groups"], theirs["children"], strict=True) if child["n"]]
        assert sorted(map(groups.index, filled)) == list(range(len(groups)))
        order = list(map(groups.index, filled))
    yield ours, theirs, order
    for position, child in zip(order, [c for c in theirs["children"] if c["n"]], strict=True):
        yield from matched(tree, child, ours.children[position])


def check_predictions(tree, frame, expected):
    """All the rows in leaves without a tie between classes, if the peer's tree has no tie."""
    if not expected["ties"]["tree_stable"]:
        return
    ours, theirs = tree.predict(frame), np.array(expected["predictions"])
    if expected["task"] == "regression":
        assert ours == pytest.approx(theirs)
    else:
        top = np.sort(tree.predict_proba(frame), axis=1)[:, -2:]
        assert list(ours[top[:, 0] < top[:, 1]]) == list(theirs[top[:, 0] < top[:, 1]])


# rpart counts rows where we count weight, so the weighted case is checked by brute force in test_cart.py.
@pytest.mark.parametrize("case", [case for case in cases("rpart") if "weighted" not in case])
def test_rpart(case):
    expected, frame, tree = fitted(
        case,
        method=lambda o: sqltree.Cart(criterion={"information": "entropy"}.get(o.get("split"))),
        missing="surrogate",
        min_samples_split=20,
        min_samples_leaf=7,
        max_depth=30,
        prune=sqltree.CostComplexity(cp=0.01, loss="error"),
        priors=lambda o: o.get("prior"),
        costs=lambda o: o.get("loss"),
    )
    for ours, theirs, _ in matched(tree, expected["tree"]):
        found = [(tree.features[s.split.feature], s.agreement, s.adjusted) for s in ours.surrogates]
        wanted = [
            (s["column"], pytest.approx(s["agree"]), pytest.approx(s["adj"]))
            for s in theirs.get("surrogates", [])
        ]
        # rpart drops a nominal surrogate that sends fewer than two rows the other way.
        kept = [
            s
            for s, own in zip(found, ours.surrogates, strict=True)
            if s in wanted or isinstance(own.split, Cut)
        ]
        assert kept == wanted[: len(kept)]
        assert len(kept) == len(wanted) or len(found) == 5
    check_predictions(tree, frame, expected)
    if expected["ties"]["tree_stable"] and not case.startswith(
        "credit_g"
    ):  # there rpart's table is approximate
        root_risk = tree.pruning_table[0].risk
        assert [(s.cp, s.leaves - 1, s.risk / root_risk) for s in tree.pruning_table] == [
            pytest.approx((row["cp"], row["nsplit"], row["rel_error"])) for row in expected["cp_table"]
        ]


@pytest.mark.parametrize("case", ["iris.rpart_gini", "cpu.rpart_anova"])
def test_rparts_importance(case):
    expected, _, tree = fitted(
        case, method="cart", missing="surrogate", prune=sqltree.CostComplexity(cp=0.01, loss="error")
    )
    theirs = expected["variable_importance"]

    assert {name: share for name, share in tree.importances.items() if share} == pytest.approx(
        {name: value / sum(theirs.values()) for name, value in theirs.items()}
    )


@pytest.mark.parametrize("case", cases("sklearn"))
def test_scikit_learn(case):
    options = {
        "method": lambda o: sqltree.Cart(criterion=o["criterion"]),
        "max_depth": lambda o: o["max_depth"],
        "min_samples_leaf": lambda o: o["min_samples_leaf"],
        "min_samples_split": 2,
    }
    expected, frame, tree = fitted(case, prune=None, **options)

    assert list(matched(tree, expected["tree"])) or expected["tree"].get("tie")
    check_predictions(tree, frame, expected)
    if expected["ties"].get("ccp_path_stable"):
        loss, unit = ("log", np.log(2)) if "entropy" in case else (None, 1)  # their entropy is in bits
        steps = fitted(case, prune=sqltree.CostComplexity(cp=0, loss=loss), **options)[2].pruning_table
        theirs = {
            row["n_leaves"]: (row["alpha"] * unit, row["impurity"] * unit) for row in expected["ccp_path"]
        }
        assert {s.leaves: pytest.approx((s.cp * steps[0].risk, s.risk)) for s in steps} == theirs


@pytest.mark.parametrize("case", cases("j48"))
def test_j48(case):
    expected, frame, tree = fitted(
        case, method=sqltree.C45(min_gap=1e-5), prune=None if "unpruned" in case else "default"
    )

    assert list(matched(tree, expected["tree"])) or expected["tree"].get("tie")
    check_predictions(tree, frame, expected)
    if "probabilities" in expected and expected["ties"]["tree_stable"]:
        assert tree.predict_proba(frame) == pytest.approx(np.array(expected["probabilities"]), abs=1e-8)


@pytest.mark.parametrize("case", cases("id3"))
def test_wekas_id3(case):
    expected, frame, tree = fitted(case, method="id3")

    assert list(matched(tree, expected["tree"]))
    assert list(tree.predict(frame)) == expected["predictions"] or not expected["ties"]["tree_stable"]


@pytest.mark.parametrize("case", cases("chaid"))
def test_the_chaid_package(case):
    """It makes no Bonferroni adjustment, and checks a child's size only on the last pair that it compared."""
    expected, frame, tree = fitted(
        case,
        method=sqltree.Chaid(bonferroni=False),
        max_depth=lambda o: o["max_depth"],
        min_samples_split=lambda o: o["min_parent_node_size"] + 1,
        min_samples_leaf=lambda o: o["min_child_node_size"],
    )
    for ours, theirs, _ in matched(tree, expected["tree"]):
        if ours.split:
            split = theirs["split"]
            assert (ours.test.statistic, ours.test.p_value) == pytest.approx((split["chi2"], split["p"]))
    assert [mask.sum() for mask in rows_by_node(tree, frame)] == [node.rows for node in tree.nodes]
