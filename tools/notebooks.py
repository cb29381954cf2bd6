"""Build notebooks/NN_name.ipynb, with its outputs, from notebooks/source/NN_name.py.

python tools/notebooks.py                  build them all
python tools/notebooks.py 01 03            build some
python tools/notebooks.py 01 --check       also run the solutions and work every control
python tools/notebooks.py 01 --pictures D  also write every picture into the folder D
"""

import base64
import json
import os
import re
import tempfile
import time
from pathlib import Path

import click
import jupytext
import nbformat
from nbclient import NotebookClient
from nbformat import NotebookNode
from traitlets.config import Config

from posegp._files import atomic_path

ROOT = Path(__file__).resolve().parents[1]
SCRIPTS = sorted((ROOT / "notebooks/source").glob("[0-9][0-9]_*.py"))
WIDGET = "application/vnd.jupyter.widget-view+json"
KERNEL = {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"}
SOLUTION = re.compile(r"<summary>Solution</summary>.*?```python\n(.*?)```", re.DOTALL)
PICTURE = re.compile(r'<img src="data:image/(\w+);base64,([^"]*)" alt="([^"]*)"')
SECONDS_A_CELL = 600

# Runs in the notebook's kernel after its last cell, and prints the redraw times as JSON.
FINAL_CHECK = """
def _final_check():
    import json
    from posegp.viz.exercises import Exercise
    from posegp.viz.widgets import EXPLORERS
    from tools.sweep import sweep

    checks = {name: it for name, it in globals().items() if isinstance(it, Exercise)}
    for name, check in checks.items():
        assert check.verdict == "right", f"{name} does not accept its solution"
        assert check.wrong, f"{name} lists no wrong answer"
        for answer in check.wrong:
            verdict, feedback = check.judge(answer)
            assert verdict == "wrong" and feedback, f"{name} does not object to {answer!r}"
    redraws = {alt: sweep(explorer) for alt, explorer in EXPLORERS.items()}
    return json.dumps({"exercises": list(checks), "redraws": redraws})

from IPython.display import display as _display
_display({"text/plain": _final_check()}, raw=True)
"""


def notebook_of(script: Path) -> Path:
    """Where a script's notebook is kept."""
    return ROOT / "notebooks" / f"{script.stem}.ipynb"


def count_widgets(source: str, calls: str = r"viz\.explore|label_frames") -> int:
    """How many widgets a script or a cell shows."""
    return len(re.findall(rf"^({calls})\(", source, re.MULTILINE))


def read_script(script: Path) -> NotebookNode:
    """The script as a notebook without outputs, with cell ids that do not change between builds."""
    notebook = jupytext.read(script)
    notebook.metadata = nbformat.from_dict({"kernelspec": KERNEL})
    for number, cell in enumerate(notebook.cells):
        cell.id = f"cell-{number}"
    return notebook


def execute(notebook: NotebookNode) -> None:
    """Run a notebook in a fresh kernel, an empty folder and a cold cache. Errors are raised."""
    with tempfile.TemporaryDirectory() as folder:
        # Socket files, where there are any, spare kernels that start together a race for ports.
        sockets = {"transport": "ipc", "ip": f"{folder}/.kernel"} if os.name == "posix" else {}
        client = NotebookClient(
            notebook,
            config=Config(KernelManager=Config(sockets)),
            timeout=SECONDS_A_CELL,
            startup_timeout=SECONDS_A_CELL,
            record_timing=False,
            store_widget_state=False,
            coalesce_streams=True,
        )
        client.execute(cwd=folder, env=os.environ | {"POSEGP_CACHE": f"{folder}/.cache"})


def execute_and_check(notebook: NotebookNode) -> dict:
    """Run a notebook with each solution in its place, then its wrong answers and its controls.

    Returns the names of the checks under "exercises", and under "redraws" the seconds that each
    redraw took, by widget and control. The notebook is left with its own cells alone.
    """
    own, cells = notebook.cells, []
    for cell in own:
        solutions = SOLUTION.findall(cell.source) if cell.cell_type == "markdown" else []
        cells += [cell, *map(nbformat.v4.new_code_cell, solutions)]
    final = nbformat.v4.new_code_cell(
        f"import sys; sys.path.insert(0, {str(ROOT)!r})\n{FINAL_CHECK}"
    )
    notebook.cells = [*cells, final]
    execute(notebook)
    notebook.cells = own
    return json.loads(final.outputs[-1].data["text/plain"])


def keep_stills(notebook: NotebookNode) -> None:
    """Drop what needs a kernel or a terminal: live widgets and progress bars."""
    notebook.metadata = nbformat.from_dict(
        {"kernelspec": KERNEL, "language_info": {"name": "python"}}
    )
    code = [cell for cell in notebook.cells if cell.cell_type == "code"]
    for count, cell in enumerate(code, start=1):
        cell.execution_count = count
        kept = []
        for output in cell.outputs:
            data = output.get("data", {})
            is_bare_widget = data.pop(WIDGET, None) and "text/html" not in data
            if "execution_count" in output:
                output.execution_count = count
            if not is_bare_widget and "%|" not in output.get("text", ""):
                kept.append(output)
        cell.outputs = kept


def pictures(notebook: NotebookNode) -> list[tuple[str, bytes, str]]:
    """Each picture among the outputs: its file type, its bytes and its alt text."""
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    pages = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    return [(kind, base64.b64decode(data), alt) for kind, data, alt in PICTURE.findall(pages)]


@click.command(help=__doc__)
@click.argument("numbers", nargs=-1)
@click.option("--check", is_flag=True)
@click.option("--pictures", "folder", type=click.Path(file_okay=False, path_type=Path))
def main(numbers: tuple[str, ...], check: bool, folder: Path | None) -> None:
    chosen = [script for script in SCRIPTS if script.name.startswith(numbers or "")]
    if not chosen:
        raise click.UsageError(f"No script's name starts with {' or '.join(numbers)}.")
    for script in chosen:
        began, notebook = time.perf_counter(), read_script(script)
        if check:
            for alt, controls in execute_and_check(notebook)["redraws"].items():
                times = [f"{name} {1000 * max(s, default=0):.0f}" for name, s in controls.items()]
                print(f"  slowest redraws (ms) of {alt[:40]!r}: {', '.join(times)}")
        else:
            execute(notebook)
        keep_stills(notebook)
        target = notebook_of(script)
        with atomic_path(target) as partial:
            nbformat.write(notebook, partial)
        script.touch()  # jupytext mistrusts a script that is older than its notebook
        size, took = target.stat().st_size / 1000, time.perf_counter() - began
        print(f"{target.relative_to(ROOT)}: {size:.0f} kB, {took:.0f} s")
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
            for number, (kind, data, _) in enumerate(pictures(notebook), start=1):
                (folder / f"{script.name[:2]}_{number:02}.{kind}").write_bytes(data)


if __name__ == "__main__":
    main()
