"""Draws the designs that `audit` is tried on.

    python benchmarks/audit_designs.py FOLDER    # then: illusionlab audit FOLDER

A name that starts with `clean` should have no finding, and one with `faulty` should have some.
The pages need Chromium and Playwright.
"""

import shutil
import sys
from pathlib import Path

import matplotlib as mpl
import numpy as np
from matplotlib import cbook, style
from matplotlib.collections import PolyCollection
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from PIL import Image
from scipy.spatial import Voronoi

WORDS = "The quick brown fox jumps over the lazy dog, and then does it all again. " * 9
PAGE = """<body style="margin:0;font:16px/1.5 sans-serif;background:{paper};color:{ink}">
<style>b{{display:inline-block;padding:12px 28px;border-radius:6px;background:#2f81f7;color:#fff}}
section{{padding:30px 120px}} div{{flex:1;padding:20px;border-radius:8px;background:{card}}}
i{{display:inline-block;width:40px;height:40px;border-radius:50%;background:#d29922}}</style>
<section style="background:{hero};color:{title}"><h1 style="font-size:64px;margin:0">Good book
design</h1><p>{words:.150}</p><b>Get started</b></section>
<section><h1 style="font-size:48px;color:#2f81f7">Billing for all</h1><p>{words}</p><b>Sign up</b>
</section><section style="display:flex;gap:24px">{cards}</section>"""
POSTER = """<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 600 850" font-family="sans-serif">
<rect width="600" height="850" fill="#f4d35e"/><path d="M0 480L600 330V850H0z" fill="#3d2c6b"/>
<circle cx="170" cy="270" r="60" fill="#d9704a"/><circle cx="430" cy="600" r="60" fill="#d9704a"/>
<text x="40" y="130" font-size="84" font-weight="bold" fill="#3d2c6b">Good Food</text>
<text x="40" y="780" font-size="36" fill="#d9704a">Doors open at eight</text></svg>"""


def choropleth(count=220, size=(10, 6), scheme="YlGnBu", steps=7, seed=3):
    """Districts whose values rise to the east, with a few that do not follow their neighbors."""
    random = np.random.default_rng(seed)
    rows = round(np.sqrt(count / 1.6))
    places = np.indices((round(1.6 * rows) + 4, rows + 4)).reshape(2, -1).T - 1.5
    places = (places + random.uniform(-0.35, 0.35, places.shape)) / rows
    inside = np.flatnonzero(((places > 0) & (places < (1.6, 1))).all(axis=1))
    cells, (x, y) = Voronoi(places), places[inside].T
    values = 0.5 + 0.45 * np.tanh(4 * (x - 0.8) + np.sin(5 * y)) + random.normal(0, 0.05, len(x))
    values = np.where(random.random(len(x)) < 0.06, random.uniform(0.3, 0.7, len(x)), values)
    colors = mpl.colormaps[scheme](np.linspace(0.08, 0.95, steps))
    figure = Figure(size)
    axes = figure.add_axes((0.02, 0.02, 0.84, 0.96))
    outlines = [cells.vertices[cells.regions[cells.point_region[n]]] for n in inside]
    fills = colors[np.clip(values * steps, 0, steps - 1).astype(int)]
    axes.add_collection(PolyCollection(outlines, fc=fills, ec="white", lw=0.4))
    axes.autoscale()
    axes.set_axis_off()
    swatches = [Patch(fc=c, label=f"{10 * n} to {10 * n + 9}") for n, c in enumerate(colors)]
    figure.legend(handles=swatches, loc="center right", frameon=False, handleheight=2)
    return figure


def charts():
    random = np.random.default_rng(1)
    heights, x = random.uniform(2, 9, (4, 6)), np.arange(6)

    def chart():
        figure = Figure((8, 5))
        return figure, figure.add_subplot(title="Sales by quarter")

    for name, look in ("", "default"), ("-ggplot", "ggplot"), ("-dark", "dark_background"):
        with style.context(look):
            figure, axes = chart()
            for n, row in enumerate(heights):
                axes.bar(x + n / 5, row, 0.2, label=f"Team {n}")
            axes.legend()
            yield f"clean-grouped-bars{name}.png", figure
    figure, axes = chart()
    axes.bar_label(axes.bar(x, heights[0], label="Sales"), fmt="%.1f", label_type="center")
    axes.grid()
    axes.legend()
    yield "clean-bars.png", figure
    yield "clean-bars.jpg", figure
    figure, axes = chart()
    for n, row in enumerate(heights):
        axes.bar(x, row, bottom=heights[:n].sum(axis=0), label=f"Team {n}")
    axes.legend()
    yield "clean-stacked-bars.png", figure
    figure, axes = chart()
    axes.pie(heights[0], autopct="%.0f%%")
    figure.legend(list("abcdef"))
    yield "clean-pie.png", figure
    figure, axes = chart()
    for row in heights:
        axes.plot(x, row, "o-", lw=2, ms=9)
    yield "clean-lines.svg", figure
    figure, axes = chart()
    down, across = np.mgrid[-2:2:300j, -3:3:450j]
    hills = np.sin(2 * across) * np.cos(2 * down) * np.exp(-(across**2) / 6)
    figure.colorbar(axes.imshow(hills, vmax=0.7))
    yield "clean-smooth.png", figure
    yield "clean-smooth.jpg", figure
    figure, axes = chart()
    cells = np.linspace(0, 1, 12) + random.normal(0, 0.08, (8, 12))
    cells[random.random(cells.shape) < 0.1] = 0.5
    figure.colorbar(axes.imshow(cells, cmap="magma", vmin=0, vmax=1))
    yield "faulty-cells.png", figure
    figure, axes = chart()
    table = np.corrcoef(random.normal(size=(8, 5))).round(1)
    axes.imshow(table, cmap="RdBu", vmin=-1, vmax=1)
    for (row, column), value in np.ndenumerate(table):
        axes.text(column, row, value, ha="center", va="center")
    yield "clean-correlations.png", figure
    with style.context("seaborn-v0_8"):
        figure, axes = chart()
        for n in range(3):
            axes.scatter(*random.normal(n, 1, (2, 60)), s=150, alpha=0.7, label=f"Kind {n}")
        axes.legend()
        yield "clean-scatter.png", figure
    figure, axes = chart()
    axes.stackplot(x, heights, labels=list("abcd"))
    axes.legend()
    yield "clean-areas.png", figure
    figure, axes = chart()
    for n in range(2):
        axes.hist(random.normal(2 * n, 1, 400), 20, alpha=0.6, ec="black", label=f"Kind {n}")
    axes.legend()
    yield "clean-histograms.jpg", figure
    yield "faulty-choropleth.png", choropleth()
    yield "faulty-choropleth.jpg", choropleth()
    yield "faulty-grays.png", choropleth(scheme="Greys", steps=9, seed=5)


def screenshots(folder):
    from playwright.sync_api import sync_playwright

    light = {"paper": "#fff", "ink": "#1f2328", "card": "#f0f2f5"}
    dark = {"paper": "#0d1117", "ink": "#e6edf3", "card": "#21262d"}
    pages = {
        "clean-page-light.png": light | {"hero": "#f6f8fa", "title": "#1f2328"},
        "clean-page-dark.png": dark | {"hero": "#161b22", "title": "#e6edf3"},
        "faulty-page-hero.png": light | {"hero": "#10183a", "title": "#ffd866"},
    }
    cards = f"<div><i></i><p>{WORDS:.200}</p><b>More</b></div>" * 4
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        for name, theme in pages.items():
            page.set_content(PAGE.format(words=WORDS, cards=cards, **theme))
            page.screenshot(path=folder / name)
        page.set_content(f"<h1>A plain page</h1>{f'<p>{WORDS}</p>' * 14}")
        page.screenshot(path=folder / "clean-text.jpg", quality=70)


if __name__ == "__main__":
    (folder := Path(sys.argv[1])).mkdir(parents=True, exist_ok=True)
    for name, figure in charts():
        figure.savefig(folder / name)
    (folder / "faulty-poster.svg").write_text(POSTER)
    with Image.open(cbook.get_sample_data("grace_hopper.jpg")) as photograph:
        photograph.save(folder / "clean-photograph.jpg", quality=85)
    screenshots(folder)
