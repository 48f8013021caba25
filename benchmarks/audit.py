"""Times `audit` from the command line, with its page and mended picture, and takes its peak memory.

python benchmarks/audit.py [OBSERVER ...]    # by default instant and diffusion
"""

import json
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from audit_designs import choropleth, screenshots
from timing import run

SECONDS, MEGABYTES = {"instant": 8, "diffusion": 30}, 1024


def cases(folder):
    """The label, the file, and whether its target is one of time, of memory, or neither."""
    screenshots(folder)
    yield "1920 x 1080 screenshot", folder / "faulty-page-hero.png", "time"
    for count, target in (750, None), (3000, "time"), (12_000, None):
        choropleth(count, (19.2, 10.8)).savefig(file := folder / f"{count}.png")
        yield f"map of {count:,} districts", file, target
    for suffix in "png", "jpg":
        choropleth(3000, (16, 12)).savefig(file := folder / f"large.{suffix}", dpi=250)
        yield f"12 megapixels, {suffix}", file, "memory"


def audited(file, observer):
    out = file.with_name(f"{file.name}-{observer}")
    cost = run("audit", file, "--observer", observer, "--out", out)
    return cost, json.loads((out / "audit.json").read_text())


if __name__ == "__main__":
    print("| Picture | Observer | Regions | Drift | Mended | Seconds | CPU | MB | Target |")
    print("| --- " * 9 + "|")
    with TemporaryDirectory() as scratch:
        for label, file, target in cases(Path(scratch)):
            for observer in sys.argv[1:] or SECONDS:
                (seconds, peak, cpu), record = audited(file, observer)
                limits = {"time": f"{SECONDS.get(observer, '-')} s", "memory": f"{MEGABYTES} MB"}
                mended = f"{record['mended']['drift']:.1f}" if record["mended"] else ""
                print(
                    f"| {label} | {observer} | {record['region_count']:,} | {record['drift']:.1f} "
                    f"| {mended} | {seconds:.1f} | {cpu:.1f} | {peak:.0f} "
                    f"| {limits.get(target, '')} |",
                    flush=True,
                )
