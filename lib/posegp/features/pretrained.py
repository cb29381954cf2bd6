"""Features from DINOv2 (Oquab and others, 2024), a frozen vision transformer, run in NumPy."""

import hashlib
from dataclasses import dataclass, replace
from functools import cache

import cv2
import numpy as np
from scipy.special import softmax

from posegp._arrays import thin

PATCH, HEADS = 14, 6  # of this network
DEPTH = 64  # principal axes that are kept
MEAN, DEVIATION = np.array([[0.485, 0.456, 0.406], [0.229, 0.224, 0.225]], np.float32)


@cache
def _weights(repository: str, revision: str, sha256: str) -> dict[str, np.ndarray]:
    """Download once, check, and read. A safetensors file holds numbers, and no code."""
    try:
        from huggingface_hub import hf_hub_download
        from safetensors.numpy import load_file
    except ImportError as error:
        raise ImportError(
            'Pretrained features need an extra. In posegp\'s folder: pip install ".[pretrained]"'
        ) from error
    path = hf_hub_download(repository, "model.safetensors", revision=revision)
    with open(path, "rb") as file:
        found = hashlib.file_digest(file, "sha256").hexdigest()
    if found != sha256:
        raise ValueError(f"{path} is not the weights that this model names. Delete it, and retry.")
    return load_file(path)


@dataclass(frozen=True, eq=False)
class Pretrained:
    """A picture to a map (h, w, C), with one vector for each patch of 14 x 14 pixels.

    Attributes:
        repository, revision, sha256: the weights on Hugging Face, and their checksum.
        layers: how many of the network's twelve layers are run.
        tokens: about how many patches a picture is resized to.
        axes: (384, C) the principal axes that are kept, or None for all.
    """

    repository: str = "facebook/dinov2-small"
    revision: str = "ed25f3a31f01632728cabb09d1542f84ab7b0056"
    sha256: str = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1"
    layers: int = 6
    tokens: int = 400
    axes: np.ndarray | None = None

    def fit(self, images: list[np.ndarray]) -> "Pretrained":
        """The network with the principal axes of its maps of these images."""
        rows = np.concatenate([np.concatenate(self(image)) for image in images])
        variances, axes = np.linalg.eigh(np.cov(rows[thin(len(rows), 8000)].T))
        axes = axes[:, : -DEPTH - 1 : -1] / np.sqrt(variances[-DEPTH:].mean())
        return replace(self, axes=axes.astype(np.float32))

    def __call__(self, image: np.ndarray) -> np.ndarray:
        source = self.repository, self.revision, self.sha256
        weights = _weights(*source)

        def linear(x: np.ndarray, name: str) -> np.ndarray:
            matrix = weights[f"{name}.weight"]
            return x @ matrix.reshape(len(matrix), -1).T + weights[f"{name}.bias"]

        def norm(x: np.ndarray, name: str) -> np.ndarray:
            x = x - x.mean(axis=1, keepdims=True)
            x /= np.sqrt(np.vecdot(x, x)[:, None] / x.shape[1] + 1e-6)
            return x * weights[f"{name}.weight"] + weights[f"{name}.bias"]

        zoom = np.sqrt(self.tokens / np.prod(image.shape[:2]))
        height, width = (max(round(zoom * n), 2) for n in image.shape[:2])
        image = cv2.resize(image, (PATCH * width, PATCH * height), interpolation=cv2.INTER_CUBIC)
        image = (np.atleast_3d(image) / np.float32(255) - MEAN) / DEVIATION
        patches = image.reshape(height, PATCH, width, PATCH, 3).transpose(0, 2, 4, 1, 3)
        x = linear(patches.reshape(height * width, -1), "embeddings.patch_embeddings.projection")
        first, places = _places(source, height, width)
        x = np.vstack([first, x + places])
        for layer in (f"encoder.layer.{k}" for k in range(self.layers)):
            y, attention = norm(x, f"{layer}.norm1"), f"{layer}.attention"
            query, key, value = (
                linear(y, f"{attention}.attention.{part}").reshape(len(x), HEADS, -1).swapaxes(0, 1)
                for part in ("query", "key", "value")
            )
            y = softmax(query @ key.mT * query.shape[2] ** -0.5, axis=2) @ value
            y = linear(y.swapaxes(0, 1).reshape(x.shape), f"{attention}.output.dense")
            x += weights[f"{layer}.layer_scale1.lambda1"] * y
            y = linear(norm(x, f"{layer}.norm2"), f"{layer}.mlp.fc1")
            y *= 0.5 + 0.5 * np.tanh(y * (0.7978846 + 0.0356774 * y * y))  # GELU
            x += weights[f"{layer}.layer_scale2.lambda1"] * linear(y, f"{layer}.mlp.fc2")
        maps = norm(x[1:], "layernorm").reshape(height, width, -1)
        return maps if self.axes is None else maps @ self.axes


@cache
def _places(source: tuple[str, ...], height: int, width: int) -> tuple[np.ndarray, np.ndarray]:
    """The summary token that goes first, and the code that tells each patch where it lies."""
    weights = _weights(*source)
    first, codes = np.split(weights["embeddings.position_embeddings"][0], [1])
    planes = codes.T.reshape(-1, side := round(len(codes) ** 0.5), side).copy()
    codes = np.array(
        [cv2.resize(p, (width, height), interpolation=cv2.INTER_CUBIC) for p in planes]
    )
    return weights["embeddings.cls_token"][0] + first, codes.reshape(len(codes), -1).T
