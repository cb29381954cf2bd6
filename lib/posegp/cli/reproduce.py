"""`posegp reproduce`: run the papers' experiments, print their tables and write their figures."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

import click

from posegp._files import atomic_path
from posegp.cli.options import PATH, jobs_option

# The data that each experiment takes by name. The first two also take a licensed set's folder.
EXPERIMENTS = {
    "sign-language": ("generated", "asl"),
    "humaneva": ("generated", "cmu"),
    "silhouettes": ("generated", "cmu", "weizmann"),
    "tracker": ("generated", "asl"),
    "motion": ("generated", "cmu"),
    "tables": ("generated", "motorcycle"),
    "joints": ("mice", "mouse_openfield", "mouse_treadmill", "signers"),
}
PAPERS = tuple(EXPERIMENTS)[:3]


@click.command()
@click.argument("experiment", required=False, type=click.Choice(list(EXPERIMENTS)))
@click.option(
    "--data",
    default="generated",
    metavar="NAME_OR_PATH",
    help="generated (the default), a public set such as asl, or a BBC Pose or HumanEva-I folder.",
)
@click.option("--full", is_flag=True, help="Use the papers' sizes and repeated splits. Slow.")
@click.option("--pretrained", is_flag=True, help="For `joints`: download a network, and use it.")
@click.option("-o", "--output", type=PATH, default="results", show_default=True, metavar="DIR")
@click.option("--scheduler", metavar="ADDRESS", help="Run on the Dask cluster at this address.")
@jobs_option
def reproduce(
    experiment: str | None,
    data: str,
    full: bool,
    pretrained: bool,
    output: Path,
    scheduler: str | None,
    jobs: int,
) -> None:
    """Run the papers' experiments: print the tables and write the figures.

    With none named, all of the papers' experiments that take the data are run. `tracker` (the
    ablations), `motion` (the GPLVM) and `tables` (plain tables) test our own models, and so does
    `joints`, with --data mice or signers.
    """
    names = _choose(experiment, data)
    output.mkdir(parents=True, exist_ok=True)  # fail now, and not after the work
    if pretrained and names != ["joints"]:
        raise ValueError("--pretrained is for `joints`, with --data mice or signers.")
    extra = {"features": "pretrained"} if pretrained else {}
    with _cluster(scheduler):
        for name in names:
            module = name.replace("-", "_")
            run = import_module(f"posegp.experiments.{module}").run
            report = run(data=data, full=full, n_jobs=jobs, progress=True, **extra)
            click.echo(f"{report}\n")
            label = data if data in EXPERIMENTS[name] else "licensed"
            folder = output / f"{name}-{label}{'-pretrained' * pretrained}{'-full' if full else ''}"
            _write(report, import_module(f"posegp.viz.{module}").figures(report), folder)
            click.echo(f"Wrote the tables and figures to {folder}\n")


def _choose(experiment: str | None, data: str) -> list[str]:
    names = [name for name, known in EXPERIMENTS.items() if data in known]
    if not names:
        if not Path(data).is_dir():
            known = sorted({name for names in EXPERIMENTS.values() for name in names})
            raise ValueError(f"--data {data} is neither a folder nor one of {', '.join(known)}.")
        guess = "humaneva" if Path(data, "S1").is_dir() else "sign-language"
        names = ["sign-language", "humaneva"] if experiment else [guess]
    if experiment and experiment not in names:
        raise ValueError(
            f"{experiment} does not take --data {data}. Try {' or '.join(EXPERIMENTS[experiment])}."
        )
    return [experiment] if experiment else [name for name in names if name in PAPERS] or names


@contextmanager
def _cluster(address: str | None) -> Iterator[None]:
    """Send joblib's tasks to a Dask cluster, if there is an address."""
    if address is None:
        yield
        return
    from joblib import parallel_config

    try:
        from distributed import Client
    except ImportError:
        raise ImportError(
            '--scheduler needs Dask. Run `pip install "dask[distributed]"`.'
        ) from None
    try:
        client = Client(address, timeout=5)
    except (OSError, ValueError) as error:
        raise ConnectionError(f"No Dask scheduler answers at {address}: {error}") from None
    with client, parallel_config(backend="dask"):
        yield


def _write(report: Any, figures: dict[str, Any], folder: Path) -> None:
    with atomic_path(folder / "report.txt") as partial:
        partial.write_text(f"{report}\n", encoding="utf-8")
    for title, table in report.tables.items():
        with atomic_path(folder / f"{_slug(title)}.csv") as partial:
            table.to_csv(partial)
    for title, figure in figures.items():
        with atomic_path(folder / f"{_slug(title)}.png") as partial:
            figure.savefig(partial, dpi=150)


def _slug(title: str) -> str:
    return "-".join(re.findall(r"[a-z0-9]+", title.lower()))[:100]
