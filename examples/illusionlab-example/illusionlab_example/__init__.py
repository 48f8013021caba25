"""A plate generator, a plate file, an objective, an optimizer and an observer for illusionlab."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from illusionlab import kit
from illusionlab.color import Floats


def bullseyes(rings: int = 2) -> kit.Plate:
    """One disc color at the center of two sets of rings."""

    def panel(side: str) -> kit.Panel:
        shapes = [kit.Shape(kit.Rect(0, 0, 32, 32), "#808080")]
        for ring in range(rings, 0, -1):
            radius = 4 + 12 * ring / rings
            shapes.append(
                kit.Shape(kit.Ellipse(16, 16, radius, radius), side if ring % 2 else "#808080")
            )
        shapes.append(kit.Shape(kit.Ellipse(16, 16, 4, 4), "center", target=side))
        return kit.Panel(32, 32, tuple(shapes))

    return kit.Plate(
        name="bullseyes",
        description="One disc color at the center of two sets of rings.",
        slots={"center": kit.Free(), "left": kit.Free(), "right": kit.Free()},
        panels=(panel("left"), panel("right")),
        inducers={"left": "left", "right": "right"},
        goal=kit.Goal("differ", ("left", "right")),
    )


class LightnessOnly(kit.Objective):
    """Make the targets differ in lightness, but not in hue or chroma."""

    def __init__(self, brief: kit.Brief, penalty: float = 1.0) -> None:
        self._penalty = penalty

    def __call__(self, percepts: kit.Percepts) -> Floats:
        difference = np.subtract(*kit.pairs(percepts.seen))
        color = np.linalg.norm(difference[..., 1:], axis=-1)
        return np.asarray((np.abs(difference[..., 0]) - self._penalty * color).min(axis=1))


class Optuna(kit.Optimizer):
    """One of Optuna's samplers, as in optuna:TPE or optuna:GP."""

    def __init__(self, problem: kit.Problem, variant: str = "TPE") -> None:
        import optuna

        optuna.logging.set_verbosity(optuna.logging.ERROR)
        if not (sampler := getattr(optuna.samplers, f"{variant}Sampler", None)):
            raise kit.IllusionError(f"Optuna has no {variant}Sampler")
        self._study = optuna.create_study(direction="maximize", sampler=sampler(seed=problem.seed))
        unit = optuna.distributions.FloatDistribution(0, 1)
        self._space: dict[str, Any] = {f"x{axis}": unit for axis in range(problem.dimensions)}
        self._failed = optuna.trial.TrialState.FAIL

    def ask(self, count: int) -> Floats:
        self._asked = [self._study.ask(self._space) for _ in range(count)]
        return np.array([[asked.params[name] for name in self._space] for asked in self._asked])

    def tell(self, trials: Sequence[kit.Trial]) -> None:
        for asked, trial in zip(self._asked, trials, strict=True):
            if trial.score:
                self._study.tell(asked, trial.score.value)
            else:
                self._study.tell(asked, state=self._failed)


class GrayWorld(kit.Observer):
    """Discounts the mean color of the whole panel."""

    def __init__(self, viewing: kit.Viewing, share: float = 0.25) -> None:
        self._share = share

    def observe(self, stimuli: Sequence[kit.Stimulus], steps: int) -> list[kit.Reading]:
        readings = []
        for stimulus in stimuli:
            pixels, masks = stimulus.draw()
            cast = pixels.mean(axis=(0, 1)) / 255 - 0.5
            targets = np.array([pixels[mask].mean(axis=0) for mask in masks]) / 255
            readings.append(kit.Reading(targets - self._share * cast))
        return readings


@kit.hookimpl
def register_plates() -> dict[str, Callable[..., kit.Plate] | Path]:
    return {
        "bullseyes": bullseyes,
        "gray-bullseyes": Path(__file__).with_name("gray-bullseyes.yaml"),
    }


@kit.hookimpl
def register_objectives() -> dict[str, Callable[..., kit.Objective]]:
    return {"lightness-only": LightnessOnly}


@kit.hookimpl
def register_optimizers() -> dict[str, Callable[..., kit.Optimizer]]:
    return {"optuna": Optuna}


@kit.hookimpl
def register_observers() -> dict[str, Callable[..., kit.Observer]]:
    return {"gray-world": GrayWorld}
