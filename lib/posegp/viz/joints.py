"""The figure of the experiment on real labels."""

from matplotlib.figure import Figure

from posegp.experiments.report import SPREAD, Report
from posegp.viz.style import figure


def figures(report: Report) -> dict[str, Figure]:
    """Error against the number of labels, where the report has it."""
    title = "Error against the number of labels"
    if not any(name.startswith(title) for name in report.tables):
        return {}
    table = report.table(title)
    fig, ax = figure(alt="For each set of mice, a line of error that falls as labels are added.")
    for name in table.columns[::2]:
        ax.errorbar(table.index, table[name], table[name + SPREAD], marker="o", label=name)
    ax.set(xlabel="labelled frames", ylabel="mean joint error (px)", ylim=(0, None))
    ax.legend()
    return {title: fig}
