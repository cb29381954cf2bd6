import re
from urllib.parse import unquote

import click
import pytest

import posegp
from tools import reference, site
from tools.notebooks import ROOT, SCRIPTS, count_widgets


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    site.build(folder)
    return folder


def test_it_has_the_course_the_manual_and_every_public_name(folder):
    for script in SCRIPTS:
        page = (folder / "notebooks" / f"{script.stem}.html").read_text("utf-8")
        assert page.count(site.STILL) == count_widgets(script.read_text("utf-8"))
        assert "data:image/" in page
    for doc in (ROOT / "docs").glob("*.md"):
        assert (folder / "docs" / f"{doc.stem}.html").is_file()
    api = "".join(page.read_text("utf-8") for page in (folder / "api").iterdir())
    for name in posegp.__all__:
        assert f">{name}</h3>" in api


def test_it_needs_no_network_and_every_link_arrives(folder):
    for page in folder.rglob("*.html"):
        text = page.read_text("utf-8")
        assert "<script" not in text and not re.search(r'(src|<link[^>]*href)="(https?:)?//', text)
        for address, anchor in re.findall(r'(?:href|src)="(?!\w+:)([^"#]*)#?([^"]*)"', text):
            target = page.parent / unquote(address) if address else page
            assert target.is_file(), f"{page.name} links to {address}"
            assert not anchor or f'id="{anchor}"' in target.read_text("utf-8"), (
                f"{address}#{anchor}"
            )


def test_no_equation_is_left_as_latex(folder):
    for page in (folder / "notebooks").glob("*.html"):
        text = re.sub(r"<(pre|code)\b.*?</\1>", "", page.read_text("utf-8"), flags=re.DOTALL)
        assert re.findall(r".{0,30}(?:\$|>\\[a-zA-Z]).{0,30}", text) == []
    assert '<span class="tag">(3)</span>' in site.MARKDOWN.render("$$\nx^2 \\tag{3}\n$$")


def test_a_browser_shows_a_lesson_whole(folder, page):
    page.goto((folder / "notebooks" / "01_gaussian_processes.html").as_uri())
    assert page.evaluate("[...document.images].every((image) => image.naturalWidth > 0)")
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    assert page.locator(".math.block mfrac").first.bounding_box()["height"] > 30
    assert not page.get_by_text("Any heights will do").is_visible()
    page.get_by_text("Solution", exact=True).nth(1).click()
    assert page.get_by_text("Any heights will do").is_visible()


def test_a_broken_link_stops_the_build(tmp_path):
    with pytest.raises(click.ClickException, match=r"docs/a\.md links to gone\.md"):
        site.relink('<a href="gone.md">', "docs/a.md", {"docs/a.md"}, tmp_path)


def test_docstring_sections_become_lists_and_markup_stays_text():
    def example():
        """Needs a <b> c.

        Args:
            x, y: two things, over
                two lines.
            z: `a * b`.
        """

    page = site.MARKDOWN.render(reference.prose(example))
    assert "a &lt;b&gt; c" in page
    assert "<li><code>x, y</code>: two things, over two lines.</li>" in page
    assert "<code>a * b</code>" in page
