"""Draws a PDF's pages or an image at a size that models take. It runs in a worker process."""

import io
import math
from base64 import b64encode
from contextlib import closing

from PIL import Image, ImageOps

from researchpack.flow.errors import Final
from researchpack.read.documents import sniff
from researchpack.read.documents.pdf.reader import opened
from researchpack.read.limits import MAX_IMAGE_PIXELS
from researchpack.read.types import PageImage

# Past these, the models' own services scale a picture down.
LONGEST_SIDE = 1568
MOST_PIXELS = 1_150_000

_FORMATS = ("PNG", "JPEG", "GIF", "WEBP", "AVIF", "TIFF", "BMP")  # others start outside programs
_QUALITIES = (85, 65, 45)
_TOO_LARGE = f"the image has more pixels than the limit of {MAX_IMAGE_PIXELS:,}"


def draw(pages: range, most_bytes: int, body: bytes) -> list[PageImage]:
    """Pages count from 1, and an image has one. They share `most_bytes`."""
    if not sniff.is_pdf(body):
        return [_encoded(_image(body), most_bytes)]
    with opened(body) as pdf:
        numbers = [number for number in pages if 1 <= number <= len(pdf)]
        if not numbers:
            raise Final(f"there is no page {pages.start}: the PDF has {len(pdf):,}")
        images = []
        for number in numbers:
            with closing(pdf[number - 1]) as page:
                image = page.render(_scale(*page.get_size())).to_pil()
            images.append(_encoded(image, most_bytes // len(numbers), number, len(pdf)))
        return images


def _scale(width: float, height: float) -> float:
    """A pixel short of the longest side, since sizes are rounded up."""
    return min((LONGEST_SIDE - 1) / max(width, height), math.sqrt(MOST_PIXELS / (width * height)))


def _image(body: bytes) -> Image.Image:
    """Upright, and on white where it is transparent. Of an animation, the first frame."""
    try:
        image: Image.Image = Image.open(io.BytesIO(body), formats=_FORMATS)
        if image.width * image.height > MAX_IMAGE_PIXELS:  # known before any is decoded
            raise Final(_TOO_LARGE)
        image.draft(None, (LONGEST_SIDE, LONGEST_SIDE))
        ImageOps.exif_transpose(image, in_place=True)
        if image.mode.startswith("I;16"):  # which would otherwise be clipped to white
            image = image.convert("I").point(lambda shade: shade / 256)
        image = image.convert("RGBA")
    except Image.DecompressionBombError:
        raise Final(_TOO_LARGE) from None
    except (OSError, ValueError, SyntaxError):
        if sniff.binary_kind(body) == "an image":
            raise Final("the image is damaged or incomplete") from None
        raise Final("not a PDF or a bitmap image; read it without mode=image") from None
    image = _scaled(image, min(_scale(*image.size), 1))
    return Image.alpha_composite(Image.new("RGBA", image.size, "white"), image).convert("RGB")


def _scaled(image: Image.Image, scale: float) -> Image.Image:
    size = max(round(image.width * scale), 1), max(round(image.height * scale), 1)
    return image.resize(size, Image.Resampling.LANCZOS, reducing_gap=3)


def _encoded(
    image: Image.Image, most_bytes: int, page: int | None = None, pages: int | None = None
) -> PageImage:
    """PNG keeps thin lines and small type sharp, so JPEG is only for what PNG cannot fit."""
    for format, quality in (("PNG", None), *(("JPEG", quality) for quality in _QUALITIES)):
        buffer = io.BytesIO()
        image.save(buffer, format, quality=quality)
        if buffer.tell() <= most_bytes:
            encoded = b64encode(buffer.getvalue()).decode()
            return PageImage(encoded, f"image/{format.lower()}", *image.size, page, pages)
    return _encoded(_scaled(image, 0.8), most_bytes, page, pages)
