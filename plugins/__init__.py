"""The built-in plugins, registered as any others are."""

from collections.abc import Callable

from illusionlab.kit import Objective, Observer, Optimizer, Plate, diffusion_observer, hookimpl

from . import (
    checker_shadow,
    composite,
    confetti_spheres,
    contrast,
    lettering,
    lit_cubes,
    objectives,
    observers,
    optimizers,
    photograph,
)


@hookimpl
def register_plates() -> dict[str, Callable[..., Plate]]:
    return {
        "simultaneous-contrast": contrast.simultaneous_contrast,
        "one-looks-like-two": contrast.one_looks_like_two,
        "two-look-like-one": contrast.two_look_like_one,
        "checker-shadow": checker_shadow.checker_shadow,
        "lit-cubes": lit_cubes.lit_cubes,
        "confetti-spheres": confetti_spheres.confetti_spheres,
        "lettering": lettering.lettering,
        "photograph": photograph.photograph,
    }


@hookimpl
def register_objectives() -> dict[str, Callable[..., Objective]]:
    return {
        "maximize-drift": objectives.MaximizeDrift,
        "minimize-drift": objectives.MinimizeDrift,
        "match": objectives.Match,
    }


@hookimpl
def register_optimizers() -> dict[str, Callable[..., Optimizer]]:
    return {
        "composite": composite.Composite,
        "gp": optimizers.GaussianProcess,
        "cma-es": optimizers.cma_es,
        "nevergrad": optimizers.any_nevergrad,
        "random": optimizers.Random,
    }


@hookimpl
def register_observers() -> dict[str, Callable[..., Observer]]:
    return {
        "diffusion": diffusion_observer,
        "instant": observers.instant,
        "distilled": observers.distilled,
        "center-surround": observers.CenterSurround,
        "surround": observers.Surround,
        "none": observers.Veridical,
    }
