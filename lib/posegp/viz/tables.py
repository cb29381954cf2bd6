"""The figure of the plain-tables experiment."""

from matplotlib.figure import Figure

from posegp.experiments.report import Report
from posegp.experiments.tables import COVER, RIVALS, TIE
from posegp.viz.style import WINE, color, figure


def figures(report: Report) -> dict[str, Figure]:
    """A line for each table: every method's error over the best rival's, and the cover."""
    table = report.table("Root mean squared error")
    errors = table.filter([*RIVALS, "ensemble"]).clip(lower=TIE)
    ratios = errors.div(errors.filter(RIVALS).min(axis=1), axis=0).clip(0.5, 4)
    alt = "For each table, dots for each method's error and for the ensemble's cover."
    fig, (left, right) = figure(
        1, 2, height=1.2 + 0.19 * len(table), alt=alt, sharey=True, width_ratios=(3, 1)
    )
    for method, marker in zip(ratios, "x+^s"[: ratios.shape[1] - 1] + "o", strict=True):
        shade = WINE if method == "gradient boosting" else color(method)
        left.plot(ratios[method], table.index, marker, color=shade, label=method)
    left.set(xscale="log", xlabel="RMSE over the best rival's", ylim=(len(table) - 0.5, -0.5))
    left.set_xticks([0.5, 0.7, 1, 1.5, 2, 3, 4], ["≤ 0.5", "0.7", "1", "1.5", "2", "3", "≥ 4"])
    left.minorticks_off()
    right.plot(table[COVER], table.index, "o", color=color("ensemble"))
    right.set_xlabel("cover (%)")
    for ax, aim in ((left, (0.5, 1.05)), (right, (85, 95))):
        ax.axvspan(*aim, color=color("ensemble"), alpha=0.1, linewidth=0)
        ax.grid(axis="y")
    fig.legend(loc="outside upper center", ncols=5)
    return {"Errors on plain tables": fig}
