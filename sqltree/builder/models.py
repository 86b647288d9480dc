"""From a tree on working values to a model on the source's own columns."""

from msgspec.structs import replace

from sqltree.model.model import Model, Policy
from sqltree.model.nodes import Nodes
from sqltree.model.tasks import Task
from sqltree.schema.schema import Schema


def model_of(schema: Schema, method: str, task: Task, nodes: Nodes, missing: Policy) -> Model:
    """The categories of a feature that the tree does not use stay out of the model."""
    fields = schema.features

    nodes = tuple(node.map_splits(lambda split: fields[split.feature].restore(split)) for node in nodes)
    rows = schema.population.rows
    weight, count = (column.name if column else None for column in (rows.weight, rows.count))
    model = Model(method, task, (), nodes, None, schema.notices, missing, (), weight, count)
    used = set(model.used_features)
    dropped = {column.name for column in rows.required}  # its NULLs were seen, and their rows left out
    features = tuple(f.column if i in used else replace(f.column, levels=()) for i, f in enumerate(fields))
    imputed = tuple((i, f.stored(f.fill)) for i, f in enumerate(fields) if i in used and f.fill is not None)
    complete = [i for i in sorted(used) if not fields[i].has_missing and fields[i].column.name not in dropped]
    return replace(model, features=features, imputed=imputed, complete=tuple(complete))
