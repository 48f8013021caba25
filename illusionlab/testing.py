"""Contract checks for plugins. Call them from your tests with a registered name or a factory.

Each raises AssertionError, or IllusionError where illusionlab itself would refuse the plugin.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from illusionlab.api.exhibits import unsearched
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.api.request import Request
from illusionlab.color import Floats, to_hex, to_lab
from illusionlab.exports.png import draw, mask_levels
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.optimization.loop import Search
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.objective import Brief, Percepts
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.goal import Goal
from illusionlab.stimuli.stimulus import Stimulus, square_panel

__all__ = ["check_objective", "check_observer", "check_optimizer", "check_plate"]

Subject = str | Callable[..., Any]


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def check_plate(plate: PlateLike, **options: Any) -> None:
    """It has palettes in its bounds, can be saved, and keeps its targets' colors in all views."""
    loaded = load_plate(plate, plate_options=options)
    copy = snapshot.unpack(snapshot.pack(loaded))
    _require(snapshot.alike(copy, loaded), "it changes when saved and loaded")
    card = unsearched(loaded).cards[0]
    _require(
        card.same or any(goal.aim != "differ" for goal in loaded.goals),
        "its targets differ as drawn, but its goal is that they seem to",
    )
    for artwork in card.artwork("plate"), card.artwork("revealed"), *card.showpiece():
        pixels, mask = draw(artwork, height=288, targets=loaded.targets)
        for target, level in mask_levels(loaded.targets).items():
            colors = set(map(to_hex, np.unique(pixels[mask == level], axis=0)))
            _require(
                colors == {card.shown[target]},
                f"target {target!r} is drawn in {colors or 'nothing'}",
            )


def check_objective(objective: Subject, **options: Any) -> None:
    """It gives each palette one finite number, whatever else is in the batch."""
    request = Request.of({"objective": objective}, ["objective"])
    entry = request.entry("objective", str(objective), options)
    for targets in ("a", "b"), ("a", "b", "c"):
        judge = entry.objective(Brief(Goal("differ", targets)))
        _require(judge.aim in ("differ", "match", "steady"), f"its aim is {judge.aim!r}")
        labs = to_lab(np.random.default_rng(0).random((3, 16, len(targets), 3)))
        before, values = labs.copy(), judge(Percepts(labs[0], labs[1], labs[2]))
        _require(np.isfinite(values).all(), "it gives values that are not finite")
        _require((labs == before).all(), "it changes the percepts")
        alone = [judge(Percepts(*labs[:, [row]]))[0] for row in range(16)]
        _require(np.allclose(values, alone), "a palette's value depends on the others in its batch")


def check_optimizer(optimizer: Subject, budget: int = 16, **options: Any) -> None:
    """It stays in the cube, follows its seed, takes batches, resumes, and outlives failures."""
    plate = load_plate(DEFAULTS.plain_plate)
    keywords = {"optimizer": optimizer, "optimizer_options": options, "budget": budget}
    keywords["observer"] = DEFAULTS.quick_observer

    def run(done: Sequence[Trial] = (), **changes: Any) -> list[Trial]:
        request = Request.of(keywords | changes, [*keywords, *changes])
        return [*done, *Search(request.plan(plate)).trials(done)]

    trials = run()
    _require(run(trials[: budget // 2 + 1]) == trials, "the same seed and trials give other points")
    _require(run(seed=1, budget=4) != trials[:4], "it ignores the seed")
    run(batch=2, budget=4)
    failed = [
        replace(t, score=None, error="a test") if t.index % 3 == 0 else t for t in trials[:-2]
    ]
    run(failed)


def check_observer(observer: Subject, **options: Any) -> None:
    """It gives each stimulus a finite reading, the same every time and in any batch."""
    keywords = {"observer": observer, "observer_options": options}
    request = Request.of(keywords, keywords)
    viewing = request.settings.viewing
    entry = request.entry("observer", viewing.observer, options)
    opened = entry.observer(viewing, request.settings.inversion)
    colors = np.random.default_rng(0).integers(256, size=(3, 2, 3), dtype=np.uint8)
    before, stimuli = colors.copy(), [Stimulus(square_panel(), pair) for pair in colors]

    def read(batch: Sequence[Stimulus]) -> Floats:
        return np.array([reading.rgb for reading in opened.observe(batch, 2)])

    together = read(stimuli)
    _require(np.isfinite(together).all(), "it gives readings that are not finite")
    _require(np.abs(together).max() < 10, "its readings must be on a scale of 0 to 1, not 0 to 255")
    _require((colors == before).all(), "it changes the stimuli")
    _require(
        np.allclose(read(stimuli[:0:-1]), together[:0:-1], atol=0.01),
        "a reading depends on its batch",
    )
