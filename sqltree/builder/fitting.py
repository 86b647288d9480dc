"""The steps of a fit once the columns are known: encode, grow, prune."""

import dataclasses
from functools import partial

import numpy as np
from msgspec.structs import replace

from sqltree.builder import equations
from sqltree.builder.builder import Growth
from sqltree.builder.held_out import with_held_out_values
from sqltree.builder.leaks import leaking_feature
from sqltree.builder.limits import Limits, RequestedLimits
from sqltree.builder.models import model_of
from sqltree.builder.one_leaf import why_never_tried
from sqltree.builder.plan import Plan
from sqltree.builder.recount import class_outcomes, quantity_outcomes
from sqltree.builder.thresholds import at_observed_values, at_short_values
from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError, listing
from sqltree.methods.method import Search
from sqltree.model.model import Model, Pruning
from sqltree.model.nodes import Nodes
from sqltree.model.tasks import Classification, Regression, Supervised
from sqltree.progress import Report
from sqltree.pruning.pruner import Grove, Grown
from sqltree.pruning.training_errors import without_idle_subtrees
from sqltree.queries.nodes import Memory
from sqltree.schema.schema import Schema
from sqltree.schema.scoring_input import ScoringInput, known_columns, snapshot
from sqltree.sources.files.options import Expected
from sqltree.sources.opening import open_source
from sqltree.statistics.preparation import prepare
from sqltree.statistics.recount import recount
from sqltree.training.duplicates import Copies
from sqltree.training.folds import divide
from sqltree.training.table import SEARCH_BINS, WorkTable


def train(
    engine: Engine,
    source: Source,
    schema: Schema,
    task: Supervised,
    plan: Plan,
    requested: RequestedLimits,
    max_bins: int | None,
    seed: int,
    report: Report,
) -> Model:
    method, pruner = plan.method, plan.pruner
    limits = requested.for_table(
        method.traits, schema.total_weight, min(schema.class_weights, default=np.inf)
    )
    gauges = equations.equation_gauges(engine, schema) if plan.has_equations else []
    report("Encoding the rows")
    table, memory = _work_table(engine, schema, plan, max_bins)
    if source.scratch and table.layout.exact:
        engine.drop(source.scratch)
    copies, validation = Copies(table), None
    if pruner and pruner.validation(schema.total_weight):  # counting the copies takes a scan
        validation = pruner.validation(copies.n_independent)
    if validation:
        table, memory = divide(copies, validation, seed), Memory()

    weights = task.search_weights(schema.class_weights) if isinstance(task, Classification) else np.empty(0)
    search = Search(
        limits.min_leaf, weights, plan.missing, schema.design_effect, pruner.leeway if pruner else 0.0
    )
    growth = Growth(table, method, search, limits, pruner.prospects(task) if pruner else None)
    trees = growth.run(memory, report, rows_to_leaves=plan.has_equations or bool(pruner and pruner.recounts))
    if not trees[0].nodes[0].rows:
        raise SqlTreeError(
            "Validation held out every row. Use more rows, a key with more values, or prune=None."
        )
    if method.traits.collapses:
        trees = list(map(without_idle_subtrees, trees))
    if method.traits.cuts_at_values and table.layout.exact:
        trees[0] = dataclasses.replace(trees[0], nodes=at_observed_values(table, trees[0].nodes))

    if trees[0].held_out.any() and plan.missing not in ("surrogate", "fractional"):
        trees[0] = dataclasses.replace(
            trees[0], nodes=with_held_out_values(table, trees[0].nodes, trees[0].homes)
        )

    tree, pruning = trees[0], None
    if pruner:
        report("Pruning")
        tested_on = partial(_tested_on, table, tree, task, plan)
        tree, pruning = pruner.prune(
            Grove(trees, task, partial(recount, table, plan.missing), tested_on, schema.design_effect)
        )
        if validation:
            pruning = replace(pruning, description=f"{pruning.description}, with {validation.description}")
    nodes = tree.with_all_rows(schema.unit)
    if plan.has_equations and isinstance(task, Regression):
        report("Fitting the equations")
        nodes = equations.with_equations(table, gauges, nodes, tree.homes, plan.prunes_equations)
        task = replace(task, centres=equations.centres(schema, gauges))
        pruning = Pruning("the adjusted errors of the equations") if plan.prunes_equations else pruning
    if not table.layout.exact:
        nodes = at_short_values(table, nodes, table.coarsened)
    model = model_of(schema, method.traits.name, task, nodes, plan.missing)
    why = _why_one_leaf(schema, limits, plan, trees, pruning) if len(model.leaves) == 1 else None
    notices = [*model.notices, *_notices(table, task, nodes, plan), *filter(None, [why])]
    return replace(model, pruning=pruning, why_one_leaf=why, notices=tuple(notices))


def _work_table(engine: Engine, schema: Schema, plan: Plan, max_bins: int | None) -> tuple[WorkTable, Memory]:
    layout = plan.method.layout(max_bins)
    if plan.missing == "surrogate" and not layout.n_bins:
        layout = dataclasses.replace(layout, n_bins=SEARCH_BINS)
    return prepare(engine, schema, layout, divides_rows=plan.missing == "fractional" and schema.keeps_missing)


def _tested_on(table: WorkTable, tree: Grown, task: Supervised, plan: Plan, source: object) -> Grown:
    model = model_of(table.schema, "", task, tree.nodes, plan.missing)
    scored = snapshot(
        ScoringInput(table.engine, open_source(table.engine, source, Expected(known_columns(model))), model)
    )
    scored.own(task.target)
    if isinstance(task, Classification):
        held_out = class_outcomes(scored, task, scored.rows()).by_node[:, : task.n_classes]
    else:
        held_out = quantity_outcomes(scored, task, scored.rows())[:, 1:4]
    if not held_out.any():
        raise SqlTreeError(f"The validation table has no row with a known value of {task.target.name!r}.")
    return Grown.from_leaves(tree.nodes, held_out, tree.homes, table.schema.unit)


def _why_one_leaf(
    schema: Schema, limits: Limits, plan: Plan, trees: list[Grown], pruning: Pruning | None
) -> str:
    # The trees of a cross-validation have fewer rows than the one that they stand for.
    was_split = bool(trees[0].nodes[0].split)
    growing_rows = float(np.median([tree.nodes[0].rows for tree in (trees if was_split else trees[:1])]))
    if reason := why_never_tried(schema, limits, growing_rows):
        return f"There is one leaf, because {reason}."
    if was_split and pruning:
        return f"There is one leaf, because no split survived pruning by {pruning.description}."
    return (
        f"There is one leaf, because {plan.method.traits.name} found no split worth making that leaves "
        f"{limits.min_leaf:g} rows in a leaf (min_samples_leaf)."
    )


def _notices(table: WorkTable, task: Supervised, nodes: Nodes, plan: Plan) -> list[str]:
    notices, traits = [], plan.method.traits
    names = [field.column.name for field in table.schema.features]
    if binned := [names[feature] for feature in table.coarsened if traits.needs_categories]:
        notices.append(
            f"{traits.name} needs categories, so {listing(binned)} went into up to {table.layout.n_bins} "
            "quantile bins."
        )
    if (leak := leaking_feature(table, task, nodes)) is not None:
        notices.append(
            f"Feature {names[leak]!r} alone all but gives the target. If it is made from the target, or is "
            "known only afterwards, exclude it."
        )
    return notices
