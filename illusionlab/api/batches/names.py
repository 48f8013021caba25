"""What a batch calls its files and plates: enough to tell them apart, and nothing private."""

import os.path
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import takewhile
from os import PathLike as OsPathLike
from pathlib import Path

from illusionlab.files import PathLike, legible
from illusionlab.stimuli.plate import Plate


def from_common_folder(paths: Sequence[PathLike]) -> list[str]:
    """Each from the folder that holds them all."""
    whole = [Path(os.path.abspath(path)) for path in paths]  # noqa: PTH100 (links keep names)
    levels = zip(*(path.parent.parts for path in whole), strict=False)
    depth = len([*takewhile(lambda names: len({*names}) == 1, levels)])
    return [legible("/".join(path.parts[depth:])) for path in whole]


def told_apart(sources: Mapping[int, object]) -> dict[int, str]:
    """Plates' or runs' names, by their numbers. One that is shared gets its folder or number."""
    paths = {n: source for n, source in sources.items() if isinstance(source, str | OsPathLike)}
    names = {n: from_common_folder([path])[0] for n, path in paths.items()}
    for name in {*names.values()}:
        alike = [n for n in names if names[n] == name]
        names |= zip(alike, from_common_folder([paths[n] for n in alike]), strict=True)
    names |= {n: source.name for n, source in sources.items() if isinstance(source, Plate)}
    counts = Counter(names.values())
    return {n: f"{name} ({n})" if counts[name] > 1 else name for n, name in names.items()}
