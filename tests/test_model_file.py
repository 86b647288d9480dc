"""Saving and loading. A model file is untrusted input."""

import json
import random

import pytest

import sqltree
from sqltree import SqlTreeError
from tests.helpers import ROOT, mixed_table, run_sql, tiny

KINDS = {
    "quest": {"target": "y", "priors": "equal", "costs": {(1, 0): 2}},
    "surrogates": {"target": "y", "method": "cart", "missing": "surrogate", "prune": None},
    "linear": {"target": "a", "method": sqltree.Cart(leaves="linear"), "missing": "impute", "prune": None},
    "c45": {"target": "y", "method": "c45", "features": ["k", "a"]},
    "clustering": {},
}


@pytest.fixture(scope="module", params=KINDS)
def tree(request):
    grow = sqltree.fit if KINDS[request.param] else sqltree.cluster
    return grow(mixed_table(0, 400), max_depth=2, **KINDS[request.param])


@pytest.fixture
def path(tree, tmp_path):
    tree.save(tmp_path / "m.json")
    return tmp_path / "m.json"


def test_a_saved_tree_is_the_same_tree(tree, path):
    assert sqltree.load(path).model == tree.model


@pytest.mark.parametrize("saved", sorted(ROOT.glob("tests/models/*.json")), ids=lambda path: path.stem)
def test_a_file_of_every_format_version_opens_whole(saved, tmp_path):
    tree, frame = sqltree.load(saved), mixed_table(0, 400)
    tree.save(tmp_path / "again.json")

    assert (
        json.loads((tmp_path / "again.json").read_text())["model"] == json.loads(saved.read_text())["model"]
    )
    assert sum(rule.rows for rule in tree.rules()) == pytest.approx(400)
    assert sqltree.verify(tree, frame).mismatches == 0


def test_categories_of_unused_features_stay_out_of_the_file(tmp_path):
    path = tmp_path / "m.json"
    sqltree.fit(tiny(x=[1, 2], secret=["ann", "bob"], y=[0, 1]), "y", prune=None).save(path)

    assert "ann" not in path.read_text()


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[: len(text) // 2], "damaged"),
        (lambda text: "[]", "not a sqltree model"),
        (lambda text: "[" * 100_000, "not a sqltree model"),
        (lambda text: text.replace('"version":2', '"version":99'), "format 99.*Upgrade"),
        (lambda text: text.replace('"feature":', '"feature":"1; DROP TABLE t","x":'), "damaged"),
    ],
)
def test_a_bad_file_gets_a_clear_error(path, edit, message):
    path.write_text(edit(path.read_text()))

    with pytest.raises(SqlTreeError, match=message):
        sqltree.load(path)


def places(value):
    items = value.items() if isinstance(value, dict) else enumerate(value) if isinstance(value, list) else []
    for key, item in items:
        yield value, key
        yield from places(item)


def test_an_edited_file_is_refused_or_works(path):
    rng, text, frame = random.Random(0), path.read_text(), mixed_table(1, 20)
    outcomes = set()
    for _ in range(150):
        document = json.loads(text)
        holder, key = rng.choice(list(places(document)))
        holder[key] = rng.choice(
            [None, -1, 0, 1, 3, 10**30, 1e308, 0.5, "x'); --", "date", [], [0], {}, True]
        )
        path.write_text(json.dumps(document))
        try:
            tree = sqltree.load(path)
            assert str(tree)
            assert tree.to_svg()
            assert sqltree.report(tree)
            assert len(tree.rules()) == tree.n_leaves
            assert list(tree.apply(frame)) == run_sql(tree.to_sql(output="leaf"), frame)
            outcomes.add("works")
        except SqlTreeError:
            outcomes.add("refused")

    assert outcomes == {"works", "refused"}


def test_a_failed_save_leaves_the_old_file(tree, path, monkeypatch):
    before = path.read_bytes()

    def full_disk(self, content):
        self.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(type(path), "write_bytes", full_disk)
    with pytest.raises(SqlTreeError, match="No space left"):
        tree.save(path)

    assert path.read_bytes() == before
    assert list(path.parent.iterdir()) == [path]
