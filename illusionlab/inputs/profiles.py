"""From a picture's stored numbers to sRGB, by its profile or else its PNG gamma and primaries."""

import io
import logging

import numpy as np
from PIL import Image, ImageCms

from illusionlab.color import Bytes, Floats, from_linear, to_bytes, to_linear
from illusionlab.errors import IllusionError
from illusionlab.inputs.bitmaps import Decoded

_log = logging.getLogger(__name__)
_SRGB_PRIMARIES = 0.3127, 0.329, 0.64, 0.33, 0.3, 0.6, 0.15, 0.06
"""The x and y of white, red, green and blue, as a PNG lists them."""
_ROWS = 256


def to_srgb(picture: Decoded, name: object) -> Bytes:
    """RGBA in 8 bits. As in PNG, a profile comes before an sRGB tag, and that before gamma."""
    rgba, info = picture.rgba, picture.info
    if picture.full > 255:
        rgba = to_bytes(np.arange(picture.full + 1) / picture.full)[rgba]
    pixels: Bytes = rgba.astype(np.uint8, copy=False)
    try:
        rgb = _by_profile(picture, pixels, name) if "icc_profile" in info else None
    except (OSError, ImageCms.PyCMSError):
        raise IllusionError(
            f"{name} has a color profile that cannot be read; save it again as sRGB"
        ) from None
    if rgb is None and picture.cmyk:
        _log.warning(
            "%s is CMYK with no CMYK profile, so its colors are rough; save it as sRGB or with one",
            name,
        )
    elif rgb is None and "srgb" not in info:
        rgb = _by_gamma(picture, name)
    return pixels if rgb is None else np.dstack([rgb, pixels[..., 3]])


def _by_profile(picture: Decoded, pixels: Bytes, name: object) -> Bytes | None:
    # Pillow gives None for a profile that it could not unpack.
    profile = ImageCms.ImageCmsProfile(io.BytesIO(picture.info["icc_profile"] or b""))
    space = profile.profile.xcolor_space.strip()

    def convert(image: Image.Image, flags: ImageCms.Flags = ImageCms.Flags.NONE) -> Bytes:
        srgb = ImageCms.createProfile("sRGB")
        return np.asarray(
            ImageCms.profileToProfile(image, profile, srgb, outputMode="RGB", flags=flags)
        )

    if picture.cmyk:
        return convert(picture.cmyk) if space == "CMYK" else None
    if space == "RGB":
        return convert(Image.fromarray(pixels[..., :3]))
    if space == "GRAY" and (pixels[..., 1:3] == pixels[..., :1]).all():
        # Each level once and in full precision, since LittleCMS's shortcut is coarse in the darks.
        levels = Image.fromarray(np.arange(picture.full + 1, dtype=picture.rgba.dtype)[None])
        return np.asarray(convert(levels, ImageCms.Flags.NOOPTIMIZE)[0][picture.rgba[..., 0]])
    _log.warning("%s has a %s profile that does not fit its pixels, and is ignored", name, space)
    return None


def _by_gamma(picture: Decoded, name: object) -> Bytes | None:
    gamma = picture.info.get("gamma") or 1 / 2.2
    primaries = picture.info.get("chromaticity", _SRGB_PRIMARIES)
    if len(primaries) != len(_SRGB_PRIMARIES) or min(primaries[1::2]) <= 0:
        raise IllusionError(f"{name} has impossible primaries; save it again as sRGB")
    # Programs write a gamma of 2.2 to mean sRGB.
    usual_curve = abs(gamma * 2.2 - 1) < 0.011
    usual_primaries = np.allclose(primaries, _SRGB_PRIMARIES, atol=0.002)
    if usual_curve and usual_primaries:
        return None
    levels = np.arange(picture.full + 1) / picture.full
    stored = picture.rgba[..., :3]
    if usual_primaries:
        return np.asarray(to_bytes(from_linear(levels ** (1 / gamma)))[stored])
    linear = levels ** (1 / gamma) if "gamma" in picture.info else to_linear(levels)
    try:
        matrix = _to_srgb_matrix(np.reshape(primaries, (4, 2)))
    except np.linalg.LinAlgError:
        raise IllusionError(f"{name} has impossible primaries; save it again as sRGB") from None
    bands = np.array_split(stored, len(stored) // _ROWS + 1)
    return np.concatenate([to_bytes(from_linear(linear[band] @ matrix.T)) for band in bands])


def _to_srgb_matrix(points: Floats) -> Floats:
    with np.printoptions():  # Importing colour changes them.
        import colour
    source = colour.RGB_Colourspace("picture", points[1:], points[0])
    return np.asarray(colour.matrix_RGB_to_RGB(source, colour.RGB_COLOURSPACES["sRGB"], "Bradford"))
