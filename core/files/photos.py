"""A stranger's picture as a new JPEG that holds only its pixels. Run this with `parse_apart`."""

import base64
import io

import pillow_heif
from PIL import Image, ImageOps

MAX_PIXELS = 64_000_000
MAX_SIDE_PIXELS = 1600
# Pillow reads many more, some by starting other programs.
FORMATS = ("JPEG", "PNG", "GIF", "WEBP", "HEIF", "AVIF", "BMP")


def reencode(data: bytes) -> str:
    """In base64."""
    pillow_heif.register_heif_opener(thumbnails=False, depth_images=False, aux_images=False)
    Image.MAX_IMAGE_PIXELS = None  # Ours is checked below, once a JPEG is set to decode small.
    with Image.open(io.BytesIO(data), formats=FORMATS) as original:
        original.draft("RGB", (MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
        if original.width * original.height > MAX_PIXELS:
            raise MemoryError
        original.thumbnail((MAX_SIDE_PIXELS, MAX_SIDE_PIXELS))
        upright = ImageOps.exif_transpose(original).convert("RGBA")
    plain = Image.new("RGB", upright.size, "white")
    plain.paste(upright, mask=upright)
    plain.save(encoded := io.BytesIO(), "JPEG", quality=85)
    return base64.b64encode(encoded.getvalue()).decode()
