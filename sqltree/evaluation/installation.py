"""A model put in the database, for people who have only a SQL console."""

from collections.abc import Mapping, Sequence

from sqltree.arrays import batched
from sqltree.dialects.names import distinct_names, name_parts, quoted, relation
from sqltree.engines.engine import Engine, Function
from sqltree.errors import SqlTreeError
from sqltree.evaluation.writing import check_no_old_scores, destination, exists_error, write
from sqltree.export import sql, wording
from sqltree.export.cases import Cases
from sqltree.export.rules import leaf_rules
from sqltree.export.statements import select
from sqltree.export.views import node_views
from sqltree.model import file
from sqltree.model.columns import Column, Kind, plain
from sqltree.model.model import Model
from sqltree.model.tasks import Classification
from sqltree.schema.scoring_input import ScoringInput

_PART_LENGTH = 60_000
_LONGEST_NAME = 50  # bytes; with a suffix it must fit PostgreSQL's 63
_FUNCTIONS = ("_predict", "_leaf", "_probability")


def install(engine: Engine, model: Model, name: str, scored: ScoringInput | None, replace: bool) -> list[str]:
    """Returns what was made, each with a line on its use."""
    dialect, db = engine.dialect, engine.dialect.fragments
    relation(dialect, name)
    if len(name_parts(name)[-1].encode()) > _LONGEST_NAME:
        raise SqlTreeError(f"The name {name!r} is too long; the limit is {_LONGEST_NAME} bytes.")
    if scored and not scored.source.is_lasting:
        raise SqlTreeError("A scoring view needs a table or view of the database as its source.")
    cases = Cases(model, dialect)
    tables = {"_model": _saved(cases), "_nodes": _nodes(cases), "_rules": _rules(cases)}
    if scored:
        check_no_old_scores(scored, "Install over a view that leaves them out")
    source = scored.source if scored else None
    existing = {suffix: destination(engine, name_parts(name, suffix), replace, source) for suffix in tables}
    existing["_scored"] = destination(engine, name_parts(name, "_scored"), replace, None)
    if existing["_scored"] and not scored:
        raise SqlTreeError(f"The view {name + '_scored'!r} would keep the old model. Pass its source too.")
    old_functions = {s: engine.locate_function(name_parts(name, s)) for s in (*_FUNCTIONS, "_score")}
    for old in old_functions.values():
        if old and not replace:
            raise exists_error([old.name[-1]])

    for suffix, query in tables.items():
        write(engine, "TABLE", name_parts(name, suffix), existing[suffix], query)
    made = [
        f"{name}_rules: a row for each leaf",
        f"{name}_nodes: a row for each node",
        f"{name}_model: for sqltree",
    ]
    if scored:
        view = select(scored.cases, scored.source.sql, None)
        write(engine, "VIEW", name_parts(name, "_scored"), existing["_scored"], view)
        made.append(f"{name}_scored: a view of the source with its scores")
    made += _write_functions(engine, cases, name, old_functions)
    if db.named_table:
        query = select(cases, db.named_table, None)
        old = old_functions["_score"]
        function = quoted(dialect, old.name if old else name_parts(name, "_score"))
        engine.execute("install/table_function.sql", name=function, query=query)
        made.append(f"{name}_score('table'): any table with its scores")
    return made


def installed_model(engine: Engine, name: str) -> Model:
    table = relation(engine.dialect, name, "_model")
    if not engine.locate(name_parts(name, "_model")):
        raise SqlTreeError(f"No model is installed as {name!r}: there is no table {name + '_model'!r}.")
    content = "".join(str(part) for (part,) in engine.records("install/read.sql", name=table))
    return file.decode(content.encode(), f"The table {name + '_model'!r}")


def _write_functions(
    engine: Engine, cases: Cases, name: str, old_functions: Mapping[str, Function | None]
) -> list[str]:
    dialect, db = engine.dialect, engine.dialect.fragments
    features = _parameters(cases.model, old_functions["_leaf"] or old_functions["_predict"])
    functions = _functions(cases, features) if len(features) <= db.most_parameters else {}
    made = []
    for suffix in _FUNCTIONS:
        old = old_functions[suffix]
        function = quoted(dialect, old.name if old else name_parts(name, suffix))
        if suffix not in functions:
            if old:
                engine.execute("install/drop_function.sql", name=function)
            continue
        extra, returns, body = functions[suffix]
        definition = str(db.function(function, features + extra, returns, body))
        if old:
            engine.replace_function(old, definition)
        else:
            engine.execute("session/statement.sql", sql=definition)
        made.append(f"{name}{suffix}({', '.join(plain(column.name) for column in features + extra)})")
    return made


def _parameters(model: Model, old: Function | None) -> list[Column]:
    """Old parameters keep their places, so that an old call means what it did, or else lacks an argument."""
    used = [model.features[feature] for feature in model.used_features]
    columns = [*(old.parameters if old else ()), *used]
    return list({column.name.casefold(): column for column in columns}.values())


def _functions(cases: Cases, features: Sequence[Column]) -> dict[str, tuple[list[Column], Column, str]]:
    """By suffix: the parameters after the features, the type returned, and the body."""
    task, whole = cases.model.task, Column("", Kind.INTEGER)
    found = {
        "_predict": (list[Column](), getattr(task, "target", whole), sql.prediction(cases)),
        "_leaf": ([], whole, sql.leaf(cases)),
    }
    if isinstance(task, Classification):
        [name] = distinct_names(["class"], (column.name for column in (*cases.model.features, *features)))
        label = Column(name, task.target.kind, task.target.scale, task.target.levels)
        by_class = [(level, sql.probability(cases, code)) for code, level in enumerate(label.levels)]
        body = cases.dialect.macros("export/values.sql").by_label(label, by_class)
        found["_probability"] = [label], Column("", Kind.FLOAT), body
    return found


def _saved(cases: Cases) -> str:
    text = file.encode(cases.model).decode()
    parts = list(enumerate(map("".join, batched(text, _PART_LENGTH)), 1))
    return _table(cases, {"part": "whole", "model": "text"}, parts)


def _nodes(cases: Cases) -> str:
    model = cases.model
    columns = dict.fromkeys(["node", "parent", "depth", "leaf", "first_leaf", "last_leaf"], "whole")
    columns["n_rows"] = "double"
    columns |= dict.fromkeys(["branch", "prediction", "split_feature", "split_reason"], "text")
    rows = []
    for view in node_views(model).values():
        parent = view.parent if view.index else None
        place = [view.index, parent, view.depth, view.leaf, view.leaves[0], view.leaves[-1]]
        split = view.node.split
        chosen = [split.expression.column(model.features).name, view.reason] if split else [None, None]
        rows.append([*place, view.node.rows, view.condition, view.prediction, *chosen])
    return _table(cases, columns, rows)


def _rules(cases: Cases) -> str:
    rules = leaf_rules(cases)
    has_classes = bool(rules[0].probabilities)
    wanted = [f"probability_{wording.name_of(label)}" for label in rules[0].probabilities]
    names = distinct_names(map(cases.dialect.column_name, wanted))
    columns = {"leaf": "whole", "n_rows": "double", "prediction": "text" if has_classes else "double"}
    columns |= dict.fromkeys([*names, "lift"], "double")
    columns |= dict.fromkeys(["rule", "rule_sql", "equation", "label"], "text")
    rows = []
    for rule in rules:
        prediction = wording.name_of(rule.prediction) if has_classes else rule.prediction
        label = wording.name_of(rule.label) if has_classes else None
        figures = [rule.leaf, rule.rows, prediction, *rule.probabilities.values(), rule.lift]
        rows.append([*figures, rule.description, rule.where, rule.equation, label])
    return _table(cases, columns, rows)


def _table(cases: Cases, columns: Mapping[str, str], rows: Sequence[Sequence[object]]) -> str:
    dialect = cases.dialect
    by_kind = {"text": dialect.string, "double": dialect.double}
    spellings = [by_kind.get(kind, str) for kind in columns.values()]
    literals = [
        ["NULL" if value is None else spell(value) for spell, value in zip(spellings, row, strict=True)]  # type: ignore[operator]
        for row in rows
    ]
    return dialect.render("install/rows.sql", columns=columns, rows=literals)
