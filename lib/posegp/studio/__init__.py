"""Generated data: motions written as code, bodies, cameras and a renderer."""

from posegp.studio.actions import boxing, jogging, walking
from posegp.studio.bodies import Body
from posegp.studio.cameras import Camera
from posegp.studio.gestures import SIGNALS, signal, signing
from posegp.studio.mocap import retarget
from posegp.studio.render import render, render_masks
from posegp.studio.scenes import concatenate, crop_loosely, humaneva_scene, sign_scene
from posegp.studio.skeleton import LIMITS, NAMES, PARENTS, face_forward, place, pose
from posegp.studio.upper_body import UPPER_NAMES, UPPER_PARENTS, masks_from_joints, silhouettes

__all__ = [
    "LIMITS",
    "NAMES",
    "PARENTS",
    "SIGNALS",
    "UPPER_NAMES",
    "UPPER_PARENTS",
    "Body",
    "Camera",
    "boxing",
    "concatenate",
    "crop_loosely",
    "face_forward",
    "humaneva_scene",
    "jogging",
    "masks_from_joints",
    "place",
    "pose",
    "render",
    "render_masks",
    "retarget",
    "sign_scene",
    "signal",
    "signing",
    "silhouettes",
    "walking",
]
