"""The figure of the plain-tables experiment."""

import numpy as np
from matplotlib.figure import Figure

from posegp.experiments.report import Report
from posegp.viz.style import color, figure


def figures(report: Report) -> dict[str, Figure]:
    """Each method's error on each table, relative to the ensemble's."""
    errors = report.table("Root mean squared error")[report.table("Ensemble").index]
    fig, ax = figure(alt="Bars of each method's error on each table, over the ensemble's error.")
    places = np.arange(errors.shape[1])
    for i, (method, row) in enumerate((errors / errors.loc["ensemble"]).iterrows()):
        ax.bar(places + 0.16 * (i - 2), row, 0.15, color=color(method), label=method)
    ax.set_xticks(places, errors.columns)
    ax.set_ylabel("RMSE over the ensemble's")
    fig.legend(loc="outside right upper")
    return {"Errors on plain tables": fig}
