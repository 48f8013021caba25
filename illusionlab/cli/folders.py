"""Where a command puts its work if it is not told."""

import re
import time
from pathlib import Path


def folder_for(out: str | None, resume: str | None, name: str) -> str | None:
    if out or resume:
        return out
    stem = re.sub(r"[^\w-]+", "-", Path(name).stem) + time.strftime("-%Y%m%d-%H%M%S")
    candidates = (Path("runs", f"{stem}-{n}" if n else stem) for n in range(1000))
    return str(next(path for path in candidates if not path.exists()))
