"""The commands that grow a tree."""

from pathlib import Path
from typing import Annotated

from typer import Option

from sqltree.builder import plan
from sqltree.cli import flags
from sqltree.cli.flags import flag
from sqltree.cli.inspect import described
from sqltree.model.file import check_destination
from sqltree.tree import Tree
lazy from sqltree import api

Columns = list[str] | None
Output = Annotated[Path | None, flag("Save the model here.", "-o", "--output", metavar="MODEL")]
AlsoSql = Annotated[bool, flag("Print the SQL after the tree.", "--sql")]
Features = Annotated[Columns, flag("Use only these columns.", metavar="A,B")]
Exclude = Annotated[Columns, flag("Do not use these columns.", metavar="A,B")]
Categorical = Annotated[Columns, flag("Treat these columns' values as categories.", metavar="A,B")]
Ordinal = Annotated[Columns, flag("Split a column by this order. Repeatable.", metavar="A=S,M,L")]
MaxDepth = Annotated[int | None, flag("Default: 30, or 12 above 50,000 rows.")]
MinSplit = Annotated[float | None, flag("The fewest rows to split. Default: the method's own.")]
MinLeaf = Annotated[float | None, flag("Default: the method's own, or more above 50,000 rows.")]
MaxBins = Annotated[int | None, flag("Cut numbers only between this many bins.")]
Sample = Annotated[str, Option(help="The rows to grow on: auto, a number, or none for all.")]
Progress = Annotated[bool, flag("Report on fits that take over a second.")]


@flags.reads_files
def fit(
    source: flags.Source,
    target: Annotated[str, flag("The column to predict.", metavar="COLUMN")],
    db: flags.Database = None,
    output: Output = None,
    sql: AlsoSql = False,
    features: Features = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    ordinal: Ordinal = None,
    task: Annotated[str | None, flag("classification or regression.")] = None,
    label: flags.Label = None,
    method: Annotated[str | None, flag(f"{', '.join(plan.METHODS)}.")] = None,
    prune: Annotated[str, flag(f"{', '.join(plan.PRUNERS)} or none. Default: the method's own.")] = "default",
    missing: Annotated[str | None, flag("learn, surrogate, fractional, impute or drop.")] = None,
    weight: flags.Weight = None,
    count: flags.Count = None,
    priors: Annotated[Columns, flag("equal, or each class's prior.", metavar="CLASS=P,...")] = None,
    costs: Annotated[
        Columns, flag("What a mistake costs, if not 1.", metavar="TRUE:PREDICTED=COST,...")
    ] = None,
    max_depth: MaxDepth = None,
    max_leaves: Annotated[int | None, flag("Make the best splits first, up to this many leaves.")] = None,
    min_samples_split: MinSplit = None,
    min_samples_leaf: MinLeaf = None,
    min_gain: Annotated[float | None, flag("The least fall in impurity, per row of the table.")] = None,
    max_bins: MaxBins = None,
    sample: Sample = "auto",
    key: Annotated[
        str | None, flag("Validate rows that share this value together.", metavar="COLUMN")
    ] = None,
    seed: Annotated[int, flag("Draws another sample and other validation folds.")] = 0,
    guards: Annotated[bool | None, flag("Guard against skew, outliers and many categories.")] = None,
    alpha: Annotated[float | None, flag("quest, chaid: the significance level. Default: 0.05.")] = None,
    stop: Annotated[bool | None, flag("quest: stop where no feature is significant.", "--stop")] = None,
    cut: Annotated[str | None, flag("quest: qda or exhaustive.")] = None,
    criterion: Annotated[str | None, flag("cart: gini, entropy, twoing or squared_error.")] = None,
    leaves: Annotated[str | None, flag("cart: mean or linear.")] = None,
    min_gap: Annotated[float | None, flag("c45: cut only between values this far apart.")] = None,
    alpha_merge: Annotated[float | None, flag("chaid: merge groups while p is above this.")] = None,
    bonferroni: Annotated[bool | None, flag("chaid: adjust p-values for the merging.")] = None,
    cp: Annotated[float | None, flag("ccp: prune at this complexity, without validation.")] = None,
    loss: Annotated[str | None, flag("ccp: brier, log or error.")] = None,
    se: Annotated[float | None, flag("ccp: take the smallest tree within so many standard errors.")] = None,
    folds: Annotated[int | None, flag("ccp: cross-validate with this many folds.")] = None,
    holdout: Annotated[float | None, flag("ccp, rep: validate on this share of the rows.")] = None,
    table: Annotated[str | None, flag("rep: validate on this other source.", metavar="SOURCE")] = None,
    m: Annotated[float | None, flag("mep: how many rows the table's class shares count for.", "--m")] = None,
    confidence: Annotated[float | None, flag("ebp: lower prunes more. Default: 0.25.")] = None,
    raising: Annotated[bool | None, flag("ebp: let a subtree take its parent's place.")] = None,
    progress: Progress = True,
    show_sql: flags.ShowSql = False,
) -> None:
    """Grow and prune a tree, and print it."""
    if output:
        check_destination(output)
    grower = plan.configured(
        "method", method, plan.METHODS, guards=guards, alpha=alpha, stop=stop, cut=cut,
        criterion=criterion, leaves=leaves, min_gap=min_gap, alpha_merge=alpha_merge, bonferroni=bonferroni,
    )  # fmt: skip
    pruner = plan.configured(
        "pruning method", prune, plan.PRUNERS, cp=cp, loss=loss, se=se, folds=folds, holdout=holdout,
        table=table, m=m, confidence=confidence, raising=raising,
    )  # fmt: skip
    tree = api.fit(
        source, target, con=db, features=flags.items(features), exclude=flags.items(exclude),
        categorical=flags.items(categorical), ordinal=flags.orders(ordinal), task=task, method=grower,
        prune=pruner, missing=missing, weight=weight, count=count, label=label,
        priors=flags.priors(priors), costs=flags.costs(costs),
        max_depth=max_depth, max_leaves=max_leaves, min_samples_split=min_samples_split,
        min_samples_leaf=min_samples_leaf, min_gain=min_gain, max_bins=max_bins, key=key, seed=seed,
        sample=flags.sample(sample), progress=progress,
    )  # fmt: skip
    _deliver(tree, output, sql)


@flags.reads_files
def cluster(
    source: flags.Source,
    db: flags.Database = None,
    output: Output = None,
    sql: AlsoSql = False,
    max_leaves: Annotated[int, Option(help="The most segments to make.")] = 8,
    features: Features = None,
    exclude: Exclude = None,
    categorical: Categorical = None,
    ordinal: Ordinal = None,
    targets: Annotated[Columns, flag("Make these alike. Default: every feature.", metavar="A,B")] = None,
    target_weights: Annotated[
        Columns, flag("What each target counts for, if not 1.", metavar="A=2,...")
    ] = None,
    normalize: Annotated[str, Option(help="Take gains relative to the node, or to the root.")] = "node",
    dispersion: Annotated[str, Option(help="absolute or variance.")] = "absolute",
    weight: flags.Weight = None,
    count: flags.Count = None,
    max_depth: MaxDepth = None,
    min_samples_split: MinSplit = None,
    min_samples_leaf: MinLeaf = None,
    min_gain: Annotated[float | None, flag("The least share of the dispersion that a split removes.")] = None,
    max_bins: MaxBins = None,
    sample: Sample = "none",
    key: Annotated[str | None, flag("A column that only names the rows.", metavar="COLUMN")] = None,
    progress: Progress = True,
    show_sql: flags.ShowSql = False,
) -> None:
    """Find segments that a WHERE clause can assign, and print their profiles."""
    if output:
        check_destination(output)
    weights = flags.assignments("--target-weights", target_weights, "spend=2") if target_weights else None
    tree = api.cluster(
        source, con=db, features=flags.items(features), exclude=flags.items(exclude),
        categorical=flags.items(categorical), ordinal=flags.orders(ordinal), targets=flags.items(targets),
        target_weights=weights, normalize=normalize, dispersion=dispersion, weight=weight, count=count,
        max_depth=max_depth, max_leaves=max_leaves, min_samples_split=min_samples_split,
        min_samples_leaf=min_samples_leaf, min_gain=min_gain, max_bins=max_bins, key=key,
        sample=flags.sample(sample), progress=progress,
    )  # fmt: skip
    _deliver(tree, output, sql)


def _deliver(tree: Tree, output: Path | None, sql: bool) -> None:
    if output:
        tree.save(output)
    print(described(tree))
    if sql:
        print(f"\n{tree.to_sql()}")
