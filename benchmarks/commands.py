"""Times every command and its Python twin, on a small input and on one ten times as large.

    python benchmarks/commands.py [WORD ...]     # only the rows that hold one of these words

Cheap observers stand in for the model, so that what is timed is illusionlab itself.
"""

import os
import shutil
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
from timing import run

import illusionlab as lab
from illusionlab.color import to_bytes, to_hex

PLATE, RULE = "simultaneous-contrast", {"observer": "surround"}
random = np.random.default_rng(7)


def table(name, header, rows):
    colors = random.integers(0x404040, 0xC0C0C0, (rows, len(header.split(","))))
    Path(name).write_text(
        "\n".join([header, *(",".join(f"#{c:06x}" for c in row) for row in colors)])
    )
    return name


def dots(count):
    places = random.uniform(2, 126, (count, 2)).round(1).tolist()
    shapes = "".join(
        f"  - {{circle: [{x}, {y}, 2], color: {'ab'[n % 2]}}}\n" for n, (x, y) in enumerate(places)
    )
    targets = "".join(
        f"  - {{rect: [{x}, 56, 16, 16], color: c, target: {t}, inducer: {t}}}\n"
        for x, t in ((24, "a"), (88, "b"))
    )
    head = "size: [128, 128]\nscoring_size: 128\n"
    head += "colors: {a: red, b: teal, c: gray}\ngoal: {differ: [a, b]}\n"
    Path(f"dots{count}.yaml").write_text(f"{head}shapes:\n{shapes}{targets}")
    return f"dots{count}.yaml"


def pictures(count):
    for number, colors in enumerate(random.integers(0, 256, (count, 3, 3)).tolist()):
        palette = dict(zip(("patch", "left", "right"), colors, strict=True))
        lab.render(PLATE, palette, f"pictures{count}/{number}.png", width=512, masks=True)
    return f"pictures{count}"


def cases():
    """The label, the command's words, and its twin."""
    lab.search(PLATE, out="run", **RULE)
    yield "--help", "--help", None
    yield "list", "list", lab.list
    yield "new", "new out.yaml", lambda: lab.new("out.yaml")
    yield "schema", "schema", lab.schema
    for suffix in "png", "svg", "pdf", "html", "gif", "ase":
        out = f"out.{suffix}"
        yield (
            f"render checker-shadow .{suffix}",
            f"render checker-shadow --out {out}",
            lambda o=out: lab.render("checker-shadow", out=o),
        )
    for width in 2000, 6325:
        words = f"render snake --width {width} --out out.png"
        yield (
            f"render snake, {width} pixels wide",
            words,
            lambda w=width: lab.render("snake", out="out.png", width=w),
        )
    for count in 1000, 10_000:
        file = dots(count)
        yield (
            f"render {count:,} shapes",
            f"render {file} --out out.png",
            lambda f=file: lab.render(f, out="out.png"),
        )
    for out in "out.html", "out.pdf":
        yield f"gallery {out[3:]}", f"gallery --out {out}", lambda o=out: lab.gallery(out=o)
    for count in 200, 2000:
        file = table(f"palettes{count}.csv", "patch,left,right", count)
        words = f"score {PLATE} --palettes {file} --observer instant --json"
        yield (
            f"score {count:,} palettes",
            words,
            lambda f=file: lab.score(PLATE, palettes=f, observer="instant"),
        )
    for count in 10, 100:
        values = f"0.1:0.595:{0.5 / count}"
        yield (
            f"score a sweep of {count} patch sizes",
            f"score {PLATE} --sweep patch_size={values} --observer instant --plot out.png",
            lambda v=values: lab.score(
                PLATE, sweep={"patch_size": v}, observer="instant", plot="out.png"
            ),
        )
    for count in 10, 100:
        yield (
            f"score a run at {count} viewing sizes, by two observers",
            f"score run --sweep degrees=1:{count} --observer instant,surround --out out.csv",
            lambda n=count: lab.score(
                "run", sweep={"degrees": f"1:{n}"}, observer=["instant", "surround"], out="out.csv"
            ),
        )
    for count in 10, 100:
        folder = pictures(count)
        yield (
            f"score a folder of {count} pictures",
            f"score {folder} --observer instant --out out.csv",
            lambda f=folder: lab.score(f, observer="instant", out="out.csv"),
        )
    for budget in 32, 320:
        words = f"search {PLATE} --observer instant --budget {budget} --out out"
        yield (
            f"search, budget {budget:,}",
            words,
            lambda b=budget: lab.search(PLATE, observer="instant", budget=b, out="out"),
        )
    words = f"explain {PLATE} patch=tan --observer instant --out out.png"
    yield (
        "explain",
        words,
        lambda: lab.explain(PLATE, {"patch": "tan"}, "out.png", observer="instant"),
    )
    words = f"atlas {PLATE} --observer instant --out out"
    yield "atlas", words, lambda: lab.atlas(PLATE, observer="instant", out="out")
    for seeds in 2, 20:
        words = f"compare {PLATE} --optimizers cma-es --seeds {seeds} --observer surround --out out"
        yield (
            f"compare, {seeds} seeds",
            words,
            lambda s=seeds: lab.compare(PLATE, "cma-es", seeds=s, out="out", **RULE),
        )
    for seeds in 1, 10:
        words = f"compare --all-plates --optimizers cma-es --seeds {seeds} --observer surround"
        yield (
            f"compare all plates, {seeds} seed{'s' * (seeds > 1)}",
            f"{words} --out out",
            lambda s=seeds: lab.compare((), "cma-es", all_plates=True, seeds=s, out="out", **RULE),
        )
    for count in 500, 5000:
        words = f"distill {PLATE} --samples {count} --observer surround --out out.npz"
        yield (
            f"distill, {count:,} samples",
            words,
            lambda n=count: lab.distill(PLATE, "out.npz", samples=n, **RULE),
        )
    for count in 50, 500:
        file = matches(count)
        yield (
            f"validate {count} matches",
            f"validate {file} --observer surround",
            lambda f=file: lab.validate(f, **RULE),
        )
    words = "calibrate matches50.csv --observer surround --out out.json"
    yield "calibrate 50 matches", words, lambda: lab.calibrate("matches50.csv", "out.json", **RULE)
    yield "study", "study run", lambda: lab.study("run")


def matches(count):
    """Of one who sees some contrast, since `calibrate` refuses random ones."""
    test, surround, gray = np.random.default_rng(0).random((3, count, 3))
    colors = to_bytes(np.stack([test, surround, gray, test - 0.1 * (surround - gray)], axis=1))
    lines = ["test,surround,gray,match", *(",".join(map(to_hex, row)) for row in colors)]
    Path(name := f"matches{count}.csv").write_text("\n".join(lines))
    return name


def timed(work):
    for path in Path().glob("out*"):
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    began = time.perf_counter()
    outcome = work()
    return time.perf_counter() - began, outcome


if __name__ == "__main__":
    print("| | Command, s | Its memory, MB | Python, s |\n| --- | --- | --- | --- |")
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        for label, words, twin in cases():
            if not sys.argv[1:] or any(word in label for word in sys.argv[1:]):
                _, (seconds, megabytes, _) = timed(lambda w=words: run(*w.split()))
                python = f"{timed(twin)[0]:.2f}" if twin else ""
                print(f"| {label} | {seconds:.2f} | {megabytes:.0f} | {python} |", flush=True)
