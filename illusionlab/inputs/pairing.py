"""Which files of a folder are pictures, and which mask belongs to each."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.files import composed, read_text
from illusionlab.inputs.arrays import IMAGE
from illusionlab.inputs.images import MAX_BYTES, PICTURE_SUFFIXES

SUFFIXES = *PICTURE_SUFFIXES, ".npy", ".npz"
_MASK = re.compile(r"(^|[-_. ]+)(target[-_ ]?)?masks?$|^masks?[-_. ]+")
_IMAGE = re.compile(r"(^|[-_. ]+)(img|image)$|^(img|image)[-_. ]+")


def files_in(folder: Path, suffixes: Collection[str] = SUFFIXES) -> list[Path]:
    """Its own pictures, arrays and masks, with 2 before 10."""

    def order(path: Path) -> str:
        return re.sub(r"(?<![\d.])\d+", lambda number: number[0].zfill(20), path.name.lower())

    files = (p for p in folder.iterdir() if p.suffix.lower() in suffixes and p.name[0] != ".")
    return sorted((path for path in files if not path.is_dir()), key=order)


def pictures_in(folder: Path) -> list[Path]:
    """Those, and stimuli in JSON, which may lie among records and results."""
    return [
        path
        for path in files_in(folder, [*SUFFIXES, ".json"])
        if path.suffix.lower() != ".json" or _may_be_stimulus(path)
    ]


def _may_be_stimulus(path: Path) -> bool:
    try:
        return f'"{IMAGE}"' in read_text(path, MAX_BYTES)
    except IllusionError:
        return True  # Its row will say what is wrong with it.


def _stem(path: Path) -> str:
    return composed(path.stem).lower()


@dataclass(frozen=True)
class Masks:
    """Finds masks by name. Each folder is listed once."""

    folder: Path | None = None
    """Where they are. By default beside each picture, or in a folder `masks` there or above."""
    _listed: dict[tuple[Path, bool], dict[str, list[Path]]] = field(default_factory=dict)

    def is_mask(self, path: Path) -> bool:
        """Named as one, and with none of its own, as a picture of a mask would have."""
        named = _MASK.search(_stem(path))
        return bool(named) and not self._index(path.parent, True).get(_stem(path))

    def of(self, picture: Path) -> Path | None:
        """Its own, or else the one that is named only `mask`."""
        stem, here = _stem(picture), picture.parent
        folders = [self.folder or here]
        if not self.folder:
            folders += [here / "masks", here.absolute().parent / "masks"]
        places = [(f, key) for key in (stem, _IMAGE.sub("", stem, 1)) for f in folders]
        for folder, key in (*places, (folders[0], "")):
            found = self._index(folder, folder.resolve() == here.resolve()).get(key, [])
            found = [path for path in found if path.resolve() != picture.resolve()]
            alike = [path for path in found if path.suffix.lower() == picture.suffix.lower()]
            if len(found := alike or found) > 1:
                names = " or ".join(path.name for path in found)
                raise IllusionError(f"the mask of {picture.name} may be {names}; keep one")
            if found:
                return found[0]
        return None

    def _index(self, folder: Path, mixed: bool) -> dict[str, list[Path]]:
        """Masks by their picture's name. Where they are `mixed` with pictures, each must say so."""
        if (folder, mixed) not in self._listed:
            index = self._listed[folder, mixed] = defaultdict(list)
            for path in files_in(folder) if folder.is_dir() else ():
                key, named = _MASK.subn("", _stem(path), 1)
                if named or not mixed:
                    index[key].append(path)
        return self._listed[folder, mixed]
