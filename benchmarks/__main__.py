"""Run the benchmarks on one thread: `python -m benchmarks [SECTION...]`."""

import os
import platform
from importlib import import_module
from pathlib import Path

import click
import cv2
import pandas as pd
from threadpoolctl import threadpool_limits
from tqdm import tqdm

SECTIONS = (
    "regression kernels sparse gate latent motion experts images parallel scale interfaces "
    "widgets mice"
)


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(SECTIONS.split()))
@click.option("-o", "--output", type=Path, default="results/benchmarks", show_default=True)
def main(sections: tuple[str, ...], output: Path) -> None:
    """Print each section's table, and write it to a CSV file."""
    output.mkdir(parents=True, exist_ok=True)
    cv2.setNumThreads(1)
    os.environ["RAYON_NUM_THREADS"] = "1"  # egobox
    click.echo(f"{platform.platform()}, Python {platform.python_version()}, one thread")
    for name in sections or SECTIONS.split():
        module = import_module(f"benchmarks.{name}")
        click.echo(f"\n{name}: {module.__doc__.splitlines()[0]}")
        rows = []
        try:
            with threadpool_limits(1):
                for row in tqdm(module.run(), leave=False, unit="row", disable=None):
                    rows.append(row)
                    table = pd.DataFrame(rows)
                    table.to_csv(output / f"{name}.csv", index=False)  # kept if interrupted
        except FileNotFoundError as missing:
            click.echo(f"Skipped. {missing}")
            continue
        click.echo(table.to_string(index=False, float_format="{:.4g}".format, na_rep=""))
        if hasattr(module, "plot"):
            module.plot(table, output / f"{name}.png")


if __name__ == "__main__":
    main()
