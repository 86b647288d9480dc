"""The steps of a clustering once the columns are known: encode, grow, describe."""

import dataclasses
import math

import numpy as np
from msgspec.structs import replace

from sqltree.builder.all_rows import all_values, with_all_values, without_small_leaves
from sqltree.builder.builder import TreeBuilder
from sqltree.builder.limits import Limits, RequestedLimits
from sqltree.builder.models import model_of
from sqltree.builder.one_leaf import why_never_tried
from sqltree.builder.profiles import measure_profiles
from sqltree.builder.thresholds import at_short_values
from sqltree.engines.engine import Engine, Source
from sqltree.methods.clustering import Clusterer
from sqltree.model.model import Model
from sqltree.model.nodes import Node, pooled_upwards
from sqltree.model.segments import clustering_of
from sqltree.model.tasks import Clustering
from sqltree.progress import Report
from sqltree.schema.schema import Schema
from sqltree.schema.scoring_input import ScoringInput
from sqltree.splitting.constraints import SplitConstraints
from sqltree.splitting.growing_node import GrowingNode
from sqltree.targets.multiple import MultipleTargets
from sqltree.training.table import TrainingTable


def segment(
    engine: Engine,
    source: Source,
    schema: Schema,
    target: MultipleTargets,
    method: Clusterer,
    requested: RequestedLimits,
    max_bins: int | None,
    report: Report,
) -> Model:
    # The method applies its own min_gain, which is relative.
    limits = requested.for_table(method.traits, schema.population.n_cases, math.inf)
    limits = dataclasses.replace(limits, min_gain=-math.inf)
    nodes: tuple[Node, ...] = (Node(float(schema.total_weight)),)
    if target.by_field and schema.features:
        report("Encoding the rows")
        table = TrainingTable.create(engine, schema, target, method.encoding(max_bins))
        root = GrowingNode()
        in_sample = limits.in_sample(schema, method.traits)
        TreeBuilder(table, method, SplitConstraints(in_sample.min_leaf), in_sample).grow([root], report)
        table.relation.drop()
        nodes = at_short_values(table, root.finish(target), table.bins)

    report("Describing the segments")
    fields = schema.fields
    weights = tuple(target.by_field.get(i, 0.0) for i in range(len(fields)))
    task = Clustering(tuple(field.column for field in fields), weights)
    model = model_of(schema, method.traits.name, task, nodes, "learn")
    ends = [
        (0.0, 0.0) if f.column.levels else (float(f.stored(f.least)), float(f.stored(f.greatest)))
        for f in fields
    ]
    ranges = [(min(max(0.0, low), high), high / 2 - low / 2 or 1.0) for low, high in ends]
    if schema.is_sample:
        model = with_all_values(engine, source, schema, model)
        task = replace(
            task, columns=tuple(all_values(ScoringInput(engine, source, model), schema, fields)[0])
        )
    model = _described(ScoringInput(engine, source, replace(model, task=task)), schema, ranges, limits)
    if len(model.nodes) > 1:
        return model
    why = f"There is one segment, because {_why_one(schema, method, limits)}."
    return replace(model, why_one_leaf=why, notices=(*model.notices, why))


def _described(
    scored: ScoringInput, schema: Schema, ranges: list[tuple[float, float]], limits: Limits
) -> Model:
    """With the profiles of all the rows and, after a sample, their counts."""
    model, task = scored.trained, clustering_of(scored.trained)
    weights, profiles = measure_profiles(scored, schema.population.rows, task.columns, ranges)
    if schema.is_sample:
        in_leaves = np.zeros(len(model.nodes))
        in_leaves[model.leaves] = weights[1:]
        counts = pooled_upwards(model.nodes, in_leaves).tolist()
        nodes = tuple(replace(node, rows=rows) for node, rows in zip(model.nodes, counts, strict=True))
        model = replace(model, nodes=without_small_leaves(nodes, limits.min_leaf))
        if len(model.nodes) < len(nodes):
            return _described(ScoringInput(scored.engine, scored.source, model), schema, ranges, limits)
    return replace(model, task=replace(task, profiles=profiles))


def _why_one(schema: Schema, method: Clusterer, limits: Limits) -> str:
    if reason := why_never_tried(schema, limits, schema.total_weight):
        return reason
    if not method.n_targets:
        return "no target varies"
    return (
        f"no split that leaves {limits.min_leaf:g} rows on each side (min_samples_leaf) lowers the "
        f"dispersion by {method.least_gain:.3g} of itself (min_gain)"
    )
