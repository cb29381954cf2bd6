"""Any input ends in a result or in our own error. POSEGP_FUZZ sets the rounds for each format."""

import os
import random
import re

import numpy as np
import pytest

from posegp.datasets import read_joints, read_motion
from tests.samples import AMC, ASF, BVH, COCO, DEEPLABCUT, WIDE

ROUNDS = int(os.environ.get("POSEGP_FUZZ", "400"))
TOKENS = [
    *'{}[],;:"\t\n\r\0 #.-_',
    *[
        "",
        "0",
        "-1",
        "1e308",
        "1e999",
        "nan",
        "inf",
        "9" * 5000,
        "²",
        "٣",
        "null",
        "true",
        "[]",
        "{}",
    ],
    *['"\\ud800"', "1e-320", "x", "z", "frame", "root", "ROOT a", "End Site", "begin", "dof", "rx"],
]
SAMPLES = {
    "a.bvh": BVH,
    "a.asf": ASF,
    "a.amc": AMC,
    "a.csv": WIDE,
    "b.csv": DEEPLABCUT,
    "a.json": COCO,
}


def mutate(text, rng):
    """Replace, insert, drop or repeat a few words or lines, and sometimes cut or flip bytes."""
    for _ in range(rng.randint(1, 3)):
        parts = re.findall(rng.choice([r"[\w.]+|[^\w.]", r'"[^"]*"|[^"]', r".*\n|.+"]), text) or [
            ""
        ]
        at, new = rng.randrange(len(parts)), rng.choice(rng.choice([TOKENS, parts]))
        parts[at : at + rng.choice([0, 1, 1, 1, 3])] = [new]
        text = "".join(parts)
    data = bytearray(text.encode() or b" ")
    if rng.random() < 0.1:
        data[rng.randrange(len(data))] = rng.randrange(256)
    return data[: rng.randrange(len(data))] if rng.random() < 0.1 else data


@pytest.mark.filterwarnings("error", "ignore:.*its header promises")
@pytest.mark.parametrize("name", SAMPLES)
def test_damaged_text(tmp_path, name):
    for other, text in SAMPLES.items():
        (tmp_path / other).write_text(text)
    rng, n_read = random.Random(name), 0
    for _ in range(ROUNDS):
        (tmp_path / name).write_bytes(mutate(SAMPLES[name], rng))
        try:
            if name.endswith(("csv", "json")):
                names, labels = read_joints(tmp_path / name)
                assert "".join(names).encode()
                assert all(len(label.joints) == len(names) for label in labels)
                assert not any(np.isinf(label.joints).any() for label in labels)
            else:
                motion = read_motion(tmp_path / name.replace("asf", "amc"))
                assert motion.positions.shape[1:] == (len(motion.names), 3)
                assert np.isfinite(motion.positions).all()
                assert all(parent < j for j, parent in enumerate(motion.parents))
            n_read += 1
        except ValueError as error:
            assert type(error) is ValueError or type(error).__module__.startswith("posegp")
            assert str(error).startswith(str(tmp_path)), error
    assert 0 < n_read < ROUNDS
