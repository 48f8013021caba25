"""Tells a swatch file's format, by its content where it can, since names often mislead."""

import re

from illusionlab.files import MEGABYTE, decode
from illusionlab.inputs.swatches import adobe, columns, palettes, stylesheets, tokens
from illusionlab.inputs.swatches.found import Found

MAX_BYTES = 4 * MEGABYTE
_EXPORT = "export its colors as .ase, .gpl, CSS or JSON, or list their hex codes in a text file"
_CSV = "save the sheet as CSV"
_JSON = "convert it to JSON, or list its hex codes in a text file"
# What each is called, the way out, its suffixes, and how its bytes begin.
_OTHERS: list[tuple[str, str, str, bytes | None]] = [
    ("a spreadsheet", _CSV, ".xlsx .xls .ods .numbers", None),
    ("a Procreate palette", _EXPORT, ".swatches", None),
    ("a Krita palette", _EXPORT, ".kpl", None),
    ("a Sketch or Figma document", _EXPORT, ".sketch .fig", None),
    ("an Affinity palette", _EXPORT, ".afpalette", None),
    ("an Adobe color table", _EXPORT, ".act", None),
    ("an Adobe color book", _EXPORT, ".acb", rb"8BCB"),
    ("a Photoshop document", _EXPORT, ".psd", rb"8BPS"),
    ("an Apple color list", _EXPORT, ".clr", rb"bplist|\x04\x0bstreamtyped"),
    ("a PDF or Illustrator document", _EXPORT, ".pdf .ai", rb"%PDF"),
    ("a word processor's document", "save it as plain text", ".docx .doc .odt .rtf", rb"\{\\rtf"),
    ("a RIFF palette", "save it as a JASC .pal or a .gpl", "", rb"RIFF....PAL "),
    ("a picture", _EXPORT, ".png .jpg .jpeg .gif .webp .tif .tiff .bmp", rb"\x89PNG|\xff\xd8\xff"),
    ("an SVG drawing", _EXPORT, ".svg", None),
    ("a zip archive", "unpack it, or if it is a spreadsheet, " + _CSV, ".zip", rb"PK\x03\x04"),
    ("XML or HTML", _EXPORT, ".xml .html .soc", rb"(\xef\xbb\xbf)?\s*<[?!a-zA-Z]"),
    ("YAML", _JSON, ".yaml .yml", None),
    ("TOML", _JSON, ".toml", None),
    ("JavaScript", _JSON, ".js .mjs .cjs .ts", None),
    ("Stylus", "compile it to CSS", ".styl", None),
]
_JSON_START = re.compile(r"""\s*(\{\s*["}]|\[\s*["\[\]{\d])""")
_STYLE_SIGN = re.compile(
    r"\{[^{}:]*:|^[ \t]*(--|[$@])[\w-]+[ \t]*:|^[ \t]*@(import|use)\b|^[a-z-]+:.*;[ \t]*$", re.M
)


def read_into(data: bytes, found: Found) -> None:
    suffix = found.path.suffix.lower()
    if data.startswith(b"ASEF"):
        return adobe.read_ase(data, found)
    for kind, way_out, suffixes, start in _OTHERS:
        if suffix in suffixes.split() or (start and re.match(start, data, re.S)):
            raise found.error(f"is {kind}, which is not read as swatches; {way_out}")
    if data.startswith((b"\0\1", b"\0\2")):
        return adobe.read_aco(data, found)
    text = re.sub(r"\r\n?", "\n", decode(data, found.path)[0]).lstrip("\ufeff")
    if "\0" in text:
        raise found.error(f"holds NUL bytes, so it is not text or a known palette; {_EXPORT}")
    heading = text.lstrip()[:12].lower()
    if heading == "gimp palette":
        return palettes.read_gimp(text, found)
    if heading.startswith("jasc-pal"):
        return palettes.read_jasc(text, found)
    if suffix in (".json", ".json5", ".jsonc", ".tokens") or _JSON_START.match(text):
        return tokens.read(text, found)
    if suffix in (".css", ".scss", ".sass", ".less"):
        return stylesheets.read(text, found)
    if palettes.is_paint_net(text):
        return palettes.read_paint_net(text, found)
    if suffix not in (".csv", ".tsv") and _STYLE_SIGN.search(text):
        return stylesheets.read(text, found)
    return columns.read(text, found)
