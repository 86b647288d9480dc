"""Whole statements that score a table: a SELECT, a view, or a dbt model."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import partial

from sqltree.dialects.names import distinct_names, name_parts, relation
from sqltree.errors import SqlTreeError, check_choice
from sqltree.export import sql
from sqltree.export.cases import Cases
from sqltree.model.tasks import Clustering

FORMS = ("expression", "select", "view", "dbt")

_SOURCE_MARK = "\x01source\x01"


def statement(
    cases: Cases, form: str, source: str | None, keep: Sequence[str] | None, name: str | None
) -> str:
    check_choice("form", form, FORMS)
    if not source or not isinstance(source, str):
        raise SqlTreeError(f"The form {form!r} needs source: the name of the table to score.")
    if form == "dbt":
        before, _, after = select(cases, _SOURCE_MARK, keep).rpartition(_SOURCE_MARK)
        parts = name_parts(source)
        call = f"{'source' if len(parts) == 2 else 'ref'}({', '.join(map(json.dumps, parts))})"
        return f"{_as_jinja_text(before)}{{{{ {call} }}}}{_as_jinja_text(after)}"
    query = select(cases, relation(cases.dialect, source), keep)
    if form == "select":
        return query
    view = relation(cases.dialect, name or source, "" if name else "_scored", cases.dialect.view_name_parts)
    return cases.dialect.render("scoring/create.sql", kind="VIEW", name=view, query=query)


def output_names(cases: Cases, keep: Iterable[str] | None) -> list[str]:
    """Each gets a number if one of the model's own columns, or one that is kept, has its name."""
    task = cases.model.task
    known = task.columns if isinstance(task, Clustering) else (*cases.model.features, task.target)
    taken = [*(keep or []), *(column.name for column in known)]
    return distinct_names(map(cases.dialect.column_name, _outputs(cases)), taken)


def select(
    cases: Cases,
    source: str,
    keep: Sequence[str] | None,
    originals: Mapping[str, str] | None = None,
    place: str | None = None,
) -> str:
    """The kept columns of `source`, which is SQL, then the prediction, any probabilities, and the leaf.

    `originals` names the columns that some of the kept ones are to be taken from. `place` may stand in
    for `sql.node_place`.
    """
    model, db = cases.model, cases.dialect.fragments
    outputs, names = _outputs(cases), output_names(cases, keep)
    looks_up = db.all_but and not cases.blends and not any(node.equation for node in model.nodes)
    expressions = [
        db.pick("sqltree_node", values()) if looks_up else whole() for values, whole in outputs.values()
    ]
    return cases.dialect.render(
        "export/select.sql",
        source=source,
        keep=keep,
        originals=originals or {},
        outputs=dict(zip(names, expressions, strict=True)),
        routing=(place or sql.node_place(cases)) if looks_up else None,
    )


def _outputs(cases: Cases) -> dict[str, tuple[Callable[[], list[str]], Callable[[], str]]]:
    """By name: how to get an output's value for each node, and how to get it as one expression."""
    task, first = cases.model.task, (partial(sql.prediction_values, cases), partial(sql.prediction, cases))
    if isinstance(task, Clustering):
        outputs = {"segment": first}
        for column in task.columns[len(cases.model.features) :]:  # the targets that are not features
            whole = partial(sql.expression, cases, "prediction", target=column.name)
            outputs[f"predicted_{column.name}"] = partial(sql.target_values, cases, column.name), whole
        return dict(outputs)
    outputs = {"prediction": first}
    for code, level in enumerate(task.target.levels):
        values, whole = partial(sql.probability_values, cases, code), partial(sql.probability, cases, code)
        outputs[f"probability_{task.target.spell(level)}"] = values, whole
    return {**outputs, "leaf": (partial(sql.leaf_values, cases), partial(sql.leaf, cases))}


def _as_jinja_text(text: str) -> str:
    """dbt runs a model through Jinja first. A raw block would not do: a category could end it."""
    return text.replace("{", "{{ '{' }}")
