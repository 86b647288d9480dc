"""Methods and pruning methods by name, and which of them go together."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, fields, replace
from typing import Any, cast, get_args

from sqltree.errors import SqlTreeError, check_choice, check_number, listing
from sqltree.methods.c45 import C45
from sqltree.methods.cart import Cart
from sqltree.methods.chaid import Chaid
from sqltree.methods.id3 import Id3
from sqltree.methods.method import Method, Traits
from sqltree.methods.quest import Quest
from sqltree.model.model import Policy
from sqltree.pruning.cost_complexity import CostComplexity
from sqltree.pruning.error_based import ErrorBased
from sqltree.pruning.pruner import Pruner
from sqltree.pruning.reduced_error import ReducedError
from sqltree.pruning.training_errors import MinimumError, Pessimistic
from sqltree.statistics.protocol import SEARCH_BINS, Encoding

MAX_BINS = 10_000
METHODS: dict[str, type[Method[Any]]] = {"quest": Quest, "cart": Cart, "c45": C45, "id3": Id3, "chaid": Chaid}
PRUNERS: dict[str, type[Pruner]] = {
    "ccp": CostComplexity,
    "rep": ReducedError,
    "pep": Pessimistic,
    "mep": MinimumError,
    "ebp": ErrorBased,
}


@dataclass(frozen=True)
class Plan:
    method: Method[Any]
    pruner: Pruner | None
    missing: Policy
    max_bins: int | None
    prunes_equations: bool = False  # linear leaves bring their own pruning

    @property
    def encoding(self) -> Encoding:
        wanted = self.method.encoding(self.max_bins)
        if self.missing == "surrogate" and not wanted.n_bins:
            return replace(wanted, n_bins=SEARCH_BINS)
        return wanted


@dataclass(frozen=True)
class Request:
    """The user's choices. Their defaults, and whether they go together, depend on the task."""

    method: Method[Any] | None
    pruner: Pruner | None
    default_pruner: bool
    missing: Policy | None
    has_priors: bool  # or costs
    max_bins: int | None

    @classmethod
    def of(
        cls, method: object, prune: object, missing: object, has_priors: bool, max_bins: int | None
    ) -> Request:
        if missing is not None:
            check_choice("missing-value policy", missing, get_args(Policy))
        check_number("max_bins", max_bins, 2, MAX_BINS, whole=True)
        if not isinstance(method, Method | None):
            method = _named("method", method, METHODS)()
        pruner = prune if isinstance(prune, Pruner) else None
        if not pruner and prune not in (None, "none", "default"):
            pruner = _named("pruning method", prune, PRUNERS)()
        return cls(method, pruner, prune == "default", cast(Policy | None, missing), has_priors, max_bins)

    def implied_task(self) -> str | None:
        """A criterion or linear leaves may say that whole numbers are a quantity."""
        return "regression" if self.method and "classification" not in self.method.tasks else None

    @property
    def needs_classes(self) -> bool:
        """Whether these choices would be refused for a quantity."""
        if self.method and "regression" not in self.method.tasks:
            return True
        return self.has_priors or bool(self.pruner and self.pruner.counts_errors)

    @property
    def chosen_pruner(self) -> Pruner | None:
        """The default methods of both tasks prune alike."""
        method = self.method or Cart()
        if not self.default_pruner:
            return self.pruner
        return PRUNERS[method.traits.pruner]() if method.traits.pruner and not method.has_equations else None

    def plan(self, task: str) -> Plan:
        method = self.method or (Quest() if task == "classification" and not self.max_bins else Cart())
        traits = method.traits
        if task not in traits.tasks:
            raise SqlTreeError(
                f"{traits.name} predicts classes, and the target is a quantity. Use "
                f"{_methods_that(lambda t: task in t.tasks)}, or pass task='classification'."
            )
        method.check_task(task)
        missing = self.missing or traits.policies[0]
        if missing not in traits.policies:
            raise SqlTreeError(
                f"{traits.name} takes {listing(traits.policies)} for missing. For {missing!r}, use "
                f"{_methods_that(lambda t: missing in t.policies)}."
            )
        plan = Plan(
            method, self.chosen_pruner, missing, self.max_bins, self.default_pruner and method.has_equations
        )
        if self.has_priors and task != "classification":
            raise SqlTreeError("Priors and costs are for classes, and the target is a quantity.")
        if self.has_priors and not traits.takes_priors:
            raise SqlTreeError(
                f"{traits.name} takes no priors or costs; {_methods_that(lambda t: t.takes_priors)} does."
            )
        if plan.pruner and plan.pruner.counts_errors and (self.has_priors or task != "classification"):
            what = "priors or costs" if self.has_priors else "a quantity"
            raise SqlTreeError(
                f"{type(plan.pruner).__name__} pruning counts plain errors, so it is not defined for {what}. "
                "Use prune='ccp' or 'rep'."
            )
        return plan


def configured[T](
    what: str, name: str | None, known: Mapping[str, type[T]], **options: object
) -> T | str | None:
    """The named method with the options that are not None. Unnamed, it is the first that takes them."""
    given = {option: value for option, value in options.items() if value is not None}
    if not given:
        return name
    takes = {key: {field.name for field in fields(cast(Any, kind))} for key, kind in known.items()}
    if name in (None, "default"):
        name = next((key for key in known if given.keys() <= takes[key]), next(iter(known)))
    kind = None if name == "none" else _named(what, name, known)
    for option in given:
        owners = [key for key in known if option in takes[key]]
        if kind not in [known[key] for key in owners]:
            raise SqlTreeError(
                f"--{option.replace('_', '-')} is an option of {listing(owners)}, not of {name!r}."
            )
    return kind(**given) if kind else None


def _methods_that(can: Callable[[Traits], bool]) -> str:
    return "method " + " or ".join(repr(name) for name, kind in METHODS.items() if can(kind.traits))


def _named[T](what: str, given: object, known: Mapping[str, type[T]]) -> type[T]:
    name = given.lower().replace(".", "") if isinstance(given, str) else given
    check_choice(what, name, known)
    return known[str(name)]
