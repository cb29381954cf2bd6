"""Input past a stated limit is refused under a memory cap that it would otherwise break."""

import json
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest

from tests.media import counting_frames, write_video
from tests.samples import AMC, BVH

CHILD = """
import json, resource, sys
from posegp import datasets, load
readers = {"bvh": datasets.read_motion, "amc": datasets.read_motion, "c3d": datasets.read_motion,
           "csv": datasets.read_joints, "posegp": load}
with open("/proc/self/statm") as file:
    cap = int(file.read().split()[0]) * resource.getpagesize() + 200 * 2**20
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in sys.argv[1:]:
    try:
        readers.get(path.split(".")[-1], lambda path: list(datasets.read_video(path)))(path)
        print("accepted")
    except ValueError as error:
        print(error)
"""


def bvh(joints, n_rows=1):
    root = "HIERARCHY\nROOT a\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n"
    return root + joints + "}\nMOTION\nFrames: 1\nFrame Time: 1\n" + "0\n" * n_rows


def png(side):
    def chunk(body):
        return struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))

    header = b"IHDR" + struct.pack(">IIBBBBB", side, side, 8, 2, 0, 0, 0)
    return b"\x89PNG\r\n\x1a\n" + chunk(header) + chunk(b"IDAT" + zlib.compress(bytes(99)))


@pytest.mark.skipif(sys.platform != "linux", reason="the memory cap needs Linux")
def test_input_past_the_limits_is_refused(tmp_path):
    joint = "JOINT b\n{\nOFFSET 0 1 0\n"
    deep_asf = ":bonedata\n" + "".join(f"begin\nname b{i}\nend\n" for i in range(300))
    deep_asf += ":hierarchy\nroot b0\n" + "".join(f"b{i} b{i + 1}\n" for i in range(299))
    (tmp_path / "deep.asf").write_text(deep_asf)
    avi = write_video(tmp_path / "a.avi", counting_frames(2), "mjpeg").read_bytes()
    c3d = b"\x02\x50" + struct.pack("<4H", 60000, 0, 1, 60000) + bytes(505) + b"\x54" + bytes(508)
    cases = {
        "deep.bvh": (bvh(joint * 100_000 + "}\n" * 100_000), "levels of joints"),
        "wide.bvh": (bvh((joint + "}\n") * 100_000), "joints or more"),
        "long.bvh": (bvh((joint + "}\n") * 1500, 100_000), "positions"),
        "huge.bvh": (BVH, "bytes"),
        "deep.amc": (AMC, "levels of joints"),
        "wide.c3d": (c3d, "joints"),
        "joints.csv": ("frame," + ",".join(f"j{j}_x,j{j}_y" for j in range(5000)), "joints"),
        "columns.csv": ("frame" + "," * 50_000_000, "columns"),
        "large.png": (png(9000), "pixels"),
        "vast.png": (png(100_000), "pixels"),
        "vast.avi": (
            avi.replace(struct.pack("<2I", 64, 48), struct.pack("<2I", 15000, 15000)).replace(
                struct.pack(">BHH", 8, 48, 64), struct.pack(">BHH", 8, 15000, 15000)
            ),
            "pixels",
        ),
        "bomb.posegp": ("", "would unpack to"),
    }
    for name, (content, _) in cases.items():
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
    with (tmp_path / "huge.bvh").open("r+b") as file:
        file.truncate(2**31)
    with zipfile.ZipFile(tmp_path / "bomb.posegp", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as z:
        z.writestr("model.json", json.dumps({"format": "posegp-model", "version": 1}))
        with z.open("arrays/0.npy", "w") as file:
            for _ in range(256):
                file.write(bytes(2**20))

    command = [sys.executable, "-c", CHILD, *cases]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, timeout=120)
    assert result.returncode == 0, result.stderr
    for (name, (_, what)), line in zip(cases.items(), result.stdout.splitlines(), strict=True):
        assert name.split(".")[0] in line and what in line and "limit" in line, line
