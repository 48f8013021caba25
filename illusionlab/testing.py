"""Contract checks for plugins. Call them from your tests with a registered name or a factory.

Each raises AssertionError, or IllusionError where illusionlab itself would refuse the plugin.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from types import SimpleNamespace
from typing import Any

import numpy as np

from illusionlab.api.exhibits import unsearched
from illusionlab.api.plates import PlateLike, load_plate
from illusionlab.color import Floats, to_hex, to_lab
from illusionlab.exports.png import draw, mask_levels
from illusionlab.extensions.hooks import hookimpl
from illusionlab.extensions.registry import Kind, Registry
from illusionlab.observers.protocol import Viewing
from illusionlab.optimization.loop import Search
from illusionlab.optimization.results import Trial
from illusionlab.optimization.settings import Settings
from illusionlab.scoring.objective import Brief, Percepts
from illusionlab.stimuli import snapshot
from illusionlab.stimuli.goal import Goal
from illusionlab.stimuli.plate import Plate
from illusionlab.stimuli.stimulus import Stimulus, square_panel

__all__ = ["check_objective", "check_observer", "check_optimizer", "check_plate"]

Subject = str | Callable[..., Any]


def _require(condition: object, message: str) -> None:
    if not condition:
        raise AssertionError(message)


def _registered(kind: Kind, subject: Subject) -> tuple[Registry, str]:
    registry = Registry()
    if isinstance(subject, str):
        return registry, subject
    hook = hookimpl(lambda: {"under-test": subject})
    registry.add(SimpleNamespace(**{f"register_{kind}s": hook}), "your test")
    return registry, "under-test"


def check_plate(plate: PlateLike | Callable[..., Plate], **options: Any) -> None:
    """It has palettes in its bounds, can be saved, and keeps its targets' colors in all views."""
    loaded = plate(**options) if callable(plate) else load_plate(plate, plate_options=options)
    copy = snapshot.unpack(snapshot.pack(loaded))
    _require(snapshot.alike(copy, snapshot.to_json(loaded)), "it changes when saved and loaded")
    card = unsearched(loaded).cards[0]
    _require(
        card.same or loaded.goal.aim == "match",
        "its targets differ as drawn, but its goal is no match",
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
    registry, name = _registered("objective", objective)
    for targets in ("a", "b"), ("a", "b", "c"):
        judge = registry.objective(name, Brief(Goal("differ", targets)), options)
        _require(judge.aim in ("differ", "match", "steady"), f"its aim is {judge.aim!r}")
        labs = to_lab(np.random.default_rng(0).random((3, 16, len(targets), 3)))
        before, values = labs.copy(), judge(Percepts(labs[0], labs[1], labs[2]))
        _require(np.isfinite(values).all(), "it gives values that are not finite")
        _require((labs == before).all(), "it changes the percepts")
        alone = [judge(Percepts(*labs[:, [row]]))[0] for row in range(16)]
        _require(np.allclose(values, alone), "a palette's value depends on the others in its batch")


def check_optimizer(optimizer: Subject, budget: int = 16, **options: Any) -> None:
    """It stays in the cube, follows its seed, takes batches, resumes, and outlives failures."""
    registry, name = _registered("optimizer", optimizer)
    plate = load_plate("simultaneous-contrast")
    settings = Settings(
        observer="surround", optimizer=name, optimizer_options=options, budget=budget
    )

    def run(done: Sequence[Trial] = (), **changes: Any) -> list[Trial]:
        return [*done, *Search(plate, replace(settings, **changes), registry).trials(done)]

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
    registry, name = _registered("observer", observer)
    viewer = registry.observer(Viewing(observer=name, observer_options=options))
    colors = np.random.default_rng(0).integers(256, size=(3, 2, 3), dtype=np.uint8)
    before, stimuli = colors.copy(), [Stimulus(square_panel(), pair) for pair in colors]

    def read(batch: Sequence[Stimulus]) -> Floats:
        return np.array([reading.rgb for reading in viewer.observe(batch, 2)])

    together = read(stimuli)
    _require(np.isfinite(together).all(), "it gives readings that are not finite")
    _require(np.abs(together).max() < 10, "its readings must be on a scale of 0 to 1, not 0 to 255")
    _require((colors == before).all(), "it changes the stimuli")
    _require(
        np.allclose(read(stimuli[:0:-1]), together[:0:-1], atol=0.01),
        "a reading depends on its batch",
    )
