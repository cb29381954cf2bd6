"""The course in JupyterLab, worked with a mouse and keys. Every wait is for a state, not a time.

Set POSEGP_SCREENSHOTS to a folder to keep a picture of each widget in both themes.
"""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

import jupytext
import pytest
from playwright.sync_api import expect

from tests.course.jupyter import errors, opened, run_all, until, write_notebook
from tools.notebooks import SCRIPTS, count_widgets, notebook_of, pictures

DIGEST = """async (image) => {
    await image.decode();
    const canvas = new OffscreenCanvas(image.naturalWidth, image.naturalHeight).getContext("2d");
    canvas.drawImage(image, 0, 0);
    const { data } = canvas.getImageData(0, 0, image.naturalWidth, image.naturalHeight);
    return new Uint32Array(await crypto.subtle.digest("SHA-1", data)).join();
}"""


class Widget:
    """One `explore` on the page."""

    def __init__(self, page, number):
        self.page = page
        self.picture = page.locator(".posegp-picture").nth(number)
        self.box = page.locator(".widget-vbox:has(.posegp-picture)").nth(number)
        self.box.evaluate("(box) => box.scrollIntoView({block: 'center'})")

    def pixels(self):
        return self.picture.locator("img").evaluate(DIGEST)

    @contextmanager
    def redrawing(self):
        """Wait, after the block, for the redraw that it asked for."""
        element = self.picture.element_handle()
        before, size = int(element.get_attribute("data-redraws")), self.picture.bounding_box()
        yield
        until(
            self.page,
            "([el, n]) => el.dataset.redraws > n && el.ariaBusy === 'false'",
            arg=[element, before],
        )
        assert self.picture.bounding_box() == pytest.approx(size, abs=1), "the page jumped"

    def gestures(self):
        """For each control, a generator that moves it step by step. Most end where they began."""
        for slider in self.box.locator(".widget-slider").all():
            yield self.slide(slider.locator(".noUi-handle"), slider.locator(".widget-readout"))
        for menu in self.box.locator("select").all():
            yield self.choose(menu)
        for box in self.box.locator("input[type=checkbox]").all():
            yield self.tick(box)
        for region in self.picture.locator(".posegp-drag").all():
            yield self.drag(region)
        for region in self.picture.locator(".posegp-click").all():
            yield self.click(region)

    def slide(self, handle, readout):
        low, now, high = (
            float(handle.get_attribute(f"aria-value{end}")) for end in ("min", "now", "max")
        )
        start = readout.text_content().replace("−", "-")
        with self.redrawing():
            handle.press("End" if now - low <= high - now else "Home")
        yield
        with self.redrawing():
            readout.fill(start)
            readout.press("Enter")
        yield

    def choose(self, menu):
        start, count = menu.evaluate("(menu) => [menu.selectedIndex, menu.length]")
        for step in range(1, count + 1):
            with self.redrawing():
                menu.select_option(index=(start + step) % count)
            yield

    def tick(self, box):
        for _ in range(2):
            with self.redrawing():
                box.click()
            yield

    def drag(self, region):
        area = region.bounding_box()
        self.page.mouse.move(area["x"] + 0.3 * area["width"], area["y"] + 0.3 * area["height"])
        with self.redrawing():
            self.page.mouse.down()
        yield
        for share in (0.5, 0.7):
            with self.redrawing():
                self.page.mouse.move(
                    area["x"] + share * area["width"], area["y"] + share * area["height"]
                )
            yield
        self.page.mouse.up()

    def click(self, region):
        area = region.bounding_box()
        with self.redrawing():
            region.click(position={"x": 0.43 * area["width"], "y": 0.17 * area["height"]})
        yield


def photograph(page, name, n_widgets):
    for theme in ("dark", "light"):
        page.emulate_media(color_scheme=theme)
        page.locator(f"body[data-jp-theme-name='JupyterLab {theme.title()}']").wait_for(
            state="attached"
        )
        page.locator("#jupyterlab-splash").wait_for(state="detached")
        for number in range(n_widgets):
            Widget(page, number)
            page.screenshot(
                path=Path(os.environ["POSEGP_SCREENSHOTS"], f"{name}_{number}_{theme}.png")
            )


@pytest.mark.parametrize("script", SCRIPTS, ids=lambda script: script.stem)
def test_every_control_changes_its_picture(script, page, lab):
    source = script.read_text("utf-8")
    n_widgets = count_widgets(source, "viz.explore")
    with opened(page, lab, script.stem):
        stills = "() => document.querySelectorAll('.jp-OutputArea img[src^=data][alt]').length"
        until(page, f"(n) => ({stills})() === n", len(pictures(jupytext.read(notebook_of(script)))))
        run_all(page, n_widgets)
        folded = page.locator(".jp-RenderedMarkdown details:not([open]):has(pre)")
        expect(folded).to_have_count(source.count("### Exercise"), timeout=60_000)
        if "POSEGP_SCREENSHOTS" in os.environ:
            photograph(page, script.stem[:2], n_widgets)
        for number in range(n_widgets):
            widget = Widget(page, number)
            alt = widget.picture.locator("img").get_attribute("alt")
            assert widget.picture.bounding_box()["width"] <= 800
            assert page.get_by_alt_text(alt, exact=True).count() == 1, "the still shows as well"
            gestures, buttons = list(widget.gestures()), widget.box.locator(".widget-button").all()
            assert gestures or buttons, f"no control found in {alt!r}"
            for gesture in gestures:
                seen = {widget.pixels(), *(widget.pixels() for _ in gesture)}
                assert errors(page) == []
                assert len(seen) > 1, f"{gesture.__name__} changed nothing in {alt!r}"
            for button in buttons:
                with widget.redrawing():
                    button.click()
        assert errors(page) == []


def test_saving_in_the_browser_keeps_an_edit_in_the_script(page, lab):
    root, script = Path(lab["root_dir"]), SCRIPTS[1]
    shutil.copy(notebook_of(script), root / "notebooks" / "edited.ipynb")
    shutil.copy(script, root / "notebooks/source" / "edited.py")
    with opened(page, lab, "edited"):
        page.evaluate(
            """async () => {
                const { model, context } = jupyterapp.shell.currentWidget;
                model.sharedModel.cells[1].updateSource(0, 0, "edited = True\\n");
                await context.save();
            }"""
        )
    text = (root / "notebooks/source" / "edited.py").read_text("utf-8")
    assert "edited = True\n" in text
    assert text.replace("edited = True\n", "") == script.read_text("utf-8")


FRAGILE = """
import pathlib, time
from posegp import viz

def draw(ax, point, broken, slow):
    ax.plot(*point, "o")
    pathlib.Path("point.txt").write_text(f"{point[0]} {point[1]}")
    while slow and not pathlib.Path("go").exists():
        time.sleep(0.05)
    if broken:
        raise ValueError("<b>broken</b> on purpose")

fig, ax = viz.figure()
ax.set(xlim=(0, 10), ylim=(100, 0))
controls = {"broken": viz.switch("broken"), "slow": viz.switch("slow")}
viz.explore(draw, ax, "A dot.", point=viz.pointer(ax, (1, 1)), **controls)
"""


def test_a_widget_follows_the_mouse_and_shows_errors_and_long_work(page, lab):
    folder = write_notebook(lab, "fragile", FRAGILE)
    with opened(page, lab, "fragile"):
        run_all(page, 1)
        widget = Widget(page, 0)
        list(widget.drag(widget.picture.locator(".posegp-drag")))
        x, y = map(float, (folder / "point.txt").read_text().split())
        assert (x, y) == pytest.approx((7, 70), rel=0.02)

        with widget.redrawing():
            page.get_by_label("slow").click()
            widget.picture.get_by_text("working…").wait_for()
            (folder / "go").touch()
        widget.picture.get_by_text("working…").wait_for(state="hidden")

        steps = widget.tick(page.get_by_label("broken"))
        next(steps)
        assert "ValueError: <b>broken</b> on purpose" in errors(page)[0]
        next(steps)
        assert errors(page) == []
