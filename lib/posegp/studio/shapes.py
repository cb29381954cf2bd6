"""The flesh on the skeleton. Each part is the convex hull of two ellipsoids: a tapered limb."""

from dataclasses import dataclass

import numpy as np

from posegp.studio.bodies import Body, Colour
from posegp.studio.cameras import Camera
from posegp.studio.skeleton import INDEX, unit

_CHEST, _HIPS, _HEAD = range(3)
_ANGLES = np.linspace(0, 2 * np.pi, 20, endpoint=False)
_RAYS = np.stack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)

Triple = tuple[float, float, float]  # to the figure's left, up, forwards


@dataclass(frozen=True)
class Part:
    """Two ends, each a joint, an offset from it and three radii, in the axes of `frame`."""

    joints: tuple[str, str]
    radii: tuple[Triple, Triple]
    colour: Colour
    frame: int = _CHEST
    offsets: tuple[Triple, Triple] = ((0, 0, 0), (0, 0, 0))
    nearer: float = 0.0  # metres by which to cheat in the depth order, as a shirt over trousers
    detail: bool = False  # too small to shade, and inside the outline


def parts(body: Body, legs: bool = True) -> list[Part]:
    """The parts of a body, for a height of 1."""
    g, wide, h = body.girth, body.shoulders * body.girth**0.4, body.head

    def limb(a: str, b: str, r: float, s: float, colour: Colour, nearer: float = 0.0) -> Part:
        return Part((a, b), ((r, r, r), (s, s, s)), colour, nearer=nearer)

    def on_head(at: Triple, radii: Triple, colour: Colour, nearer: float, detail: bool) -> Part:
        at, radii = (h * at[0], h * at[1], h * at[2]), (h * radii[0], h * radii[1], h * radii[2])
        return Part(("head", "head"), (radii, radii), colour, _HEAD, (at, at), nearer, detail)

    chest, waist = (0.18 * wide, 0.105, 0.11 * g), (0.14 * g, 0.06, 0.10 * g)
    seat = (0.165 * g**0.7, 0.08, 0.11 * g)
    skull, jaw = (0.075 * h, 0.095 * h, 0.09 * h), (0.05 * h, 0.045 * h, 0.05 * h)
    to_waist, lips = (0.0, 0.1, 0.0), (body.skin[0] * 3 // 4, body.skin[1] // 2, body.skin[2] // 2)
    chin = ((0, 0.01 * h, 0), (0, -0.065 * h, 0.03 * h))
    found = [
        Part(("neck", "pelvis"), (chest, waist), body.shirt, _CHEST, ((0, -0.09, 0), to_waist)),
        Part(("pelvis",) * 2, (waist, seat), body.trousers, _HIPS, (to_waist, (0, -0.03, 0)), -0.1),
        limb("neck", "head", 0.048 * g**0.5, 0.045 * g**0.5, body.skin, -0.005),
        Part(("head", "head"), (skull, jaw), body.skin, _HEAD, chin, 0.05),
        on_head((0, 0.035, -0.02), (0.083, 0.085, 0.088), body.hair, 0.05, False),
        on_head((0, 0.083, 0.015), (0.06, 0.032, 0.066), body.hair, 0.07, True),
        on_head((0, -0.062, 0.078), (0.022, 0.006, 0.006), lips, 0.04, True),
    ]
    yoke, below_collar = ((0.07,) * 3, (0.056 * g,) * 3), ((0, -0.035, 0), (0, 0, 0))
    sleeve = body.shirt if body.long_sleeves else body.skin
    for s, sign in (("l", 1), ("r", -1)):
        found += [
            on_head((sign * 0.03, 0.008, 0.074), (0.011, 0.008, 0.008), (40, 32, 30), 0.04, True),
            Part(("neck", f"{s}_shoulder"), yoke, body.shirt, _CHEST, below_collar, -0.15),
            limb(f"{s}_shoulder", f"{s}_elbow", 0.056 * g, 0.044 * g, body.shirt),
            limb(f"{s}_elbow", f"{s}_wrist", 0.042 * g, 0.028 * g, sleeve, 0.01),
            limb(f"{s}_wrist", f"{s}_hand", 0.029 * g**0.5, 0.037 * g**0.5, body.skin, 0.02),
        ]
        if legs:
            found += [
                limb(f"{s}_hip", f"{s}_knee", 0.085 * g, 0.06 * g, body.trousers, -0.13),
                limb(f"{s}_knee", f"{s}_ankle", 0.058 * g, 0.04 * g, body.trousers, -0.13),
                limb(f"{s}_ankle", f"{s}_toe", 0.045, 0.033, (44, 36, 32), -0.13),
            ]
    return found


def _axes(positions: np.ndarray) -> np.ndarray:
    """(N, 3 frames, 3 axes, 3): left, up and forwards for the chest, the hips and the head."""

    def arrow(start: str, end: str) -> np.ndarray:
        return positions[:, INDEX[end]] - positions[:, INDEX[start]]

    crown = arrow("head", "head_top")
    up = unit(np.stack([arrow("pelvis", "neck"), arrow("pelvis", "chest"), crown], axis=1))
    ears = np.cross(crown, arrow("head", "chin"))
    left = np.stack([arrow("r_shoulder", "l_shoulder"), arrow("r_hip", "l_hip"), ears], axis=1)
    forwards = unit(np.cross(left, up))
    return np.stack([np.cross(up, forwards), up, forwards], axis=2)


def outlines(
    positions: np.ndarray, shapes: list[Part], scale: float, camera: Camera, inset: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Project P parts in N poses to convex polygons of K corners, `inset` pixels undersize.

    The corner in direction u of an ellipse with centre c and shape matrix S is
    c + S u / sqrt(u' S u). Of a part's two ends, the one that reaches further gives the corner.

    Returns:
        Each corner's ellipse centre and its offset from that centre, both (N, P, 2, K) in pixels,
        and each part's distance along the floor from the camera, (N, P).
    """
    axes = _axes(positions)[:, [part.frame for part in shapes]]
    ends = positions[:, [[INDEX[name] for name in part.joints] for part in shapes]]
    ends = ends + scale * np.array([part.offsets for part in shapes]) @ axes
    zoom = scale * camera.focal / np.maximum(camera.view(ends)[..., 2:], 0.05)
    radii = np.maximum(zoom * np.array([part.radii for part in shapes]) - inset, 0.05)
    flat = (axes @ camera.rotation[:2].T).astype(np.float32)  # (N, P, 3, 2)
    spread = (flat.mT[:, :, None] * np.square(radii, dtype=np.float32)[..., None, :]) @ flat[
        :, :, None
    ]
    rim = (spread.reshape(-1, 2) @ _RAYS).reshape(*spread.shape[:-1], -1)  # (N, P, end, 2, K)
    reach = np.sqrt(rim[..., 0, :] * _RAYS[0] + rim[..., 1, :] * _RAYS[1] + 1e-6)
    rim /= reach[..., None, :]
    centres = camera.project(ends).astype(np.float32)
    lead = (centres[:, :, 0] - centres[:, :, 1]) @ _RAYS
    first = (lead + reach[:, :, 0] > reach[:, :, 1])[:, :, None]
    depth = ends.mean(axis=2) @ (camera.rotation[2] * [1, 0, 1]) - [part.nearer for part in shapes]
    return (
        np.where(first, centres[:, :, 0, :, None], centres[:, :, 1, :, None]),
        np.where(first, rim[:, :, 0], rim[:, :, 1]),
        depth,
    )
