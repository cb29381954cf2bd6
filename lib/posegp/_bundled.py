"""Find the folders that travel with the code: the data lists and the notebooks."""

from pathlib import Path


def bundled(name: str) -> Path:
    """The folder `data` or `notebooks`: in an installed package, or at the top of a checkout."""
    package = Path(__file__).resolve().parent
    installed = package / "bundle" / name
    return installed if installed.is_dir() else package.parents[1] / name
