"""The report: one HTML file that needs nothing else."""

import numpy as np

from sqltree.evaluation import metrics
from sqltree.evaluation.results import Evaluation, Table, evaluation_tables, gains_table
from sqltree.export import segments, sql, wording
from sqltree.export.cases import Cases
from sqltree.export.rules import leaf_rules
from sqltree.export.text import subtitle
from sqltree.export.views import class_names, node_views, summary
from sqltree.model.importance import importances
from sqltree.model.labels import class_of_interest, label_note
from sqltree.model.model import Model
from sqltree.model.segments import explained
from sqltree.model.tasks import Classification, Clustering
from sqltree.pictures import charts
from sqltree.pictures.markup import bars, template

_LEAVES_UNFOLDED = 10
_FEATURES_SHOWN = 25

MARK = b'content="sqltree report"'  # near the start of every page


def report(cases: Cases, evaluation: Evaluation | None) -> str:
    model = cases.model
    views, is_clustering = node_views(model), isinstance(model.task, Clustering)
    depths = np.array([(view.depth, bool(view.leaf)) for view in views.values()])
    n_shown = [
        ((depths[:, 0] == d) | ((depths[:, 0] < d) & (depths[:, 1] > 0))).sum()
        for d in range(1, depths[:, 0].max() + 1)
    ]
    tables = evaluation_tables(evaluation) if evaluation else []
    return template("report.html").render(
        model=model,
        title=summary(model),
        subtitle=subtitle(model),
        label_note=label_note(model),
        classes=class_names(model),
        views=views,
        bars=bars(model, views),
        surrogates={index: wording.surrogates_text(model, view.node) for index, view in views.items()},
        unfolded_depth=max(sum(n <= _LEAVES_UNFOLDED for n in n_shown), 1),
        rules=leaf_rules(cases),
        importances=[item for item in importances(model).items() if item[1]][:_FEATURES_SHOWN],
        curve=_explained_curve(model) if is_clustering else _pruning_curve(model),
        gains=_gains(model, evaluation),
        tables=[table for table in tables if not table.title.startswith("Gains")],
        segments=segments.segments(cases) if is_clustering else [],
        dialect=cases.dialect.name,
        sql=sql.prediction(cases),
        chart_size=(charts.WIDTH, charts.HEIGHT),
    )


def _pruning_curve(model: Model) -> charts.Chart | None:
    if not model.pruning or len(steps := model.pruning.steps) < 2:
        return None
    lines = {"training": [(step.leaves, step.risk) for step in steps]}
    if validated := [
        (step.leaves, step.validation_risk) for step in steps if step.validation_risk is not None
    ]:
        lines["validation"] = validated
    lines = {name: [(max(x, 1), y) for x, y in line] for name, line in lines.items()}
    chosen = list(lines.values())[-1][model.pruning.chosen or 0 :][:1]
    return charts.chart("leaves", dict(lines), log_x=True, marked=chosen[0] if chosen else None)


def _explained_curve(model: Model) -> charts.Chart | None:
    points = [(float(n), share) for n, share in enumerate(explained(model), start=1)]
    return (
        charts.chart("segments", {"explained": points}, y_text="{:.0%}".format) if len(points) > 1 else None
    )


def _gains(model: Model, evaluation: Evaluation | None) -> tuple[str, Table, charts.Chart] | None:
    task = model.task
    if not isinstance(task, Classification) or task.n_classes < 2:
        return None
    code = class_of_interest(model)
    if evaluation and evaluation.gains:
        basis, bands = "on the evaluated rows", evaluation.gains
    else:
        counts, scores = (
            task.counts(model.nodes)[model.leaves],
            task.probabilities(model.nodes)[model.leaves, code],
        )
        basis, bands = (
            "on the training rows",
            metrics.gains(*metrics.ranked(scores, counts[:, code], counts.sum(axis=1))),
        )
    lines = {
        "tree": [(0.0, 0.0), *((b.share, b.captured) for b in bands)],
        "chance": [(0.0, 0.0), (1.0, 1.0)],
    }
    picture = charts.chart("top rows", dict(lines), x_text="{:.0%}".format, y_text="{:.0%}".format)
    return basis, gains_table(bands, task.target.native(task.target.levels[code])), picture
