"""Decision trees trained in the database, and exported as SQL."""

from sqltree.errors import SqlTreeError
from sqltree.export.rule_set import RuleSet
from sqltree.export.rules import Rule
from sqltree.tree import Tree, load
lazy from sqltree.api import cluster, fit
lazy from sqltree.methods.c45 import C45
lazy from sqltree.methods.cart import Cart
lazy from sqltree.methods.chaid import Chaid
lazy from sqltree.methods.id3 import Id3
lazy from sqltree.methods.quest import Quest
lazy from sqltree.pruning.cost_complexity import CostComplexity
lazy from sqltree.pruning.error_based import ErrorBased
lazy from sqltree.pruning.reduced_error import ReducedError
lazy from sqltree.pruning.training_errors import MinimumError, Pessimistic
lazy from sqltree.sources.files.options import File
lazy from sqltree.use import evaluate, install, report, score, verify

__all__ = [
    "C45", "Cart", "Chaid", "CostComplexity", "ErrorBased", "File", "Id3", "MinimumError", "Pessimistic",
    "Quest", "ReducedError", "Rule", "RuleSet", "SqlTreeError", "Tree", "cluster", "evaluate", "fit",
    "install", "load", "report", "score", "verify",
]  # fmt: skip
