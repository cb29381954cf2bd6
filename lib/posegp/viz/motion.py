"""The figure of the motion experiment."""

from matplotlib.figure import Figure

from posegp.experiments.motion import CASES
from posegp.experiments.report import Report
from posegp.viz.style import BLUE, PALE, figure


def figures(report: Report) -> dict[str, Figure]:
    """Each method's error in each kind of gap."""
    table = report.table("Filling gaps: RMS error (mm)")
    alt = "Bars of each method's error for a lost leg, a lost upper body and short gaps."
    fig, axes = figure(1, len(CASES), height=2.6, alt=alt, sharey=True)
    shades = [BLUE if name.startswith("GPLVM") else PALE for name in table.index]
    for ax, case in zip(axes, CASES, strict=True):
        bars = ax.barh(table.index, table[case], color=shades)
        ax.bar_label(bars, fmt="%.1f", padding=2, fontsize=8)
        ax.set(title=case, xlabel="RMS error (mm)", xlim=(0, 1.25 * table[case].max()))
        ax.set_ylim(len(table) - 0.5, -0.5)
    return {"Filling gaps": fig}
