"""Single images, and folders of them in the order that a person would count."""

import re
import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from posegp.datasets.limits import MAX_PIXELS

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
_FORMATS = ("BMP", "JPEG", "PNG", "PPM", "TIFF", "WEBP")


class DamagedImageError(ValueError):
    """An image file that cannot be decoded."""


def natural_key(name: str) -> tuple[list[str | int], str]:
    """A sorting key that puts `2.png` before `10.png` and ignores letter case."""
    pieces = re.split(r"([0-9]{1,30})", name.casefold())
    return [int(piece) if i % 2 else piece for i, piece in enumerate(pieces)], name


def files_in(folder: Path, suffixes: tuple[str, ...]) -> list[Path]:
    """A folder's files with these extensions, in any letter case, without hidden ones."""
    return [
        path
        for path in folder.iterdir()
        if path.suffix.lower() in suffixes and not path.name.startswith(".") and not path.is_dir()
    ]


def list_images(folder: Path) -> list[Path]:
    """A folder's images in natural order."""
    if not (images := files_in(folder, SUFFIXES)):
        raise ValueError(f"{folder} holds no images. Expected files ending {', '.join(SUFFIXES)}.")
    return sorted(images, key=lambda path: natural_key(path.name))


def read_image(path: Path) -> np.ndarray:
    """An image as upright (H, W, 3) uint8 RGB. Alpha is dropped; 16 bits are scaled to 8."""
    with path.open("rb") as file, warnings.catch_warnings():
        warnings.simplefilter("ignore")  # Pillow's remarks on odd tags and on sizes checked here
        try:
            image = Image.open(file, formats=_FORMATS)
            if image.width * image.height > MAX_PIXELS:
                raise Image.DecompressionBombError
            return _to_rgb(ImageOps.exif_transpose(image))
        except Image.DecompressionBombError:
            raise ValueError(f"{path} is past the limit of {MAX_PIXELS:,} pixels.") from None
        except MemoryError:
            raise
        except Exception as error:  # Pillow's decoders raise errors of many kinds
            raise DamagedImageError(f"{path} is damaged or is not an image.") from error


def _to_rgb(image: Image.Image) -> np.ndarray:
    if image.mode[0] in "IF":  # deep grey, which Pillow's own conversion would clip at 255
        white = 1 if image.mode == "F" else 65535
        levels = np.nan_to_num(np.asarray(image, np.float32)) * (255 / white)
        image = Image.fromarray(levels.clip(0, 255).round().astype(np.uint8))
    return np.array(image.convert("RGB"))


def convert(frame: np.ndarray, size: tuple[int, int] | None, grey: bool) -> np.ndarray:
    """An RGB frame, resized to `size` (width, height) and made grey if asked."""
    if grey:
        frame = cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY)
    if size is not None and size != (frame.shape[1], frame.shape[0]):
        frame = cv2.resize(frame, size, interpolation=cv2.INTER_AREA)
    return frame


def scaled_size(width: int, height: int, scale: float) -> tuple[int, int]:
    """The (width, height) of a frame after scaling."""
    if not 0 < scale <= 1:
        raise ValueError(f"scale must be above 0 and at most 1, not {scale}.")
    return max(1, round(width * scale)), max(1, round(height * scale))


def empty_frames(n: int, size: tuple[int, int], grey: bool) -> np.ndarray:
    """Room for n frames of `size` (width, height), to be filled without a second copy."""
    return np.zeros((n, size[1], size[0]) if grey else (n, size[1], size[0], 3), np.uint8)
