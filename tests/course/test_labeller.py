"""The labeller in JupyterLab, worked with a mouse and keys."""

import os
import re
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from playwright.sync_api import expect

from posegp.datasets import read_joints, write_joints
from tests.course.jupyter import errors, opened, run_all, until, write_notebook
from tests.media import counting_frames, moving_dots, write_video
from tools.notebooks import SCRIPTS

IMPORTS = "from posegp import footage\nfrom posegp.viz.labelling import label_frames"
SIZE = np.array([320, 240])
GAP = [np.nan] * 2


class Labeller:
    """One `label_frames` on the page."""

    def __init__(self, page, number=0):
        self.page, self.box = page, page.locator(".posegp-labeller").nth(number)
        expect(self.box).to_have_attribute("aria-busy", "false", timeout=180_000)
        self.status, self.stage = self.box.get_by_role("status"), self.box.locator(".stage")

    @contextmanager
    def answering(self):
        element = self.box.element_handle()
        before = int(element.get_attribute("data-turn"))
        yield
        until(self.page, "([el, n]) => el.dataset.turn > n", [element, before])

    def spot(self, x, y):
        """Where a pixel of the frame is on the screen."""
        self.box.locator(".window").evaluate("(it) => it.scrollIntoView({block: 'center'})")
        area = self.stage.bounding_box()
        across, down = (np.array([x, y]) + 0.5) / SIZE
        return area["x"] + across * area["width"], area["y"] + down * area["height"]

    def click(self, x, y):
        with self.answering():
            self.page.mouse.click(*self.spot(x, y))

    def press(self, name):
        with self.answering():
            self.box.get_by_role("button", name=re.compile(f"^{re.escape(name)}( ✓)?$")).click()


@contextmanager
def labelling(page, lab, name, *cells, text=""):
    """Run cells beside camA/video.mkv, camB/video.mkv and a joints file, and yield that file."""
    folder = Path(lab["root_dir"], "notebooks", name)
    for camera in "AB":
        write_video(folder / f"cam{camera}/video.mkv", counting_frames(9, *SIZE[::-1]), "ffv1")
    (folder / "a.csv").write_bytes(text.encode())
    write_notebook(lab, name, f"import os; os.chdir({name!r})\n{IMPORTS}", *cells)
    with opened(page, lab, name):
        run_all(page, 0)
        yield folder / "a.csv"
        assert errors(page) == []


def run(page, code):
    """Start code in the notebook's kernel, as a cell would."""
    kernel = "jupyterapp.shell.currentWidget.sessionContext.session.kernel"
    page.evaluate(f"(code) => {{ window.done = {kernel}.requestExecute({{code}}).done; }}", code)


def check(path, expected):
    np.testing.assert_allclose([x.joints for x in read_joints(path)[1]], expected, atol=0.6)


def test_clicks_undo_zoom_and_what_remains(page, lab):
    names = ["左前足", "<img src=x onerror=alert(1)> the very tip of the long tail " * 2 + "end"]
    with labelling(
        page, lab, "walk", f"label_frames('camA/video.mkv', 'a.csv', {names}, [2, 5])"
    ) as path:
        labeller = Labeller(page)
        chips = labeller.box.locator(".joints button")
        assert chips.all_text_contents() == [f"{j} {name}" for j, name in enumerate(names, 1)]
        assert chips.evaluate_all("(all) => all.every((it) => it.scrollWidth <= it.clientWidth)")
        assert labeller.box.locator("img").count() == 1

        with labeller.answering():
            page.mouse.click(*labeller.spot(100, 50))
        page.mouse.down(click_count=2)  # the second half of a slow double click
        page.mouse.up(click_count=2)
        labeller.press("Hidden")
        expect(labeller.status).to_have_text("Frame 5: click 左前足")
        expect(labeller.box.locator(".remains")).to_contain_text("2 joint(s) to go, in 1 picture")

        page.mouse.move(*(place := labeller.spot(250, 200)))
        page.keyboard.type("++")
        assert labeller.stage.bounding_box()["width"] > 2500
        with labeller.answering():
            page.mouse.click(*place)
        if folder := os.environ.get("POSEGP_SCREENSHOTS"):
            page.screenshot(path=Path(folder, "labeller.png"))
        page.keyboard.type("--")
        labeller.click(10, 20)
        expect(labeller.box.locator(".remains")).to_contain_text("All are done")

        page.mouse.click(*labeller.spot(160, 120))  # one click too many
        assert labeller.box.get_attribute("aria-busy") == "false"
        check(path, [[GAP, [100, 50]], [[10, 20], [250, 200]]])
        with labeller.answering():
            page.keyboard.press("z")
        check(path, [[GAP, [100, 50]], [GAP, [250, 200]]])


def test_moving_a_joint_changes_its_cells_alone(page, lab):
    text = "Mice\r\n;frame;nose_x;nose_y;note\r\n0;7;1,234;2,5;dim\r\n1;3;{};\r\n2;4;;;to do\r\n"
    cell = "label_frames('camA/video.mkv', 'a.csv', frames=[3])"
    with labelling(page, lab, "move", cell, text=text.format("5;6")) as path:
        labeller = Labeller(page)
        labeller.press("1 nose")
        labeller.click(100, 50)
        check(path, [[[100, 50]], [[1.234, 2.5]]])
        assert re.fullmatch(text.format(r"[\d,]+;[\d,]+"), path.read_bytes().decode())
        labeller.press("Undo")
        assert path.read_bytes().decode() == text.format("5;6")


def test_clicks_do_not_queue_while_another_cell_runs(page, lab):
    cell = "label_frames('camA/video.mkv', 'a.csv', ['a', 'b'], [2, 5])"
    with labelling(page, lab, "busy", cell) as path:
        labeller = Labeller(page)
        # Callbacks may run beside a cell, so this one holds the file's lock as well.
        run(
            page,
            "import filelock, time\nwith filelock.FileLock('.a.csv.lock'):\n"
            "    open('started', 'w').close()\n"
            "    while not os.path.exists('go'): time.sleep(0.05)",
        )
        while not path.with_name("started").exists():
            page.wait_for_timeout(50)
        with labeller.answering():
            for x in (30, 90, 150, 210):
                page.mouse.click(*labeller.spot(x, 200))
            path.with_name("go").touch()
        labeller.press("Next")
        check(path, [[[30, 200], GAP]])


def test_two_labellers_on_clips_of_one_name_keep_their_own_labels(page, lab):
    cells = [f"label_frames('cam{camera}/video.mkv', 'a.csv', 'nose', [2])" for camera in "AB"]
    with labelling(page, lab, "two", *cells) as path:
        Labeller(page, 0).click(10, 20)
        Labeller(page, 1).click(30, 40)
        assert [x.clip for x in read_joints(path)[1]] == ["camA/video.mkv", "camB/video.mkv"]
        check(path, [[[10, 20]], [[30, 40]]])


def test_the_lessons_steps_for_your_own_files_run_as_pasted(page, lab):
    section = SCRIPTS[11].read_text("utf-8").split("## Now with your own files")[1]
    prose = re.sub(r"(?m)^# ?", "", section.split("## Exercises")[0])
    steps = re.findall(r"```python\n(.*?)```", prose, re.DOTALL)
    folder = write_notebook(lab, "paste", f"import os; os.chdir('paste')\n{IMPORTS}", *steps)
    frames, joints = moving_dots(120, scale=2)
    write_video(folder / "paste/my_project/clips/take_2.mp4", frames)
    rows = [("take_2", n, joints[n, [0, 1, 1]]) for n in range(0, 120, 8)]
    write_joints(path := folder / "paste/mine.csv", ["head", "l_wrist", "r_wrist"], rows)
    with opened(page, lab, "paste"):
        run_all(page, 0)
        expect(page.get_by_text("All labels are from one clip")).to_have_count(1)
        until(page, "() => document.querySelector('video')?.videoWidth === 128")
        first, later = (Labeller(page, number) for number in range(2))
        assert "60 joint(s) to go, in 20 picture" in first.box.text_content()
        frame = int(re.match(r"Frame (\d+): click head", later.status.text_content())[1])
        assert later.box.locator(".guess").count() == 3
        later.press("Accept the rest")
        (accepted,) = (x.joints for x in read_joints(path)[1] if x.frame == frame)
        np.testing.assert_allclose(accepted, joints[frame, [0, 1, 1]], atol=10)
