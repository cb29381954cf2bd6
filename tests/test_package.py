"""Folds, atomic writes, and the order of imports."""

import ast
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import posegp
from posegp._arrays import thin
from posegp._files import atomic_path
from posegp._folds import make_folds
from posegp._repeats import without_copies

LAYERS = (
    "gp experts latent sequences ensemble features datasets studio tracking footage experiments "
    "viz storage cli __main__"
)


@given(st.lists(st.integers(0, 6), min_size=2, max_size=80), st.booleans())
def test_folds_test_each_row_once_and_keep_clips_whole(clips, use_clips):
    clips = np.array(clips)
    folds = make_folds(len(clips), clips if use_clips else None)
    assert sorted(np.concatenate([test for _, test in folds])) == list(range(len(clips)))
    for train, test in folds:
        assert len(train) and len(train) + len(test) == len(clips)
        if use_clips:  # only a clip that holds most of the rows may be cut
            assert all(np.mean(clips == c) > 0.5 for c in set(clips[train]) & set(clips[test]))


def test_without_clips_each_held_out_row_has_neighbours_to_learn_from():
    for _, test in make_folds(900):
        assert np.mean(np.diff(test) == 1) < 0.45 and len(test) == 300


@pytest.mark.parametrize(
    ("sizes", "cut"),
    [
        ((550, 450), False),
        ((660, 340), False),
        ((670, 330), True),
        ((490, *[85] * 6), False),
        ((550, *[75] * 6), True),
    ],
)
def test_a_clip_that_dwarfs_the_rest_is_cut(sizes, cut):
    folds = make_folds(1000, np.repeat(range(len(sizes)), sizes), 4)
    assert (sum(test[0] < sizes[0] for _, test in folds) > 1) == cut
    assert not cut or min(len(train) for train, _ in folds) > 650


@pytest.mark.parametrize("period", [2, 3, 4, 6, 12])
def test_thinning_does_not_beat_against_a_rhythm(period):
    rows = thin(12_000, 1000)
    assert np.diff(rows).min() > 0 and np.diff(rows).max() < 24
    assert np.bincount(rows % period, minlength=period).min() > 700 / period


@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 2)), min_size=1), st.integers(2, 4))
def test_dropping_copies_undoes_repeating_and_keeps_each_inputs_mean(pairs, times):
    table = np.array(pairs, dtype=float)
    once, again = (
        t[without_copies(t[:, :1], t[:, 1:])[0]] for t in (table, table.repeat(times, 0))
    )
    assert sorted(once.tolist()) == sorted(again.tolist())
    for x in table[:, 0]:
        before, after = (t[t[:, 0] == x, 1].mean() for t in (table, once))
        assert after == pytest.approx(before)


def test_a_lone_clips_folds_are_runs_from_all_over_it():
    folds = make_folds(900, np.zeros(900))
    assert len(folds) > 1
    for _, test in folds:
        assert np.mean(np.diff(test) == 1) > 0.9 and np.ptp(test) > 500


def test_an_interrupted_write_leaves_the_earlier_file(tmp_path):
    target = tmp_path / "model"
    target.write_text("earlier")
    with pytest.raises(KeyboardInterrupt), atomic_path(target) as partial:
        partial.write_text("half")
        raise KeyboardInterrupt
    assert target.read_text() == "earlier" and list(tmp_path.iterdir()) == [target]


def test_a_write_clears_up_after_the_killed_but_not_the_living(tmp_path):
    code = (
        "import sys; from posegp._files import atomic_path\n"
        "with atomic_path(sys.argv[1]) as partial: print(partial.name, flush=True); input()"
    )

    def write():
        with atomic_path(tmp_path / "other.csv") as partial:
            partial.write_text("whole")
        return {path.name for path in tmp_path.iterdir()}

    command, pipe = [sys.executable, "-c", code, tmp_path / "out.csv"], subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, text=True) as writer:
        assert writer.stdout.readline().strip() in write()
        writer.kill()
        writer.wait()
    assert write() == {"other.csv"}


@pytest.mark.skipif(sys.platform == "win32", reason="needs Unix permissions")
def test_a_replaced_file_keeps_its_permissions(tmp_path):
    (target := tmp_path / "private.csv").touch(0o600)
    with atomic_path(target) as partial:
        partial.write_text("new")
    assert target.stat().st_mode & 0o777 == 0o600


def test_the_library_loads_no_plotting_or_jupyter_code():
    code = "import sys; from posegp import *; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert "posegp.tracking" in loaded.stdout
    assert not {"matplotlib", "IPython", "ipywidgets"} & set(loaded.stdout.split())


@pytest.mark.parametrize(
    ("name", "unwanted"),
    [
        ("GPRegressor", "sklearn.cluster"),
        ("GPLVM", "posegp.experts"),
        ("LocalGPRegressor", "posegp.ensemble"),
        ("PoseTracker", "posegp.ensemble.regressor"),
    ],
)
def test_one_model_loads_only_what_it_needs(name, unwanted):
    code = f"import sys; from posegp import {name}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert "posegp.gp" in loaded and unwanted not in loaded


def test_imports_point_up_the_layers():
    root, rank = Path(posegp.__file__).parent, {n: i for i, n in enumerate(LAYERS.split())}
    assert set(rank) >= {path.parent.name for path in root.glob("*/__init__.py")}
    for path in root.rglob("*.py"):
        own = rank.get(path.relative_to(root).parts[0].removesuffix(".py"), -1)
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import | ast.ImportFrom):
                assert not getattr(node, "level", 0), f"{path.name} has a relative import"
                prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                for name in (prefix + alias.name for alias in node.names):
                    if name.startswith("posegp."):
                        layer = name.split(".")[1]
                        assert rank.get(layer, -1) <= own, f"{path.name} imports {layer}"
