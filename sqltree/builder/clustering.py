"""The steps of a clustering once the columns are known: encode, grow, describe."""

import dataclasses
import math

from msgspec.structs import replace

from sqltree.builder.builder import TreeBuilder
from sqltree.builder.limits import Limits, RequestedLimits
from sqltree.builder.models import model_of
from sqltree.builder.one_leaf import why_never_tried
from sqltree.builder.profiles import measure_profiles
from sqltree.builder.thresholds import at_short_values
from sqltree.engines.engine import Engine, Source
from sqltree.methods.clustering import Clusterer
from sqltree.model.model import Model
from sqltree.model.nodes import Node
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
    limits = requested.for_table(method.traits, schema.total_weight, math.inf)
    limits = dataclasses.replace(limits, min_gain=-math.inf)
    nodes: tuple[Node, ...] = (Node(float(schema.total_weight)),)
    if target.by_field and schema.features:
        report("Encoding the rows")
        table = TrainingTable.create(engine, schema, target, method.encoding(max_bins))
        root = GrowingNode()
        TreeBuilder(table, method, SplitConstraints(limits.min_leaf), limits).grow([root], report)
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
    _, profiles = measure_profiles(ScoringInput(engine, source, model), schema.rows, task.columns, ranges)
    model = replace(model, task=replace(task, profiles=profiles))
    if len(nodes) > 1:
        return model
    why = f"There is one segment, because {_why_one(schema, method, limits)}."
    return replace(model, why_one_leaf=why, notices=(*model.notices, why))


def _why_one(schema: Schema, method: Clusterer, limits: Limits) -> str:
    if reason := why_never_tried(schema, limits, schema.total_weight):
        return reason
    if not method.n_targets:
        return "no target varies"
    return (
        f"no split that leaves {limits.min_leaf:g} rows on each side (min_samples_leaf) lowers the "
        f"dispersion by {method.least_gain:.3g} of itself (min_gain)"
    )
