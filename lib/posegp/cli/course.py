"""`posegp lab` and `posegp download`: fetch the course and its data."""

import os
import shutil
from importlib.util import find_spec
from pathlib import Path

import click

from posegp._bundled import bundled
from posegp._files import atomic_path


@click.command(context_settings={"ignore_unknown_options": True})
@click.argument("arguments", nargs=-1, metavar="[DIR] [JUPYTER OPTIONS]")
@click.option("--copy-only", is_flag=True, help="Copy the notebooks without opening them.")
def lab(arguments: tuple[str, ...], copy_only: bool) -> None:
    """Copy the course to DIR and open it in JupyterLab.

    DIR is posegp-course by default. A notebook that is already there is never replaced: delete it
    to get a fresh copy. Other options, such as --no-browser, go to JupyterLab.
    """
    options = list(arguments)
    folder = Path(options.pop(0) if options and options[0][:1] != "-" else "posegp-course")
    notebooks = sorted(bundled("notebooks").glob("*.ipynb"))
    if not notebooks:
        raise FileNotFoundError("This copy of posegp holds no notebooks. Install it again.")
    new = [notebook for notebook in notebooks if not os.path.lexists(folder / notebook.name)]
    for notebook in new:
        with atomic_path(folder / notebook.name) as partial:
            shutil.copyfile(notebook, partial)
    click.echo(f"{folder}: copied {len(new)} notebooks and kept {len(notebooks) - len(new)}.")
    if copy_only:
        return
    if not all(find_spec(module) for module in ("jupyterlab", "ipywidgets", "anywidget")):
        raise ImportError(
            "The course needs the extra posegp[course]. "
            "Run `pip install jupyterlab ipywidgets anywidget`."
        )

    from jupyterlab.labapp import LabApp

    LabApp.launch_instance(
        argv=[
            str(folder.absolute() / notebooks[0].name),
            f"--ServerApp.root_dir={folder.absolute()}",
            "--ServerApp.allow_root=True",  # as in a container; it still wants its token
            *options,
        ]
    )


@click.command()
@click.argument("names", nargs=-1, required=True, metavar="NAME...")
def download(names: tuple[str, ...]) -> None:
    """Download public data, and print its terms.

    NAME is asl, backgrounds, cmu, motorcycle, oil_flow or weizmann. The sign-language experiment
    needs the first two. Files go to the folder named by POSEGP_DATA, or else to your cache.
    """
    from posegp.datasets import downloads

    sizes = {name: downloads.manifest(name)["bytes"].astype(int).sum() for name in names}
    for name, size in sizes.items():
        click.echo(f"{name} ({size / 1e6:.1f} MB). {downloads.CREDITS[name]}")
        click.echo(f"Ready in {downloads.download(name)}")
