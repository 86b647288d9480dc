"""From a table to a tree."""

from collections.abc import Mapping, Sequence
from typing import Any

from sqltree.builder.clustering import segment
from sqltree.builder.fitting import train
from sqltree.builder.limits import RequestedLimits
from sqltree.builder.plan import MAX_BINS, Request
from sqltree.engines.connect import connect
from sqltree.errors import check_choice, check_number
from sqltree.methods.clustering import Clusterer
from sqltree.methods.method import Method
from sqltree.model.model import Model
from sqltree.progress import Report, reporting, tell
from sqltree.pruning.pruner import Pruner
from sqltree.schema.roles import Names, assign_roles
from sqltree.schema.sample import snapshot_unless_sampled
from sqltree.schema.schema import read_schema
from sqltree.schema.targets import Costs, Priors, clustering_targets, supervised_target
from sqltree.sources.opening import open_source
from sqltree.tree import Tree


def fit(
    source: object,
    target: str,
    *,
    con: object = None,
    features: Names = None,
    exclude: Names = None,
    categorical: Names = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    task: str | None = None,
    label: object = None,
    method: str | Method[Any] | None = None,
    prune: str | Pruner | None = "default",
    missing: str | None = None,
    weight: str | None = None,
    count: str | None = None,
    priors: Priors | None = None,
    costs: Costs | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = None,
    min_samples_split: float | None = None,
    min_samples_leaf: float | None = None,
    min_gain: float | None = None,
    max_bins: int | None = None,
    sample: int | str | None = "auto",
    key: str | None = None,
    seed: int = 0,
    progress: bool | Report = False,
) -> Tree:
    """Grow and prune a tree that predicts `target`, computing in the database.

    `source` is a table's name, a SELECT, the path of a file, a DuckDB relation, or a pandas, Polars or
    Arrow frame. `con` is a connection, a Spark session, a URL or a DuckDB file. docs/reference.md
    describes every option. Raises SqlTreeError.
    """
    limits = RequestedLimits(max_depth, max_leaves, min_samples_split, min_samples_leaf, min_gain, sample)
    request = Request.of(method, prune, missing, priors is not None or costs is not None, max_bins)
    check_choice("task", "classification" if task is None else task, ("classification", "regression"))
    check_number("seed", seed, 0, 2**32, whole=True)
    pruner = request.chosen_pruner
    sampling = limits.sampling(pruner, bool(pruner and pruner.chooses_by_validation), seed or 0)

    with reporting(progress) as report, connect(con, source) as engine:
        if callable(progress):
            report = engine.guarded(report)
        found = open_source(engine, source)
        roles = assign_roles(
            found, target="" if target is None else target, features=features, exclude=exclude,
            categorical=categorical, ordinal=ordinal, weight=weight, count=count, key=key,
        )  # fmt: skip
        snapshot = snapshot_unless_sampled(engine, found, roles.column_names, sampling)
        report("Profiling the columns")
        needs_classes = label is not None or request.needs_classes
        task = task or request.implied_task()
        schema = read_schema(engine, snapshot.sql, roles, task, missing, sampling, needs_classes)
        plan = request.plan(schema.task)
        tell(schema.notices)
        learned = supervised_target(schema, priors, costs, label)
        model = train(engine, snapshot, schema, learned, plan, limits, seed or 0, report)
    return _tree(model, len(schema.notices), source, con)


def cluster(
    source: object,
    *,
    con: object = None,
    features: Names = None,
    exclude: Names = None,
    categorical: Names = None,
    ordinal: Mapping[str, Sequence[object]] | None = None,
    targets: Names = None,
    target_weights: Mapping[str, float] | Sequence[float] | None = None,
    normalize: str = "node",
    dispersion: str = "absolute",
    weight: str | None = None,
    count: str | None = None,
    max_depth: int | None = None,
    max_leaves: int | None = 8,
    min_samples_split: float | None = None,
    min_samples_leaf: float | None = None,
    min_gain: float | None = None,
    max_bins: int | None = None,
    sample: int | str | None = None,
    key: str | None = None,
    progress: bool | Report = False,
) -> Tree:
    """Grow a tree whose leaves are segments of rows that are alike in `targets`, or else in every feature.

    docs/clustering.md describes every option. Raises SqlTreeError.
    """
    limits = RequestedLimits(max_depth, max_leaves, min_samples_split, min_samples_leaf, None, sample)
    check_choice("dispersion", dispersion, ("absolute", "variance"))
    check_choice("way to normalize", normalize, ("node", "root"))
    check_number("min_gain", min_gain, 0, 1)
    check_number("max_bins", max_bins, 2, MAX_BINS, whole=True)
    sampling = limits.sampling(None, by_default=True, seed=0)

    with reporting(progress) as report, connect(con, source) as engine:
        if callable(progress):
            report = engine.guarded(report)
        found = open_source(engine, source)
        roles = assign_roles(
            found, target=None, targets=targets, features=features, exclude=exclude,
            categorical=categorical, ordinal=ordinal, weight=weight, count=count, key=key,
        )  # fmt: skip
        snapshot = snapshot_unless_sampled(engine, found, roles.column_names, sampling)
        report("Profiling the columns")
        schema = read_schema(engine, snapshot.sql, roles, None, None, sampling)
        tell(schema.notices)
        learned = clustering_targets(found, roles, schema, target_weights)
        method = Clusterer(
            n_targets=len(learned.by_field),
            n_rows=schema.n_rows,
            n_features=len(schema.features),
            absolute=dispersion == "absolute",
            by_root=normalize == "root",
            min_gain=min_gain,
        )
        model = segment(engine, snapshot, schema, learned, method, limits, max_bins, report)
    return _tree(model, len(schema.notices), source, con)


def _tree(model: Model, n_told: int, source: object, con: object) -> Tree:
    tell(model.notices[n_told:])
    return Tree(model, (source, con))
