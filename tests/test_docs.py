"""The examples in the README and the docs run, and the papers' map points at real things."""

import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
EXAMPLE = re.compile(r"^```python\n(.*?)^```", re.DOTALL | re.MULTILINE)


def text(page):
    return page.read_text(encoding="utf-8")


@pytest.mark.parametrize(
    "page", [p for p in PAGES if EXAMPLE.search(text(p))], ids=lambda p: p.name
)
def test_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("\n".join(EXAMPLE.findall(text(page))), {"__name__": "__main__"})


def test_every_row_of_the_map_names_code_and_a_notebook():
    lines = text(ROOT / "docs/papers.md").splitlines()
    rows = [line.split(" | ") for line in lines if line.startswith("| ") and "| Code |" not in line]
    assert len(rows) > 30
    for part, code, notebooks, *_ in rows:
        names, links = re.findall(r"`(posegp[\w.]+)", code), re.findall(r"\]\((.*?)\)", notebooks)
        assert names and links, part
        assert all(resolve_name(name) is not None for name in names)
        assert all((ROOT / "docs" / link).is_file() for link in links)
