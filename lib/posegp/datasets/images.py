"""Single images, stacks, and folders of them in the order that a person would count."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageOps

from posegp.datasets.limits import MAX_PIXELS
from posegp.datasets.names import natural_key, without_hashes

SUFFIXES = (".bmp", ".jpeg", ".jpg", ".pgm", ".png", ".ppm", ".tif", ".tiff", ".webp")
_FORMATS = ("BMP", "JPEG", "PNG", "PPM", "TIFF", "WEBP")


class DamagedImageError(ValueError):
    """An image file that cannot be decoded."""


class _TooLargeError(ValueError):
    """An image that is refused, where a damaged one may be passed over."""


def visible(folder: Path) -> list[Path]:
    """What a folder holds, in natural order, without hidden files and Windows's own."""
    found = (path for path in folder.iterdir() if not path.name.startswith("."))
    kept = (path for path in found if path.name.lower() not in ("thumbs.db", "desktop.ini"))
    return sorted(kept, key=lambda path: natural_key(path.name))


def stills_in(folder: Path) -> list[Path]:
    """A folder's single images, in natural order of their names without any hashes."""
    files = [
        path
        for path in visible(folder)
        if path.suffix.lower() in SUFFIXES and not path.is_dir()
        if path.suffix.lower() not in (".tif", ".tiff") or not is_stack(path)
    ]
    names = dict(zip(files, without_hashes([file.name for file in files]), strict=True))
    return sorted(files, key=lambda file: natural_key(names[file]))


def list_images(folder: Path) -> list[Path]:
    """As `stills_in`, but a folder with none is an error."""
    if not (images := stills_in(folder)):
        raise ValueError(f"{folder} holds no images. Expected files ending {', '.join(SUFFIXES)}.")
    return images


def is_stack(path: Path) -> bool:
    """Whether an image file holds a series of frames. A preview of another size is not one."""
    if path.suffix.lower() not in (".png", ".tif", ".tiff", ".webp"):
        return False
    try:
        with path.open("rb") as file, _pillow(path):
            image = Image.open(file, formats=_FORMATS)
            size = image.size
            image.seek(1)
            return image.size == size
    except (ValueError, OSError):
        return False


def pages(path: Path) -> Iterator[Callable[[], np.ndarray]]:
    """For each page of a stack, a call that reads it as `read_image` would."""
    with path.open("rb") as file:
        with _pillow(path):
            image = Image.open(file, formats=_FORMATS)
            count = getattr(image, "n_frames", 1)
        yield from (partial(_read_page, path, image, number) for number in range(count))


def read_image(path: Path) -> np.ndarray:
    """An image as upright (H, W, 3) uint8 RGB. Alpha is dropped; deep grey is scaled to 8 bits."""
    with path.open("rb") as file, _pillow(path):
        image = Image.open(file, formats=_FORMATS)
        return _read_page(path, image, image.tell())


def image_size(path: Path) -> tuple[int, int]:
    """The (width, height) that `read_image` would give, from the header alone."""
    with path.open("rb") as file, _pillow(path):
        image = Image.open(file, formats=_FORMATS)
        # A TIFF's size already allows for its turn, and a PNG's tags would need decoding.
        is_turned = image.format in ("JPEG", "MPO") and image.getexif().get(0x0112, 1) > 4
        return (image.height, image.width) if is_turned else image.size


@contextmanager
def _pillow(path: Path) -> Iterator[None]:
    """Turn whatever Pillow raises into an error that names the file."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # its remarks on odd tags and on sizes checked here
        try:
            yield
        except (MemoryError, _TooLargeError):
            raise
        except Image.DecompressionBombError:
            raise _TooLargeError(f"{path} is past the limit of {MAX_PIXELS:,} pixels.") from None
        except Exception as error:  # Pillow's decoders raise errors of many kinds
            raise DamagedImageError(f"{path} is damaged or is not an image.") from error


def _read_page(path: Path, image: Image.Image, number: int) -> np.ndarray:
    with _pillow(path):
        image.seek(number)
        if image.width * image.height > MAX_PIXELS:
            raise Image.DecompressionBombError
        page = ImageOps.exif_transpose(image)
        if page.mode[0] in "IF":  # deep grey, which Pillow's own conversion would clip at 255
            levels = np.nan_to_num(np.asarray(page, np.float32), posinf=0, neginf=0)
            white = 65535.0
            if page.mode == "F" or (page.mode == "I" and image.format == "TIFF"):  # no set range
                top = float(levels.max())
                white = next((w for w in (1, 255, 4095, 65535) if top < 1.1 * w + 0.9), top)
            page = Image.fromarray((levels * (255 / white)).clip(0, 255).round().astype(np.uint8))
        return np.array(page.convert("RGB"))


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
