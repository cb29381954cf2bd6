"""Every notebook runs, is in step with its script, and reads well without a kernel."""

import html
import re

import jupytext
import nbformat
import pytest
from jupytext.config import load_jupytext_config
from nbclient.exceptions import CellExecutionError

from tools import notebooks
from tools.notebooks import ROOT, SCRIPTS, count_widgets, notebook_of, read_script

each_script = pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
lessons = pytest.mark.parametrize("script", SCRIPTS[1:], ids=lambda script: script.stem)
SELECTOR = re.compile(r'^DATA = "generated"(.*)', re.MULTILINE)
REAL = [  # each quoted word in a selector's comment
    (script, name)
    for script in SCRIPTS
    for name in re.findall(r'"(\w+)"', "".join(SELECTOR.findall(script.read_text("utf-8"))))
]
MACHINE_PATH = re.compile(r"/(home|Users|root|tmp|var|work|opt|usr)/|site-packages|[A-Z]:\\\\")


def saved(script):
    return nbformat.read(notebook_of(script), as_version=4)


def outputs(notebook):
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def prose(script):
    cells = read_script(script).cells
    return "\n\n".join(cell.source for cell in cells if cell.cell_type == "markdown")


def test_the_course_is_whole():
    assert [script.name[:2] for script in SCRIPTS] == [f"{n:02}" for n in (*range(12), 14)]
    assert sorted((ROOT / "notebooks").glob("[0-9]*.ipynb")) == list(map(notebook_of, SCRIPTS))


@each_script
def test_it_runs_with_its_solutions_and_controls(script):
    notebook, source = read_script(script), script.read_text("utf-8")
    found = notebooks.execute_and_check(notebook)
    assert len(found["redraws"]) == count_widgets(source, "viz.explore") > 0
    assert len(found["exercises"]) == source.count("### Exercise")

    notebooks.keep_stills(notebook)
    assert [output.text for output in outputs(notebook) if output.get("name") == "stderr"] == []
    texts = [output.get("data", {}).get("text/plain", "") for output in outputs(notebook)]
    assert sum(text.startswith("Your turn.") for text in texts) == len(found["exercises"])
    assert len(notebooks.pictures(notebook)) == len(notebooks.pictures(saved(script)))


@pytest.mark.parametrize(("script", "name"), REAL, ids=[f"{s.name[:2]}-{n}" for s, n in REAL])
def test_it_runs_on_real_data(script, name, real_data):
    notebook = read_script(script)
    for cell in notebook.cells:
        cell.source = SELECTOR.sub(f'DATA = "{name}"', cell.source)
    notebooks.execute(notebook)
    first, usual = (notebooks.pictures(it) for it in (notebook, saved(script)))
    assert len(first) >= len(usual) and first != usual


@each_script
def test_the_pair_is_in_step(script):
    """As jupytext itself sees it: otherwise JupyterLab may refuse to open the notebook."""
    config = load_jupytext_config(str(script))
    text = jupytext.writes(saved(script), "py:percent", config=config)
    assert text == script.read_text("utf-8"), "run `make notebooks`"


@each_script
def test_it_reads_without_a_kernel(script):
    notebook = saved(script)
    nbformat.validate(notebook)
    assert notebook_of(script).stat().st_size < 1_000_000
    assert "widgets" not in notebook.metadata
    for cell in notebook.cells:
        if cell.cell_type == "code":
            assert cell.execution_count, "run `make notebooks`"
            if re.search(r"^viz\.(show|explore)\(", cell.source, re.MULTILINE):
                assert "<img" in str(cell.outputs), f"no picture from:\n{cell.source}"
    for output in outputs(notebook):
        assert output.output_type != "error"
        assert set(output.get("data", {})) <= {"text/html", "text/markdown", "text/plain"}
    pictures = list(notebooks.pictures(notebook))
    assert pictures
    for *_, alt in pictures:
        assert len(html.unescape(alt).split()) >= 5, f"{alt!r} says too little"
    words = notebooks.PICTURE.sub("", notebook_of(script).read_text("utf-8").replace('\\"', '"'))
    assert MACHINE_PATH.search(words) is None


@each_script
def test_saved_outputs_show_generated_data(script):
    for choice in re.findall(r"^DATA = (\S+)", script.read_text("utf-8"), re.MULTILINE):
        assert choice == '"generated"'


@each_script
def test_links_lead_somewhere(script):
    for target in re.findall(r"\]\((?!\w+:|#)([^)#]+)", prose(script)):
        assert (ROOT / "notebooks" / target).is_file(), f"broken link to {target}"


@lessons
def test_it_has_the_shape_of_a_lesson(script):
    text, source = prose(script), script.read_text("utf-8")
    assert re.match(rf"# {int(script.name[:2])}\. .+\n\n\*\*[^*]+\?\*\*", text), (
        "open with a question"
    )
    for part in ("you will be able to", "## What you learned", "## Where it fails"):
        assert part in " ".join(text.split())
    assert 2 <= text.count("### Exercise") == len(notebooks.SOLUTION.findall(text)) <= 3
    assert text.count("**Try it.**") >= count_widgets(source)
    assert notebook_of(script).name in prose(SCRIPTS[0]), "missing from the map of the course"
    for following in SCRIPTS[SCRIPTS.index(script) + 1 :][:1]:
        if int(following.name[:2]) == int(script.name[:2]) + 1:
            assert notebook_of(following).name in text.rpartition("## Where it fails")[2]


def test_a_check_that_accepts_a_wrong_answer_fails_the_run():
    cells = [
        nbformat.v4.new_code_cell(
            "from posegp import viz\nlax = viz.exercise(wrong=[41])(lambda answer: 'Fine.')"
        ),
        nbformat.v4.new_markdown_cell("<summary>Solution</summary>\n\n```python\nlax(42)\n```"),
    ]
    with pytest.raises(CellExecutionError, match="lax does not object to 41"):
        notebooks.execute_and_check(nbformat.v4.new_notebook(cells=cells))
