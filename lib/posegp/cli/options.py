"""What several subcommands share."""

from pathlib import Path

import click

PATH = click.Path(path_type=Path)


def _all_by_default(_: click.Context, __: click.Parameter, jobs: int | None) -> int:
    return jobs or -1


force_option = click.option(
    "--force",
    is_flag=True,
    help="Replace a file even if posegp did not write it, or it was edited.",
)
joints_option = click.option(
    "--joints",
    multiple=True,
    type=PATH,
    help="A wide CSV, DeepLabCut CSV or COCO JSON file, or a folder of them. May be repeated.  "
    "[default: a project's own]",
)
sources_argument = click.argument(
    "sources", nargs=-1, required=True, type=PATH, metavar="SOURCE..."
)
jobs_option = click.option(
    "-j",
    "--jobs",
    type=click.IntRange(min=1),
    callback=_all_by_default,
    help="How many cores to use.  [default: all]",
)
