"""What several subcommands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)


def _all_by_default(_: click.Context, __: click.Parameter, jobs: int | None) -> int:
    return jobs or -1


jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    callback=_all_by_default,
    help="How many cores to use.  [default: all]",
)
