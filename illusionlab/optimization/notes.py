"""What a reader must know about a result, beside its verdict."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any

from illusionlab.optimization.loop import Search
from illusionlab.optimization.space.limits import pressed
from illusionlab.optimization.trials import Trial
from illusionlab.scoring.scores import Score

_STRAYED = (
    "The optimizer has changed since this run began, so it did not go on as an unbroken run "
    "would. Every figure is still as measured."
)


def on_method(search: Search, best: Score, found: bool, recipe: Mapping[str, Any]) -> Iterator[str]:
    """`recipe` holds the settings of the one that the search named, if it named one."""
    if recipe:
        used = search.setup.to_json()
        changed = [name for name, value in recipe.items() if used[name] != value]
        exception = f", except for {', '.join(changed)}" if changed else ""
        yield f"Recipe '{used['recipe']}': the post's method as published{exception}."
    if found and search.objective.aim != "steady" and best.warning:
        yield best.warning
    if best.estimate:
        yield "These figures are estimates from a distilled observer, not from the model."


def on_bounds(search: Search, best: Score, automatic: Collection[str]) -> Iterator[str]:
    """The bounds that the user did not choose, and that this palette has run into."""
    bounds = search.space.bounds
    for name, slots in pressed(search.space.plate, bounds, best.colors).items():
        if slots and name in automatic:
            yield (
                f"A default bound held back {' and '.join(slots)}: "
                f"try a {'higher' if name == 'max_chroma' else 'lower'} "
                f"--{name.replace('_', '-')} than {getattr(bounds, name):g}."
            )


def on_course(
    search: Search, trials: Sequence[Trial], interrupted: bool, earlier: Sequence[str]
) -> Iterator[str]:
    """`earlier` are the run's notes before a resume, which replays nothing if nothing is left."""
    if errors := [trial.error for trial in trials if trial.error]:
        # Not the error itself, which may name folders, since notes go onto pages.
        yield f"{len(errors)} of {len(trials)} trials failed. Each trial's record has its error."
    if interrupted:
        yield f"Stopped after {len(trials)} of {search.length} palettes."
    elif search.converged:
        yield f"It converged after {len(trials)} palettes. With a --budget it would go on."
    elif search.length < search.budget:
        yield f"All {search.length} palettes that the lists allow were tried."
    if 2 * (distinct := len({tuple(trial.colors.values()) for trial in trials})) < len(trials):
        yield f"The optimizer repeated itself: only {distinct} of its palettes differ."
    if search.strayed or _STRAYED in earlier:
        yield _STRAYED
