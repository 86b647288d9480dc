"""What a tree gives, as SQL expressions over the source's columns."""

from sqltree.errors import SqlTreeError, check_choice
from sqltree.export.cases import Cases
from sqltree.model.conditions import KNOWN
from sqltree.model.labels import class_for_probability
from sqltree.model.nodes import Node
from sqltree.model.predict import STEPS
from sqltree.model.segments import target_predictions
from sqltree.model.splits import Expression
from sqltree.model.tasks import Classification, Clustering, Regression
from sqltree.model.values import level_code

OUTPUTS = ("prediction", "probability", "leaf")


def expression(cases: Cases, output: str, label: object = None, target: str | None = None) -> str:
    check_choice("output", output, OUTPUTS)
    task = cases.model.task
    if label is not None and output != "probability":
        raise SqlTreeError("label names the class whose probability to give; it needs output='probability'.")
    if target is not None:
        if output != "prediction":
            raise SqlTreeError("target names the column to predict; it needs output='prediction'.")
        return cases.case(target_values(cases, target))
    if output == "leaf":
        return leaf(cases)
    if output == "prediction":
        return prediction(cases)
    if not isinstance(task, Classification):
        raise SqlTreeError("Only a classification has probabilities. Use output='prediction' or 'leaf'.")
    code = class_for_probability(task) if label is None else level_code(task.target, label, "class")
    return probability(cases, code)


def leaf(cases: Cases) -> str:
    return cases.case(leaf_values(cases), if_blended="0")


def node_place(cases: Cases) -> str:
    """The place among the nodes of a row's leaf, from 1; 0 if the row is blended."""
    return cases.case([str(index + 1) for index in range(len(cases.model.nodes))], if_blended="0")


def prediction(cases: Cases) -> str:
    task, dialect = cases.model.task, cases.dialect
    plain = cases.case(prediction_values(cases))
    if isinstance(task, Regression):
        return _as_double(cases, plain)
    if not isinstance(task, Classification) or not cases.blends or not plain.startswith("CASE"):
        return plain
    sql = dialect.macros("export/values.sql")
    scores = [cases.blend(shares) for shares in task.probabilities(cases.model.nodes).T]
    labels = [dialect.literal(level, task.target) for level in task.target.levels]
    return str(sql.or_blended(plain, sql.likeliest(scores, labels, STEPS)))


def probability(cases: Cases, code: int) -> str:
    task = cases.model.task
    assert isinstance(task, Classification)
    found = cases.case(probability_values(cases, code))
    if cases.blends and found.startswith("CASE"):
        blended = cases.blend(task.probabilities(cases.model.nodes)[:, code])
        found = cases.dialect.macros("export/values.sql").or_blended(found, blended)
    return _as_double(cases, found)


# Each of these has a value for every node.


def leaf_values(cases: Cases) -> list[str]:
    numbers = {index: number for number, index in enumerate(cases.model.leaves, start=1)}
    return [str(numbers.get(index, 0)) for index in range(len(cases.model.nodes))]


def prediction_values(cases: Cases) -> list[str]:
    task, nodes = cases.model.task, cases.model.nodes
    if isinstance(task, Clustering):
        return leaf_values(cases)
    if isinstance(task, Regression):
        return [_quantity(cases, task, node) for node in nodes]
    labels = [cases.dialect.literal(level, task.target) for level in task.target.levels]
    return [labels[code] for code in task.predictions(nodes)]


def probability_values(cases: Cases, code: int) -> list[str]:
    assert isinstance(cases.model.task, Classification)
    probabilities = cases.model.task.probabilities(cases.model.nodes)[:, code]
    return list(map(cases.dialect.double, probabilities.tolist()))


def target_values(cases: Cases, target: str) -> list[str]:
    column, by_segment = target_predictions(cases.model, target)
    values = [cases.dialect.literal(value, column) for value in by_segment]
    return [values[int(number) - 1] for number in leaf_values(cases)]


def _quantity(cases: Cases, task: Regression, node: Node) -> str:
    if not node.equation:
        return cases.dialect.double(node.mean)
    centres, features = dict(task.centres), cases.model.features
    terms = [
        (slope, features[f], cases.predicate(Expression(f), KNOWN), centres[f])
        for f, slope in node.equation.slopes
    ]
    return str(cases.dialect.macros("export/values.sql").equation(node.equation, terms))


def _as_double(cases: Cases, value: str) -> str:
    return str(cases.dialect.fragments.as_double(value))
