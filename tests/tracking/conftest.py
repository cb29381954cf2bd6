import pytest

from posegp import PoseTracker
from tests.tracking.scene import CLIPS, FRAMES, JOINTS, QUICK


@pytest.fixture(scope="session")
def tracker():
    return PoseTracker().fit(FRAMES, JOINTS, CLIPS)


@pytest.fixture(scope="session")
def plain():
    return PoseTracker(**QUICK).fit(FRAMES, JOINTS, CLIPS)
