import numpy as np
import pandas as pd
import pytest

from posegp.experiments.cache import cached_features
from posegp.experiments.report import Report, summarise
from posegp.features import HMAX, SiftGrid

FRAMES = np.random.default_rng(0).integers(0, 255, (6, 40, 40), dtype=np.uint8)


def test_a_report_prints_means_and_spreads():
    rows = [("z", "A", 1.0), ("z", "A", 3.0), ("b", "A", 4.0), ("b", "A", 4.0), ("z", "B", 120.4)]
    table = summarise(pd.DataFrame(rows, columns=["m", "c", "v"]), "m", "c", "v")
    assert list(table) == ["A", "A sd", "B"]
    report = Report("Title", {"Table 1. Errors": table}, ["A note."])
    lines = [line.split() for line in str(report).splitlines()]
    assert lines[5:7] == [["z", "2.00", "±", "1.41", "120.4"], ["b", "4.00", "±", "0.00", "-"]]
    assert report.table("Table 1") is table
    with pytest.raises(ValueError, match="Choose from"):
        report.table("Table 9")


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("POSEGP_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_the_cache_is_keyed_by_frames_split_and_settings(folder, monkeypatch):
    first = cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:])
    cached_features(SiftGrid(step=30), FRAMES[:4], FRAMES[4:])
    cached_features(SiftGrid(), FRAMES[:3], FRAMES[3:])
    cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:] // 2)
    assert len(list(folder.iterdir())) == 4
    monkeypatch.setattr(SiftGrid, "fit", None)  # so only the cache can answer
    np.testing.assert_array_equal(cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:])[1], first[1])


@pytest.mark.parametrize("kept", [0, 20, 500])
def test_a_damaged_entry_is_made_again(folder, kept):
    first = cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:])
    (entry,) = folder.iterdir()
    whole = entry.read_bytes()
    entry.write_bytes(whole[:kept])
    np.testing.assert_array_equal(cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:])[0], first[0])
    assert entry.read_bytes() == whole


def test_nothing_is_written_into_the_data_folder_or_over_a_file(folder, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setenv("POSEGP_DATA", str(folder.parent))
        cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:])
    assert not folder.exists()
    folder.write_text("not a folder")
    assert len(cached_features(SiftGrid(), FRAMES[:4], FRAMES[4:])[1]) == 2
    assert folder.read_text() == "not a folder"


@pytest.mark.usefixtures("folder")
def test_patches_come_from_training_frames_alone():
    a, b = (cached_features(HMAX(8), FRAMES[:4], test)[0] for test in (FRAMES[4:], FRAMES[4:] // 3))
    np.testing.assert_array_equal(a, b)
