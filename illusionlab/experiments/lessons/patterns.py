"""Scenes of the kind that illusions are made of. Each paints a canvas, and says where to look."""

import math

import numpy as np

from illusionlab.color import Floats, from_linear, to_linear
from illusionlab.experiments.lessons.canvas import PAINTS, Canvas, Point, pick


def patch(canvas: Canvas) -> Point:
    """A shape on a ground, which may be split, or hold a frame."""
    center = canvas.point(pick(canvas.random, [0, 0, 0.25]))
    if canvas.chance(0.3):
        u, v = canvas.axes(pick(canvas.random, [center, canvas.point()]))
        canvas.fill((u > 0) ^ (v > 0) if canvas.chance(0.3) else u > 0, canvas.paints[2])
    distance, radius = canvas.distance(*canvas.axes(center)), canvas.size(0.04, 0.35)
    if canvas.chance(0.3):
        canvas.fill(distance < radius * canvas.size(1.2, 3.5), canvas.paints[3])
    hole = canvas.random.uniform(0.3, 0.8) * radius if canvas.chance(0.2) else -1
    canvas.fill((hole < distance) & (distance < radius), canvas.paints[0])
    if canvas.chance(0.2):
        _cover(canvas, center, radius)
    return center


def _cover(canvas: Canvas, center: Point, radius: float) -> None:
    """Four like shapes around a target, or over its corners."""
    u, v = canvas.axes(center)
    away = radius * canvas.size(0.6, 2)
    distance = canvas.distance(abs(u) - away, abs(v) - away)
    canvas.fill(distance < away * canvas.random.uniform(0.4, 0.95), canvas.paints[2])


def stripes(canvas: Canvas) -> Point:
    """Bars or waves, with a target along some of the bars or across them all."""
    u, v = canvas.axes()
    width = canvas.size(0.015, 0.2)
    if canvas.chance(0.15):
        wave = np.sin(v * canvas.size(6, 40))
        u = u + width * canvas.size(0.3, 1.5) * pick(canvas.random, [wave, np.sign(wave)])
    bars = u / width + 0.5
    if canvas.chance(0.15):
        canvas.blend(0.5 - 0.5 * np.cos(math.pi * u / width), canvas.paints[2])
    elif canvas.chance(0.25):
        canvas.fill(bars % 2 > canvas.random.uniform(0.3, 1.7), canvas.paints[2])
    else:
        canvas.fill_by_number(bars, canvas.paints[1 : pick(canvas.random, [3, 3, 3, 4, 6])])
    if canvas.chance(0.2):
        canvas.fill(abs(v) > canvas.size(0.05, 0.4), canvas.any_paint())
    length, count = canvas.size(0.03, 0.35), pick(canvas.random, [1, 1, 5, 9])
    block = (abs(v) < length) & (abs(u) < count * width / 2)
    target = pick(canvas.random, [block, block, canvas.shape((0, 0), canvas.size(0.08, 0.4))])
    if canvas.chance(0.2):
        canvas.fill(pick(canvas.random, [target, abs(v) < length / 3]), canvas.paints[0])
    else:
        canvas.fill(target & (bars % 2 < 1), canvas.paints[0])
    if canvas.chance(0.3):
        other = abs(bars - 0.5 - pick(canvas.random, [-7, -5, -3, 3, 5, 7])) < 0.5
        canvas.fill(other & (abs(v) < length), canvas.paints[0])
    return 0, 0


def checks(canvas: Canvas) -> Point:
    """A checkerboard, a mosaic or tiles with gaps, in which some cells are targets."""
    u, v = canvas.axes(slanted=0.12)
    if canvas.chance(0.15):
        v = v + canvas.random.uniform(-0.7, 0.7) * pick(canvas.random, [u, abs(u % 0.4 - 0.2)])
    side = canvas.size(0.03, 0.3)
    u, v = u / side, v / side / pick(canvas.random, [1, 1, 1, canvas.size(0.4, 2.5)])
    rows, columns = np.rint(u), np.rint(v)
    kind = pick(canvas.random, ["board", "board", "mosaic", "tiles"])
    if kind == "board":
        canvas.fill_by_number(rows + columns, canvas.paints[1:3])
    elif kind == "mosaic":
        paints = canvas.paints[canvas.random.integers(1, pick(canvas.random, [3, 5, PAINTS]), 499)]
        canvas.fill_by_number(rows * 31 + columns, paints)
    reach = pick(canvas.random, [0, 0, 0, 1, 2, 4])
    near = pick(canvas.random, [abs(rows) + abs(columns), np.maximum(abs(rows), abs(columns))])
    target = (near <= reach) & ((kind == "tiles") | ((rows + columns) % 2 == 0))
    if canvas.chance(0.3):
        target |= (rows == canvas.random.integers(-2, 3)) & (columns == canvas.random.integers(6))
    canvas.fill(target, canvas.paints[0])
    if kind == "tiles" or canvas.chance(0.1):
        gaps = canvas.distance(u - rows, v - columns) > canvas.random.uniform(0.2, 0.46)
        canvas.fill(gaps, canvas.paints[2])
    return 0, 0


def rings(canvas: Canvas) -> Point:
    """Rings or wedges, of which one is the target."""
    u, v = canvas.axes()
    distance, width = canvas.distance(u, v), canvas.size(0.015, 0.14)
    numbers = distance / width
    chosen = canvas.random.integers(int(0.35 / width)) * canvas.chance(0.65)
    target, center = np.floor(numbers) == chosen, (0.0, 0.0)
    if canvas.chance(0.25):
        wedges = np.arctan2(canvas.y, canvas.x) / math.pi * canvas.random.integers(2, 14) + 0.5
        numbers = np.floor(wedges) + np.floor(numbers) * canvas.chance(0.3)
        center = 0, canvas.random.uniform(0.15, 0.35)
        target = (np.floor(wedges) == 0) & (abs(distance - center[1]) < canvas.size(0.04, 0.15))
    canvas.fill_by_number(numbers, canvas.paints[1 : pick(canvas.random, [3, 3, 3, 4, PAINTS])])
    canvas.fill(target, canvas.paints[0])
    if canvas.chance(0.6):
        edge = width * math.ceil(canvas.random.uniform(0.3, 0.48) / width)
        canvas.fill(distance > edge, pick(canvas.random, [*canvas.paints[:4]]))
    return center


def blocks(canvas: Canvas) -> Point:
    """Rectangles on a coarse grid, whose edges meet in junctions."""
    cells = canvas.random.integers(4, 17)
    rows, columns = np.floor(canvas.y * cells), np.floor(canvas.x * cells)
    last = pick(canvas.random, [3, 4, PAINTS])
    for number in [*canvas.random.integers(1, last, round(canvas.size(2, 20))), 0]:
        height, width = canvas.random.integers(1, cells // (2 if number else 4) + 2, 2)
        top, left = canvas.random.integers(-cells // 2, cells // 2, 2) - [height // 2, width // 2]
        inside = (top <= rows) & (rows < top + height) & (left <= columns)
        canvas.fill(inside & (columns < left + width), canvas.paints[number])
    return (top + height / 2) / cells, (left + width / 2) / cells


def shapes(canvas: Canvas) -> Point:
    """A heap of shapes, under a target."""
    largest, last = canvas.size(0.1, 0.5), pick(canvas.random, [3, PAINTS])
    for number in canvas.random.integers(1, last, round(canvas.size(1, 14))):
        radius = canvas.size(largest / 3, largest)
        canvas.fill(canvas.shape(canvas.point(0.5), radius), canvas.paints[number])
    center = canvas.point(0.3)
    canvas.fill(canvas.shape(center, canvas.size(0.03, 0.2)), canvas.paints[0])
    return center


def gradient(canvas: Canvas) -> Point:
    """A ramp, a glow, a cusp or a staircase, under a target or a bar."""
    u, v = canvas.axes()
    reach = canvas.size(0.15, 1)
    cusp = np.sign(u) * np.exp(-4 * abs(u) / reach) / 2 + 0.5
    ramps = u / reach + 0.5, u + 0.5, canvas.distance(u, v) / reach, cusp, u / reach % 1
    ramp = np.clip(pick(canvas.random, ramps), 0, 1)
    if canvas.chance(0.35):
        steps = canvas.random.integers(3, 12)
        ramp = np.rint(ramp * steps) / steps
    _shade(canvas, ramp)
    center = canvas.point(pick(canvas.random, [0, 0.35, 0.35]))
    if canvas.chance(0.8):
        radius = canvas.size(0.03, 0.2)
        spot = canvas.shape(center, radius)
        canvas.fill(pick(canvas.random, [spot, spot, abs(v) < radius]), canvas.paints[0])
    return center


def _shade(canvas: Canvas, ramp: Floats) -> None:
    """From one paint to another, evenly in light or in sRGB."""
    first, last = canvas.paints[1:3]
    even = to_linear(np.linspace(from_linear(first), from_linear(last), 256))
    canvas.fill_by_number(ramp * 255, pick(canvas.random, [even, np.linspace(first, last, 256)]))


def veil(canvas: Canvas) -> None:
    """A shadow or a colored film over part of a scene, sharp or soft at its edge."""
    u, v = canvas.axes(canvas.point(0.2), slanted=0.4)
    depth = pick(canvas.random, [u, abs(u), canvas.distance(u, v)])
    edge = pick(canvas.random, [0.005, canvas.size(0.02, 0.4)])
    share = np.clip((canvas.size(0.08, 0.4) - depth) / edge + 0.5, 0, 1)
    paint = pick(canvas.random, [np.zeros(3), canvas.any_paint()])
    canvas.blend(share * canvas.random.uniform(0.3, 0.85), paint)
