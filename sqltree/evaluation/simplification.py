"""C4.5's rule sets (Quinlan 1993, chapter 5): each leaf's rule, without the conditions that do not help."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sqltree.arrays import TIE, Array, Floats, Ints, first_best, ratio
from sqltree.dialects.dialect import Dialect
from sqltree.errors import SqlTreeError
from sqltree.export.cases import Cases
from sqltree.export.paths import Conditions, narrowed, node_paths
from sqltree.export.rule_set import RuleSet
from sqltree.export.rules import Rule, whole_if_possible
from sqltree.export.wording import path_text
from sqltree.model.conditions import Condition, Range
from sqltree.model.labels import class_of_interest
from sqltree.model.splits import Expression
from sqltree.model.tasks import Classification
from sqltree.pruning.error_based import ErrorBased
from sqltree.schema.scoring_input import ScoringInput

_MOST_CONDITIONS = 60  # each is a bit of one integer
_ESTIMATE = ErrorBased()

_Test = tuple[Expression, Condition]


@dataclass(frozen=True)
class _Draft:
    tests: tuple[_Test, ...]  # a range's two ends are tested apart
    code: int  # of the class
    error_rate: float = 0.0  # pessimistic

    @property
    def conditions(self) -> Conditions:
        merged: Conditions = {}
        for expression, condition in self.tests:
            merged = narrowed(merged, expression, condition)
        return merged


def simplified_rules(scored: ScoringInput, dialect: Dialect) -> RuleSet:
    model, task = scored.trained, scored.trained.task
    if not isinstance(task, Classification):
        raise SqlTreeError("Only the rules of a classification can be simplified.")
    if task.costs or task.prior_weights:
        raise SqlTreeError("Simplifying counts plain errors, so it is not defined for priors or costs.")
    rows = replace(scored.rows(), required=(scored.own(task.target),))
    context = {"rows": rows, "class": scored.level_position(task.target)}
    paths, codes = node_paths(model), task.predictions(model.nodes).tolist()
    drafts = [
        _Draft(_tests(paths[i].seen if paths[i].routed else paths[i].exact), codes[i]) for i in model.leaves
    ]
    shortened = {}
    for batch, tests in _sharing_scans(drafts):
        bits = [[1 << tests.index(test) for test in draft.tests] for draft in batch]
        rules: dict[str, Array] = {
            "rule": np.arange(len(batch)),
            "code": np.array([draft.code for draft in batch]),
            "mask": np.array(list(map(sum, bits))),
        }
        predicates = [scored.cases.predicate(*test) for test in tests]
        with scored.engine.lookup(rules, 0) as name:
            number, *found = scored.engine.arrays(
                "scoring/patterns.sql", rules=name, predicates=predicates, **context
            )
        for i, draft in enumerate(batch):
            draft = _shortened(draft, bits[i], *(column[number == i] for column in found))
            shortened[frozenset(draft.tests), draft.code] = draft
    drafts = sorted((d for d in shortened.values() if d.tests), key=lambda draft: round(draft.error_rate, 9))

    def decided(drafts: Sequence[_Draft]) -> Floats:
        """(n_rules + 1, n_classes + 1): the rows that each rule is the first to meet, then the rest."""
        choices = [(scored.cases.all_of(draft.conditions), i) for i, draft in enumerate(drafts)]
        first = scored.cases.first_of(choices, len(drafts))
        rule, actual, weight = scored.engine.arrays("scoring/classes.sql", node=first, blends=[], **context)
        counts = np.zeros((len(drafts) + 1, task.n_classes + 1))
        counts[rule, actual] = weight
        return counts

    # A rule stays while its own class leads among the rows that it decides.
    counts = decided(drafts)
    while len(
        kept := [d for d, row in zip(drafts, counts, strict=False) if row[d.code] >= row[:-1].max() > 0]
    ) < len(drafts):
        drafts, counts = kept, decided(kept)
    if not counts.any():
        raise SqlTreeError("The source has no rows with a target.")
    default = int(first_best((counts[-1] if counts[-1].any() else counts.sum(axis=0))[:-1]))
    right = sum(row[code] for row, code in zip(counts, [*(d.code for d in drafts), default], strict=True))
    while drafts and drafts[-1].code == default:
        drafts.pop()
    counts = np.vstack([counts[: len(drafts)], counts[len(drafts) :].sum(axis=0)])
    accuracy = float(right / counts.sum())
    return _rule_set(Cases(model, dialect), task, [*drafts, _Draft((), default)], counts[:, :-1], accuracy)


def _rule_set(
    cases: Cases, task: Classification, drafts: Sequence[_Draft], counts: Floats, accuracy: float
) -> RuleSet:
    """The last draft is the default."""
    model, classes = cases.model, [task.target.native(level) for level in task.target.levels]
    shares, overall = ratio(counts, counts.sum(axis=1, keepdims=True)), counts.sum(axis=0) / counts.sum()
    chosen = class_of_interest(model)
    rules = []
    sizes = counts.sum(axis=1).tolist()
    for number, (draft, rows, row) in enumerate(zip(drafts, sizes, shares, strict=True), 1):
        text = path_text(model.features, draft.conditions) if draft.tests else "otherwise"
        by_class, lift = dict(zip(classes, row.tolist(), strict=True)), float(ratio(row, overall)[chosen])
        outcome = classes[draft.code], by_class, lift, dict(by_class), None, classes[chosen]
        rules.append(Rule(number, cases.all_of(draft.conditions), text, whole_if_possible(rows), *outcome))
    otherwise = rules.pop()
    conditions, codes = tuple(d.conditions for d in drafts[:-1]), tuple(d.code for d in drafts)
    return RuleSet(tuple(rules), accuracy, otherwise, model, task.target, conditions, codes)


def _tests(conditions: Conditions) -> tuple[_Test, ...]:
    tests: list[_Test] = []
    for expression, condition in conditions.items():
        if isinstance(condition, Range) and None not in (condition.above, condition.up_to):
            tests.append((expression, replace(condition, up_to=None)))
            tests.append((expression, replace(condition, above=None)))
        else:
            tests.append((expression, condition))
    if len(tests) > _MOST_CONDITIONS:
        raise SqlTreeError(f"A rule has {len(tests)} conditions; up to {_MOST_CONDITIONS} can be simplified.")
    return tuple(tests)


def _sharing_scans(drafts: Sequence[_Draft]) -> list[tuple[list[_Draft], list[_Test]]]:
    """Runs of rules, each with their distinct conditions."""
    batches: list[tuple[list[_Draft], list[_Test]]] = []
    for draft in drafts:
        if not batches or len({*batches[-1][1], *draft.tests}) > _MOST_CONDITIONS:
            batches.append(([], []))
        batch, tests = batches[-1]
        batch.append(draft)
        tests += [test for test in draft.tests if test not in tests]
    return batches


def _shortened(draft: _Draft, bits: Sequence[int], failed: Ints, weight: Floats, errors: Floats) -> _Draft:
    """Drop, one at a time, the condition without which the rule is best, while that is no worse."""

    def error_rate(kept: Sequence[int]) -> float:
        covered = failed & sum(bits[i] for i in kept) == 0
        rows = float(weight[covered].sum())
        return _ESTIMATE.estimated_errors(rows, float(errors[covered].sum())) / rows if rows else 1.0

    kept = list(range(len(draft.tests)))
    rate = error_rate(kept)
    while kept:
        rates = np.array([error_rate([i for i in kept if i != dropped]) for dropped in kept])
        if rates.min() > rate * (1 + TIE):
            break
        rate = float(rates.min())
        kept.pop(int(first_best(-rates)))
    return _Draft(tuple(draft.tests[i] for i in kept), draft.code, rate)
