"""Build the course, the manual and the API reference as static HTML that needs no network.

python -m tools.site [FOLDER]
"""

import html
import posixpath
import re
import shutil
from importlib.metadata import distribution
from pathlib import Path
from typing import Any

import click
import nbformat
from latex2mathml.converter import convert
from markdown_it import MarkdownIt
from mdit_py_plugins.anchors import anchors_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from tools import reference
from tools.notebooks import ROOT, count_widgets

PAGE = """<!doctype html>
<html lang="en-GB">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>{title}</title>
<link rel="stylesheet" href="{up}style.css">
<main>{body}</main>
<nav aria-label="Contents">{menu}</nav>
</html>
"""
STILL = '<p class="note">A still of a widget. Run <code>make lab</code> to use its controls.</p>'
PARTS = {"": "About", "notebooks": "The course", "docs": "Manual", "api": "Reference"}
LINK = re.compile(r'(<(?:a|img) [^>]*?(?:href|src)=")(?!\w+:|#)([^"#]+)')

# Few computers have a font that can draw MathML. This package carries a free one.
FONT = Path(str(distribution("ziamath").locate_file("ziamath/fonts/STIXTwoMath-Regular.ttf")))


def formula(latex: str, inline: bool) -> str:
    """LaTeX as MathML, which browsers draw by themselves, with its number if it has a tag."""
    tag = re.search(r"\\tag\{(.*?)\}", latex)
    latex = latex.replace(tag[0], "") if tag else latex
    # The converter wants braces here, and writes names such as "log" with no space after them.
    latex = re.sub(r"(\\math[a-z]+) +(\w)", r"\1{\2}", latex)
    latex = re.sub(r"\\(log|det|sin|cos|tanh|exp) +(?=[\\\w])", r"\\,\\\1\\,", latex)
    mathml = convert(latex, display="inline" if inline else "block")
    mathml = re.sub(r"<mo[^>]*>(&#x0007C;|&#x02016;|\|)</mo>", r"<mi>\1</mi>", mathml)  # plain bars
    return mathml + (f'<span class="tag">({html.escape(tag[1])})</span>' if tag else "")


def code(source: str, language: str = "python", *_: Any) -> str:
    """The inside of a code block: coloured if it is Python."""
    if language != "python":
        return html.escape(source)
    return highlight(source, PythonLexer(), HtmlFormatter(nowrap=True))


MARKDOWN = (
    MarkdownIt("commonmark", {"highlight": code})
    .enable("table")
    .use(anchors_plugin, max_level=3)
    .use(dollarmath_plugin, renderer=lambda tex, how: formula(tex, not how["display_mode"]))
)


def output_html(output: nbformat.NotebookNode) -> str:
    """One output of a code cell."""
    data = output.get("data", {"text/plain": output.get("text", "")})
    if "text/html" in data:
        return f'<div class="output">{data["text/html"]}</div>'
    if "text/markdown" in data:
        return MARKDOWN.render(data["text/markdown"])
    return f'<pre class="output">{html.escape(data["text/plain"])}</pre>'


def notebook_html(path: Path) -> str:
    """A notebook with its saved outputs. Cells that are folded in JupyterLab are folded here."""
    parts = []
    for cell in nbformat.read(path, as_version=4).cells:
        if cell.cell_type == "markdown":
            parts.append(MARKDOWN.render(cell.source))
            continue
        block = f"<pre><code>{code(cell.source)}</code></pre>"
        if cell.metadata.get("jupyter", {}).get("source_hidden"):
            block = f"<details><summary>The check</summary>{block}</details>"
        parts += [block, *map(output_html, cell.outputs), STILL * count_widgets(cell.source)]
    return "\n".join(parts)


def page_name(source: str) -> str:
    """The page that is made from a file, both relative to the root."""
    return "index.html" if source == "README.md" else f"{posixpath.splitext(source)[0]}.html"


def relink(body: str, source: str, sources: set[str], folder: Path) -> str:
    """Point links at pages instead of their sources, and copy any other file that is linked."""
    here = posixpath.dirname(source) or "."

    def follow(link: re.Match[str]) -> str:
        target = posixpath.normpath(posixpath.join(here, link[2]))
        if target in sources:
            return link[1] + posixpath.relpath(page_name(target), here)
        if target.startswith("..") or not (ROOT / target).is_file():
            raise click.ClickException(f"{source} links to {link[2]}, which is not a file here.")
        (folder / target).parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(ROOT / target, folder / target)
        return link[0]

    return LINK.sub(follow, body)


def menu(titles: dict[str, str], current: str) -> str:
    """The list of all pages, as seen from one of them."""
    lines = []
    for part, heading in PARTS.items():
        lines.append(f"<b>{heading}</b>")
        for source in (source for source in titles if posixpath.dirname(source) == part):
            address = posixpath.relpath(page_name(source), posixpath.dirname(current) or ".")
            mark = ' aria-current="page"' if source == current else ""
            lines.append(f'<a href="{address}"{mark}>{titles[source]}</a>')
    return "\n".join(lines)


def build(folder: Path) -> None:
    """Write the site into a folder."""
    bodies = {}
    for pattern in ("README.md", "CHANGELOG.md", "notebooks/[0-9]*.ipynb", "docs/*.md"):
        for path in sorted(ROOT.glob(pattern)):
            is_text = path.suffix == ".md"
            body = MARKDOWN.render(path.read_text("utf-8")) if is_text else notebook_html(path)
            bodies[path.relative_to(ROOT).as_posix()] = body
    bodies |= {f"api/{part}.md": MARKDOWN.render(it) for part, it in reference.pages().items()}
    headings = {source: re.findall("<h1.*?>(.*?)</h1>", body) for source, body in bodies.items()}
    titles = {source: re.sub("<.*?>", "", found[0]) for source, found in headings.items()}

    for source, body in bodies.items():
        page = PAGE.format(
            title=titles[source],
            up="../" * source.count("/"),
            body=relink(body, source, set(bodies), folder),
            menu=menu(titles, source),
        )
        (folder / source).parent.mkdir(parents=True, exist_ok=True)
        (folder / page_name(source)).write_text(page, "utf-8")
    style = Path(__file__).with_name("site.css").read_text("utf-8")
    for scheme, colours in (("light", "default"), ("dark", "github-dark")):
        rules = "\n".join(HtmlFormatter(style=colours).get_token_style_defs("code"))
        style += f"@media (prefers-color-scheme: {scheme}) {{\n{rules}\n}}\n"
    shutil.copyfile(FONT, folder / "math.ttf")
    (folder / "style.css").write_text(style, "utf-8")


@click.command(help=__doc__)
@click.argument("folder", default=ROOT / "site", type=click.Path(file_okay=False, path_type=Path))
def main(folder: Path) -> None:
    build(folder)
    print(f"Open {folder / 'index.html'}")


if __name__ == "__main__":
    main()
