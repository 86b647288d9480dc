"""The steps of a fit once the columns are known: encode, grow, prune."""

import dataclasses
from functools import partial

import numpy as np
from msgspec.structs import replace

from sqltree.builder import equations
from sqltree.builder.all_rows import with_all_values, without_small_leaves
from sqltree.builder.builder import TreeBuilder
from sqltree.builder.held_out import grown_trees, with_held_out_values
from sqltree.builder.leaks import leaking_feature
from sqltree.builder.limits import Limits, RequestedLimits
from sqltree.builder.models import model_of
from sqltree.builder.one_leaf import why_never_tried
from sqltree.builder.plan import Plan
from sqltree.builder.raising import reroute
from sqltree.builder.recount import recount, recounted
from sqltree.builder.thresholds import at_observed_values, at_short_values
from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError, listing
from sqltree.export import sql
from sqltree.model.model import Model, Pruning
from sqltree.model.nodes import Nodes
from sqltree.progress import Report
from sqltree.pruning.grown_tree import GrownTree
from sqltree.pruning.training_errors import without_idle_subtrees
from sqltree.schema.schema import Schema
from sqltree.schema.scoring_input import ScoringInput, known_columns, snapshot
from sqltree.sources.files.options import Expected
from sqltree.sources.opening import open_source
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.growing_node import GrowingNode
from sqltree.targets.target import SupervisedTarget
from sqltree.training.duplicates import Duplicates
from sqltree.training.folds import assign_folds
from sqltree.training.table import TrainingTable


def train(
    engine: Engine,
    source: Source,
    schema: Schema,
    target: SupervisedTarget,
    plan: Plan,
    requested: RequestedLimits,
    seed: int,
    report: Report,
) -> Model:
    method, pruner, task = plan.method, plan.pruner, target.task
    limits = requested.for_table(
        method.traits, schema.population.n_cases, min(schema.class_totals, default=np.inf)
    )
    in_sample = limits.in_sample(schema, method.traits)
    rounding = pruner.rounding if pruner else 0.0
    constraints = SplitConstraints(in_sample.min_leaf, plan.missing, schema.design_effect, rounding)
    scalers = equations.equation_scalers(engine, schema) if method.has_equations else []

    report("Encoding the rows")
    divides_rows = plan.missing == "fractional" and schema.keeps_missing
    table = TrainingTable.create(engine, schema, target, plan.encoding, divides_rows)
    if source.scratch and not schema.is_sample and table.encoding.exact and table.relation.is_storable:
        engine.drop(source.scratch)
    duplicates, validation = Duplicates(table), None
    if pruner and pruner.validation(schema.total_weight):  # counting the duplicates takes a scan
        validation = pruner.validation(duplicates.n_independent)
    if validation:
        table = assign_folds(duplicates, validation, seed)

    roots = [GrowingNode() for _ in range(table.n_trees)]
    rows_to_leaves = method.has_equations or bool(pruner and pruner.reroutes)
    TreeBuilder(table, method, constraints, in_sample, pruner).grow(roots, report, rows_to_leaves)
    trees = _ready_to_prune(table, plan, grown_trees(table, target, roots))

    tree, pruning = trees[0], None
    if pruner:
        report("Pruning")
        if pruner.validation_source is not None:
            trees = [_tested_on(table, tree, plan, pruner.validation_source)]
        tree, pruning = pruner.prune(trees, partial(reroute, table, method, constraints))
        if validation:
            pruning = replace(pruning, description=f"{pruning.description}, with {validation.description}")
    nodes = tree.with_all_rows() if validation else tree.nodes

    if not table.encoding.exact:
        nodes = at_short_values(table, nodes, table.coarsened)
    notices = _notices(table, target, nodes, plan)
    if method.has_equations:
        report("Fitting the equations")
        leaf_of_partition = tree.leaf_of_partition
        if schema.is_sample:
            scored = ScoringInput(engine, source, model_of(schema, "", task, nodes, plan.missing))
            table = table.of_all_rows(sql.node_place(scored.cases))
            leaf_of_partition = np.array([-1, *(-1 if n.children else i for i, n in enumerate(nodes))])
        nodes = equations.with_equations(table, scalers, nodes, leaf_of_partition, plan.prunes_equations)
        task = replace(task, centres=equations.centres(schema, scalers))
        pruning = Pruning("the adjusted errors of the equations") if plan.prunes_equations else pruning
    model = model_of(schema, method.traits.name, task, nodes, plan.missing)
    if schema.is_sample:
        report("Counting all the rows")
        nodes = recounted(ScoringInput(engine, source, model), schema.population.rows, target)
        model = replace(model, nodes=without_small_leaves(nodes, limits.min_leaf))
        model = with_all_values(engine, source, schema, model)
    why = _why_one_leaf(schema, limits, plan, trees, pruning) if len(model.leaves) == 1 else None
    notices = [*model.notices, *notices, *filter(None, [why])]
    return replace(model, pruning=pruning, why_one_leaf=why, notices=tuple(notices))


def _ready_to_prune(table: TrainingTable, plan: Plan, trees: list[GrownTree]) -> list[GrownTree]:
    if not trees[0].nodes[0].rows:
        raise SqlTreeError(
            "Validation held out every row. Use more rows, a key with more values, or prune=None."
        )
    traits = plan.method.traits
    first, *others = map(without_idle_subtrees, trees) if traits.collapses else trees
    nodes = first.nodes
    if traits.cuts_at_values and table.encoding.exact:
        nodes = at_observed_values(table, nodes)
    needs_no_listing = table.schema.is_sample or plan.missing in ("surrogate", "fractional")
    if first.held_out.any() and not needs_no_listing:
        nodes = with_held_out_values(table, nodes, first.leaf_of_partition)
    return [dataclasses.replace(first, nodes=nodes), *others]


def _tested_on(table: TrainingTable, tree: GrownTree, plan: Plan, source: object) -> GrownTree:
    """With another source's rows as its held-out ones."""
    task = tree.target.task
    model = model_of(table.schema, "", task, tree.nodes, plan.missing)
    found = open_source(table.engine, source, Expected(known_columns(model)))
    scored = snapshot(ScoringInput(table.engine, found, model))
    scored.own(task.target)
    in_leaves = recount(scored, scored.rows())
    if not in_leaves.any():
        raise SqlTreeError(f"The validation table has no row with a known value of {task.target.name!r}.")
    return dataclasses.replace(tree, held_out=tree.target.pool_held_out(tree.nodes, in_leaves))


def _why_one_leaf(
    schema: Schema, limits: Limits, plan: Plan, trees: list[GrownTree], pruning: Pruning | None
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


def _notices(table: TrainingTable, target: SupervisedTarget, nodes: Nodes, plan: Plan) -> list[str]:
    notices, traits = [], plan.method.traits
    names = [field.column.name for field in table.schema.features]
    if binned := [names[feature] for feature in table.coarsened if traits.needs_categories]:
        notices.append(
            f"{traits.name} needs categories, so {listing(binned)} went into up to {table.encoding.n_bins} "
            "quantile bins."
        )
    if (leak := leaking_feature(table, target, nodes)) is not None:
        notices.append(
            f"Feature {names[leak]!r} alone all but gives the target. If it is made from the target, or is "
            "known only afterwards, exclude it."
        )
    return notices
