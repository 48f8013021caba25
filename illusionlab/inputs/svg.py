"""SVG files as pixels, with nothing that they link to fetched or read."""

import base64
import binascii
import io
import json
import logging
import math
import re
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any
from urllib.parse import unquote_to_bytes
from xml.etree.ElementTree import Element, TreeBuilder, tostring
from xml.parsers import expat

from PIL import Image

from illusionlab.errors import IllusionError
from illusionlab.files import MEGABYTE
from illusionlab.inputs.bitmaps import Decoded, decode
from illusionlab.inputs.profiles import to_srgb
from illusionlab.stimuli.raster import MAX_PIXELS

_log = logging.getLogger(__name__)
MAX_BYTES, MAX_ELEMENTS, MAX_DEPTH, MAX_NESTING, MAX_SECONDS = 32 * MEGABYTE, 200_000, 200, 3, 60
USUAL_SIDE, MAX_SIDE = 1024, 4096
_PIXELS = {"": 1, "px": 1, "pt": 96 / 72, "pc": 16, "in": 96, "cm": 96 / 2.54, "mm": 96 / 25.4}
_PIXELS |= {"em": 16, "ex": 8}
_CSS_LINK = re.compile(r"""@import|url\((?!\s*["']?\s*(#|data:))""", re.IGNORECASE)
# In a process of its own, since a drawing can ask the renderer for any amount of time or memory.
_RENDER = """
import json, sys, resvg_py
try:
    sys.stdout.buffer.write(resvg_py.svg_to_bytes(**json.load(sys.stdin)))
except ValueError as error:
    sys.exit(str(error))
"""


def is_svg(data: bytes) -> bool:
    return re.match(rb"(\xef\xbb\xbf|\xff\xfe|\xfe\xff)?[\s\0]*<", data) is not None


@dataclass(frozen=True, eq=False)
class Drawing:
    name: object
    root: Element
    width: float
    height: float

    @classmethod
    def parse(cls, data: bytes, name: object) -> "Drawing":
        if len(data) > MAX_BYTES:
            raise IllusionError(f"{name} is past the limit of {MAX_BYTES // MEGABYTE} MB for SVG")
        reader = _SvgFilter(name)
        root = reader.read(data)
        if reader.left_out:
            _log.warning(
                "%s links to other files or holds HTML, which were left out; embed pictures and "
                "styles in it, and turn text into outlines",
                name,
            )
        return cls(name, root, *_size(root, name))

    def shape(self, least: int = 1) -> tuple[int, int]:
        """Its rows and columns as stated, with the longer side kept from `least` to a limit."""
        longer = max(self.width, self.height)
        scale = min(math.ceil(least / longer), MAX_SIDE / longer)
        return max(1, round(self.height * scale)), max(1, round(self.width * scale))

    def fits(self, shape: tuple[int, ...]) -> bool:
        """Whether pixels of this shape have its proportions, but for rounding."""
        slack = max(self.width, self.height)
        return abs(shape[0] * self.width - shape[1] * self.height) <= slack

    def draw(self, shape: tuple[int, ...]) -> Decoded:
        root = Element(self.root.tag, self.root.attrib)
        root.extend(self.root)
        box = _view_box(root) or (0, 0, self.width, self.height)
        root.attrib |= {"width": str(shape[1]), "height": str(shape[0])}
        root.set("viewBox", " ".join(map(str, box)))
        if math.isclose(box[2] / box[3], self.width / self.height, rel_tol=0.002):
            root.set("preserveAspectRatio", "none")  # Or rounding would leave a clear margin.
        # Antialiasing would mix targets with grounds, and leave seams between shapes that meet.
        options: dict[str, Any] = {
            "svg_string": tostring(root, encoding="unicode"),
            "dpi": 96,
            "shape_rendering": "crisp_edges",
            "text_rendering": "optimize_speed",
        }
        return decode(self._render(options | _fonts(options["svg_string"])), self.name)

    def _render(self, options: dict[str, Any]) -> bytes:
        with tempfile.TemporaryDirectory() as empty:
            try:
                done = subprocess.run(
                    [sys.executable, "-P", "-c", _RENDER],
                    input=json.dumps(options | {"resources_dir": empty}).encode(),
                    capture_output=True,
                    timeout=MAX_SECONDS,
                )
            except subprocess.TimeoutExpired:
                raise IllusionError(
                    f"{self.name} takes over {MAX_SECONDS} seconds to draw; export it as a PNG"
                ) from None
        if done.returncode:
            cause = " ".join(done.stderr.decode(errors="replace").split())[-200:]
            raise IllusionError(f"cannot draw {self.name}: {cause or 'the renderer was stopped'}")
        return done.stdout


def _fonts(markup: str) -> dict[str, Any]:
    """resvg drops text if it has no font, so the generic families are ones that we bring."""
    if not re.search(r"<(\w+:)?text\b|image/svg", markup):
        return {"skip_system_fonts": True}
    import matplotlib

    return {
        "font_files": list(map(str, Path(matplotlib.get_data_path()).glob("fonts/ttf/DejaVu*"))),
        "serif_family": "DejaVu Serif",
        "sans_serif_family": "DejaVu Sans",
        "monospace_family": "DejaVu Sans Mono",
    }


def _view_box(root: Element) -> tuple[float, ...] | None:
    try:
        box = tuple(map(float, root.get("viewBox", "").replace(",", " ").split()))
    except ValueError:
        return None
    return box if len(box) == 4 and all(1e-9 < side < 1e12 for side in box[2:]) else None


def _length(text: str) -> float | None:
    found = re.fullmatch(r"\s*\+?(\d*\.?\d+(?:e[-+]?\d+)?)([a-z]*)\s*", text.lower())
    pixels = float(found[1]) * _PIXELS.get(found[2], 0) if found else 0
    return pixels if 1e-9 < pixels < 1e12 else None


def _size(root: Element, name: object) -> tuple[float, float]:
    width, height = _length(root.get("width", "")), _length(root.get("height", ""))
    if width and height:
        return width, height
    if not (box := _view_box(root)):
        raise IllusionError(f"{name} has no size; give its <svg> a viewBox, or a width and height")
    scale = width / box[2] if width else height / box[3] if height else USUAL_SIDE / max(box[2:])
    return box[2] * scale, box[3] * scale


def _local(name: str) -> str:
    return name.rpartition(":")[2]


class _SvgFilter:
    """Rebuilds a document without its links, so that the renderer never sees one."""

    def __init__(self, name: object) -> None:
        self.left_out = False
        self._name, self._elements, self._pixels = name, 0, 0

    def read(self, data: bytes, nesting: int = 0) -> Element:
        root = self._parse(data)
        if _local(root.tag) != "svg":
            raise IllusionError(f"{self._name} is not an SVG: it starts with <{root.tag}>")
        root.attrib.setdefault("xmlns", "http://www.w3.org/2000/svg")
        ids = {f"#{element.get('id')}" for element in root.iter() if element.get("id")}
        for element in root.iter():
            tag = _local(element.tag)
            for key in [key for key in element.attrib if _local(key) == "href"]:
                link = element.attrib.pop(key).strip()
                # resvg takes a picture's "#name" for a file, unless it is a filter's own element.
                if link in ids and tag != "image" and not re.search(r"[/\\]", link):
                    element.set("href", link)
                elif tag in ("image", "feImage") and (uri := self._embedded(link, nesting)):
                    element.set("href", uri)
                elif link and tag != "a" and not link.startswith("#"):
                    self.left_out = True
            styles = [*element.attrib.values(), element.text or "" if tag == "style" else ""]
            # In a <switch>, HTML comes with a stand-in that is drawn.
            html = tag != "switch" and any(_local(e.tag) == "foreignObject" for e in element)
            self.left_out |= html or any(map(_CSS_LINK.search, styles))
        return root

    def _parse(self, data: bytes) -> Element:
        builder, parser, depth, size = TreeBuilder(), expat.ParserCreate(), 0, 0

        def start(tag: str, attributes: dict[str, str]) -> None:
            nonlocal depth
            depth, self._elements = depth + 1, self._elements + 1
            if depth > MAX_DEPTH or self._elements > MAX_ELEMENTS:
                raise IllusionError(
                    f"{self._name} is past the limit of {MAX_ELEMENTS:,} elements, "
                    f"{MAX_DEPTH} deep; export it as a PNG"
                )
            count(*attributes.values())
            builder.start(tag, attributes)

        def end(tag: str) -> None:
            nonlocal depth
            depth -= 1
            builder.end(tag)

        def text(content: str) -> None:
            count(content)
            builder.data(content)

        def count(*texts: str) -> None:
            nonlocal size
            if (size := size + sum(map(len, texts))) > MAX_BYTES:
                raise IllusionError(f"{self._name} has entities that expand past its size limit")

        def instruction(target: str, _: str) -> None:
            self.left_out |= target == "xml-stylesheet"

        def external_entity(*_: object) -> int:
            self.left_out = True
            return 1

        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = start, end
        parser.CharacterDataHandler = text
        parser.ProcessingInstructionHandler = instruction
        parser.ExternalEntityRefHandler = external_entity
        try:
            parser.Parse(data.lstrip(), True)
        except (expat.ExpatError, LookupError, ValueError) as error:
            if isinstance(error, IllusionError):
                raise
            raise IllusionError(f"{self._name} is not a readable SVG: {error}") from None
        return builder.close()

    def _embedded(self, link: str, nesting: int) -> str | None:
        """A data: link written afresh, so that it holds what it was checked to hold."""
        header, _, payload = link.partition(",")
        if not header.lower().startswith("data:"):
            return None
        name, data = f"a picture inside {self._name}", unquote_to_bytes(payload)
        if header.lower().rstrip().endswith("base64"):
            try:
                data = base64.b64decode(data + b"==")
            except binascii.Error as error:
                raise IllusionError(f"{name} is damaged: {error}") from None
        if not is_svg(data):
            buffer = io.BytesIO()
            pixels = to_srgb(decode(data, name), name)
            self._pixels += pixels[..., 0].size
            if self._pixels > MAX_PIXELS:
                raise IllusionError(f"{self._name} embeds over {MAX_PIXELS:,} pixels of pictures")
            Image.fromarray(pixels).save(buffer, "PNG", compress_level=1)
            kind, data = "png", buffer.getvalue()
        elif nesting < MAX_NESTING:
            kind, data = "svg+xml", tostring(self.read(data, nesting + 1), "unicode").encode()
        else:
            raise IllusionError(f"{self._name} is past the limit of {MAX_NESTING} nested SVGs")
        return f"data:image/{kind};base64,{base64.b64encode(data).decode()}"
