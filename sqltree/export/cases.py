"""A tree's routing in SQL: predicates, WHERE clauses, and CASE expressions that give each leaf a value."""

import math
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import cache

from sqltree.arrays import Floats, total
from sqltree.dialects.dialect import Dialect
from sqltree.dialects.term import Term
from sqltree.export.paths import Conditions, Path, branch_condition
from sqltree.export.predicates import predicate
from sqltree.model.conditions import MISSING, Condition
from sqltree.model.model import Model
from sqltree.model.nodes import Node, shares
from sqltree.model.splits import Expression

_RESERVED_DEPTH = 3  # for the CASEs of surrogates, equations and blends


@dataclass(frozen=True)
class _Line:
    depth: int
    when: str | None = None  # None for ELSE
    value: str | None = None  # None where a CASE is nested
    ends: bool = False


class Cases:
    """`floating` names features that are doubles in the table at hand, whatever they were in training."""

    def __init__(self, model: Model, dialect: Dialect, floating: Collection[str] = ()) -> None:
        self.model, self.dialect = model, dialect
        self._sql, self._values = dialect.macros("export/conditions.sql"), dialect.macros("export/values.sql")
        self._floating = floating
        self.blends = model.missing == "fractional"
        self.predicate = cache(self._predicate)

    def where(self, path: Path) -> str:
        return self.all_of(path.exact, *(self._routed(node, branch) for node, branch in path.routed))

    def all_of(self, conditions: Conditions, *others: str) -> str:
        return str(self._sql.all_of([*(self.predicate(*item) for item in conditions.items()), *others]))

    def first_of(self, choices: Sequence[tuple[str, object]], otherwise: object) -> str:
        return str(self._sql.first_of(choices, otherwise))

    def case(self, values: Sequence[str], if_blended: str = "NULL") -> str:
        """From a value for each node, of which the leaves' are used."""
        nodes, uniform = self.model.nodes, list[str | None](values)
        heights = [0] * len(nodes)
        for index in reversed(range(len(nodes))):
            if children := nodes[index].children:
                below = {uniform[child] for child in children}
                uniform[index] = below.pop() if len(below) == 1 and if_blended == "NULL" else None
                if uniform[index] is None:
                    heights[index] = 1 + max(heights[child] for child in children)
        if uniform[0] is not None:
            return uniform[0]
        # Past the engine's limit, each CASE takes in several levels of the tree.
        stride = math.ceil(heights[0] / (self.dialect.max_case_depth - _RESERVED_DEPTH))

        def lines(
            index: int, depth: int, known: frozenset[Expression], outer: tuple[str, ...]
        ) -> Iterator[_Line]:
            """The branches of one CASE, for rows that meet `outer` and in which `known` are not NULL.

            ELSE takes what no list could: NULL, or unseen categories. Its own split continues the same CASE.
            """
            last: str | None = uniform[index]
            while last is None:
                node = nodes[index]
                assert node.split is not None
                expression, otherwise = node.split.expression, node.split.unseen
                for branch, child in enumerate(node.children):
                    if branch == otherwise and not self.blends:
                        continue
                    condition = branch_condition(node.split, branch, self.blends)
                    if node.surrogates:
                        test = self._routed(node, branch)
                    else:
                        test = self.predicate(expression, condition, expression in known)
                    below = known if condition.missing or node.surrogates else known | {expression}
                    if uniform[child] is None and len(outer) + 1 < stride:
                        yield from lines(child, depth, below, (*outer, test))
                        continue
                    yield _Line(depth, self._sql.all_of([*outer, test]), uniform[child])
                    if uniform[child] is None:
                        yield from lines(child, depth + 1, below, ())
                        yield _Line(depth, ends=True)
                index = node.children[otherwise]
                last = if_blended if self.blends else uniform[index]
            yield _Line(depth, self._sql.all_of(outer) if outer else None, last)

        return self.dialect.render("export/case.sql", lines=lines(0, 1, frozenset(), ()))

    def blend(self, values: Floats) -> str:
        """From a number for each node: the leaves', each times the portion of the row that reaches it."""
        nodes, sql = self.model.nodes, self._values

        def terms(index: int, cases_left: int) -> list[list[str]]:
            """A sum of products. Nested while the engine allows, so that a row skips the other branches."""
            if not nodes[index].children:
                return [[self.dialect.double(values[index])]] if values[index] else []
            found = []
            for child, branch in self._portions(nodes[index]):
                below = terms(child, cases_left - 1)
                if below and cases_left > 0 and nodes[child].children:
                    found.append([sql.blended_branch(*branch, self._sum(below))])
                else:
                    found += [[sql.portion(*branch), *factors] for factors in below]
            return found

        return self._sum(terms(0, (self.dialect.max_case_depth - 2 * _RESERVED_DEPTH) // 2))

    def portions(self) -> dict[int, str]:
        """By leaf's place among the nodes: the portion of a row that reaches it."""
        factors: dict[int, list[str]] = {0: ["1"]}
        for index, node in enumerate(self.model.nodes):
            if node.children:
                above = factors.pop(index)
                for child, branch in self._portions(node):
                    factors[child] = [*above, self._values.portion(*branch)]
        return {index: self._values.product(listed) for index, listed in factors.items()}

    def _portions(self, node: Node) -> Iterator[tuple[int, tuple[str, float, str]]]:
        """Each child, with the test for a missing value, the child's share, and the test for its branch."""
        assert node.split is not None
        expression = node.split.expression
        children = zip(node.children, shares(self.model.nodes, node), strict=True)
        for branch, (child, share) in enumerate(children):
            takes = self.predicate(expression, branch_condition(node.split, branch, blends=True), True)
            yield child, (self.predicate(expression, MISSING), share, takes)

    def _sum(self, terms: Sequence[Sequence[str]]) -> str:
        products = [Term(self._values.product(factors), self.dialect) for factors in terms]
        return str(total(products).sql) if products else "0"

    def _predicate(self, expression: Expression, condition: Condition, is_known: bool = False) -> str:
        features, dialect = self.model.features, self.dialect
        column = expression.column(features)
        value = expression.sql(lambda feature: dialect.identifier(features[feature].name))
        may_be_infinite = column.kind in dialect.may_be_infinite or column.name in self._floating
        return predicate(dialect, value, column, condition, check_finite=may_be_infinite and not is_known)

    def _routed(self, node: Node, branch: int) -> str:
        assert node.split is not None
        choices = [
            (self.predicate(split.expression, split.listed_condition(side)), side ^ flipped)
            for split, flipped in [(node.split, False), *((s.split, s.flipped) for s in node.surrogates)]
            for side in (0, 1)
        ]
        return str(self._sql.routed(choices, node.split.missing, branch))
