"""A tree that grew on a sample gets the counts, the categories and the NULLs of all the rows."""

from collections.abc import Sequence

import numpy as np
from msgspec.structs import replace

from sqltree.engines.engine import Engine, Source
from sqltree.errors import SqlTreeError, listing
from sqltree.export.paths import node_paths
from sqltree.model.columns import Column
from sqltree.model.conditions import Members
from sqltree.model.model import Model
from sqltree.model.nodes import Nodes, subtree
from sqltree.model.splits import Grouping
from sqltree.schema.features import check_categories
from sqltree.schema.fields import Field
from sqltree.schema.profile import count_distinct, read_categories
from sqltree.schema.schema import Schema
from sqltree.schema.scoring_input import ScoringInput
from sqltree.schema.unseen import count_values
from sqltree.splitting.constraints import is_large_enough


def with_all_values(engine: Engine, source: Source, schema: Schema, model: Model) -> Model:
    """So that its rules name every row that they select, and scoring calls no training value new."""
    scored, fields = ScoringInput(engine, source, model), schema.features
    # A NULL in the sample already shows that the table has some.
    watched = [f for f in model.used_features if fields[f].column.levels or not fields[f].has_missing]
    columns, has_missing = all_values(scored, schema, [fields[f] for f in watched])
    features, gappy = list(model.features), {f for f, field in enumerate(fields) if field.has_missing}
    for feature, column, is_gappy in zip(watched, columns, has_missing, strict=True):
        features[feature] = column
        if is_gappy:
            gappy.add(feature)
    model = replace(
        model,
        features=tuple(features),
        complete=tuple(feature for feature in model.complete if feature not in gappy),
        sample=schema.total_weight if schema.share < 1 else None,
    )
    return model if model.missing == "surrogate" else replace(model, nodes=_noting_others(model, gappy))


def all_values(
    scored: ScoringInput, schema: Schema, fields: Sequence[Field]
) -> tuple[list[Column], list[bool]]:
    """Each field's column, with the categories that the sample missed last, and whether it has NULLs."""
    engine, rows, columns = scored.engine, schema.population.rows, [field.column for field in fields]
    counts = count_values(scored, rows, columns)
    longer = [column for column, found in zip(columns, counts, strict=True) if found.new]
    for name, n_categories in count_distinct(engine, rows, longer).items():
        check_categories(name, n_categories)
    categories = read_categories(engine, rows, longer)
    for position, field in enumerate(fields):
        column, listed = field.column, set(field.column.levels)
        new = [each.value for each in categories.get(column.name, ()) if each.value not in listed]
        if new and field.role == "ordinal":
            names = listing(list(map(column.spell, new)))
            raise SqlTreeError(f"Column {column.name!r} holds {names}, which its order leaves out.")
        columns[position] = replace(column, levels=(*column.levels, *new))
    return columns, [found.missing > 0 for found in counts]


def without_small_leaves(nodes: Nodes, min_leaf: float) -> Nodes:
    """A sample only estimates a leaf's size. A split stays if two of its children are large enough."""
    n_large = [sum(is_large_enough(nodes[child].rows, min_leaf) for child in node.children) for node in nodes]
    return subtree(nodes, np.array(n_large) < 2)[0]


def _noting_others(model: Model, gappy: set[int]) -> Nodes:
    """At each split, the values that it does not list and that the splits above it let through."""
    nodes = list(model.nodes)
    for index, (node, path) in enumerate(zip(model.nodes, node_paths(model), strict=True)):
        if not (split := node.split):
            continue
        above = path.exact.get(split.expression)
        if model.missing != "fractional" and split.feature in gappy and (not above or above.missing):
            split = replace(split, saw_missing=True)
        if isinstance(split, Grouping):
            n_possible = len(model.features[split.feature].levels)
            if isinstance(above, Members):
                n_possible = n_possible - len(above.codes) if above.negated else len(above.codes)
            split = replace(split, saw_unseen=sum(map(len, split.groups)) < n_possible)
        nodes[index] = replace(node, split=split)
    return tuple(nodes)
