"""The commands that print a model."""

from typing import Annotated, Any

from typer import Option

from sqltree.cli import flags
from sqltree.cli.flags import flag
from sqltree.errors import SqlTreeError, check_choice
from sqltree.export import segments, tables, text
from sqltree.model.labels import label_note, with_label
from sqltree.model.tasks import Clustering
from sqltree.progress import tell
from sqltree.tree import Tree


def described(tree: Tree) -> str:
    if not isinstance(tree.model.task, Clustering):
        return str(tree)
    return f"{tree}\n\n{segments.segments_text(tree.segments(), tree.explained)}"


def show(
    model: flags.Model,
    db: flags.Database = None,
    format: Annotated[str, Option(help="text, svg, graphviz or mermaid.")] = "text",
    importance: Annotated[bool, flag("Print the features' importance instead.", "--importance")] = False,
    pruning: Annotated[bool, flag("Print the pruning table instead.", "--pruning")] = False,
    surrogates: Annotated[bool, flag("Print the surrogate splits instead.", "--surrogates")] = False,
) -> None:
    """Print a tree, as text or as a picture."""
    formats = {
        "text": described,
        "svg": Tree.to_svg,
        "graphviz": Tree.to_graphviz,
        "mermaid": Tree.to_mermaid,
    }
    check_choice("format", format, formats)
    tree = flags.model(model, db)
    wanted = {text.importance_text: importance, text.pruning_text: pruning, text.surrogates_text: surrogates}
    views = [view for view, is_wanted in wanted.items() if is_wanted]
    print("\n\n".join(view(tree.model) for view in views) or formats[format](tree))


def sql(
    model: flags.Model,
    db: flags.Database = None,
    dialect: flags.DialectName = "duckdb",
    output: Annotated[str, Option(help="prediction, probability or leaf.")] = "prediction",
    label: Annotated[str | None, flag("The class whose probability to give.", metavar="CLASS")] = None,
    target: Annotated[str | None, flag("The target of a clustering to predict.", metavar="COLUMN")] = None,
    form: Annotated[
        str, Option(help="expression, or with every output: select, view or dbt.")
    ] = "expression",
    source: Annotated[
        str | None, flag("The table that a select, view or dbt model scores.", metavar="TABLE")
    ] = None,
    keep: flags.Keep = None,
    name: Annotated[str | None, flag("The view's name. Default: SOURCE_scored.")] = None,
) -> None:
    """Print a tree as SQL."""
    tree = flags.model(model, db)
    statement: dict[str, Any] = {"form": form, "source": source, "keep": flags.items(keep), "name": name}
    print(tree.to_sql(dialect, output=output, label=label, target=target, **statement))


@flags.reads_files
def rules(
    model: flags.Model,
    db: flags.Database = None,
    format: Annotated[str, Option(help=f"{', '.join(tables.FORMATS)}; or sql, with --simplify.")] = "table",
    where: Annotated[bool, flag("Give each rule as an exact WHERE clause.", "--where")] = False,
    dialect: flags.DialectName = "duckdb",
    label: flags.Label = None,
    simplify: Annotated[bool, flag("Make an ordered rule set, as C4.5 does.", "--simplify")] = False,
    source: Annotated[str | None, flag("The rows to simplify on: the training table.")] = None,
) -> None:
    """Print a rule for each leaf, or a simplified rule set."""
    check_choice("format", format, [*tables.FORMATS, "sql"] if simplify else tables.FORMATS)
    if simplify != (source is not None):
        raise SqlTreeError("--simplify and --source go together: simplifying reads the training rows.")
    tree = Tree(with_label(flags.model(model, db).model, label))
    tell(filter(None, [label_note(tree.model)]))
    if not simplify:
        print(tables.rules_table(tree.rules(dialect), format, as_sql=where))
        return
    found = tree.rules(dialect, simplify=True, source=source, con=db)
    print(found.to_sql(dialect) if format == "sql" else found.table(format, as_sql=where))
