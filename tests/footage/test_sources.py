"""What a folder holds is used or named, and images keep their order in time."""

import hashlib
import uuid

import pytest
from PIL import Image

from posegp.datasets import read_video
from posegp.footage.sources import find_clips, frame_numbers
from tests.media import counting_frames, numbers_of, write_folder, write_video

pytestmark = pytest.mark.filterwarnings("error")


def test_everything_in_a_folder_is_used_or_named(tmp_path):
    for name in ("a.mp4", "b.h264", "c.ts", "d.flv", "e.mkv"):
        write_video(tmp_path / name, counting_frames(12))
    (tmp_path / "e.mkv").rename(tmp_path / "e.dat")
    write_folder(tmp_path / "f", range(2))
    first, second = map(Image.fromarray, counting_frames(2))
    first.save(tmp_path / "g.tif", save_all=True, append_images=[second])
    write_folder(tmp_path / "a", range(2))
    write_video(tmp_path / "old/h.mp4", counting_frames(2))
    for name in ("broken.mp4", "notes.txt", "thumbnail.png", "f/1.gif", ".DS_Store"):
        (tmp_path / name).write_text("words")
    with pytest.warns(UserWarning, match=r": a, notes.txt, old, thumbnail.png, f/1.gif\.$"):
        assert list(find_clips(tmp_path)) == ["a", "b", "broken", *"cdefg"]


def test_a_video_among_images_is_a_clip_too(tmp_path):
    folder = write_folder(tmp_path / "photos", range(3))
    video = write_video(folder / "walk.mp4", counting_frames(2))
    assert find_clips(folder) == {"photos": folder, "walk": video}
    assert frame_numbers(video) is None


@pytest.mark.parametrize(
    "pattern",
    [
        "img{n:04}.png",
        "cam2_{n}_left.png",
        "20240131-{n:08}.png",
        "{hash:.8}-frame_{n:03}.png",
        "{hash}_{n}.png",
        "{uuid}-{n}.png",
        "walk_mp4-{n:04}_jpg.rf.{hash}.png",
    ],
)
def test_names_give_the_order_and_the_times(tmp_path, pattern):
    numbers = [2, 3, 10, 11, 25, 40]
    for n in numbers:
        digest = hashlib.md5(bytes([n])).hexdigest()
        name = pattern.format(n=n, hash=digest, uuid=uuid.UUID(digest))
        Image.fromarray(counting_frames(n + 1)[-1]).save(tmp_path / name)
    assert numbers_of(read_video(tmp_path)) == frame_numbers(tmp_path) == numbers


def test_dates_are_not_hashes(tmp_path):
    names = ["20240101-9.png", "20240102-5.png", "20240103-1.png"]
    for name, frame in zip(names, counting_frames(3), strict=True):
        Image.fromarray(frame).save(tmp_path / name)
    assert numbers_of(read_video(tmp_path)) == frame_numbers(tmp_path) == [0, 1, 2]
