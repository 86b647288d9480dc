"""Decision trees trained in the database, and exported as SQL."""

from sqltree.api import cluster, fit
from sqltree.errors import SqlTreeError
from sqltree.export.rule_set import RuleSet
from sqltree.export.rules import Rule
from sqltree.methods.c45 import C45
from sqltree.methods.cart import Cart
from sqltree.methods.chaid import Chaid
from sqltree.methods.id3 import Id3
from sqltree.methods.quest import Quest
from sqltree.pruning.cost_complexity import CostComplexity
from sqltree.pruning.error_based import ErrorBased
from sqltree.pruning.reduced_error import ReducedError
from sqltree.pruning.training_errors import MinimumError, Pessimistic
from sqltree.sources.files.options import File
from sqltree.tree import Tree, load
from sqltree.use import evaluate, install, report, score, verify

__all__ = [
    "C45", "Cart", "Chaid", "CostComplexity", "ErrorBased", "File", "Id3", "MinimumError", "Pessimistic",
    "Quest", "ReducedError", "Rule", "RuleSet", "SqlTreeError", "Tree", "cluster", "evaluate", "fit",
    "install", "load", "report", "score", "verify",
]  # fmt: skip
