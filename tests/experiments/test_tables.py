from posegp.experiments import tables
from posegp.viz.tables import figures


def test_motorcycle(real_data):
    report = tables.run("motorcycle", progress=False)
    errors = report.table("Root mean squared error")["motorcycle"]
    assert errors["ensemble"] < 0.7 * errors["ridge"]
    assert report.table("Ensemble").iloc[0, 0] == errors["ensemble"] / errors.drop("ensemble").min()
    (figure,) = figures(report).values()
    assert len(figure.axes[0].patches) == len(errors)
