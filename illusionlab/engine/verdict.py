"""Whether a search found an illusion, and what a reader must know about its result."""

from collections.abc import Sequence
from statistics import median

from illusionlab.drawing.plate import Aim, Plate
from illusionlab.engine.finalists import is_match
from illusionlab.engine.settings import RECIPES, Scoring
from illusionlab.results import Score, Trial

OPENING = 8
"""The first trials are close to a random sample, so they show which way the observer leans."""


def objection(
    plate: Plate, aim: Aim, scoring: Scoring, best: Score, trials: Sequence[Trial]
) -> str | None:
    """Why the best palette is no find, if it is not."""
    if aim == "steady":
        return None
    opening = [trial.score.agreement for trial in trials if trial.score][:OPENING]
    leans_against = len(opening) == OPENING and median(opening) < 0
    if not scoring.either_way and (leans_against or (aim == "differ" and best.agreement <= 0)):
        return (
            f"No {'match' if aim == 'match' else 'illusion'} was found: "
            f"people see {plate.direction} in this plate, "
            "and this observer does not shift its targets that way."
        )
    if aim == "match":
        if is_match(best, plate.goal):
            return None
        return (
            f"No match was found: the best pair is {best.physical:.1f} apart as drawn and "
            f"{best.drift:.1f} as seen, and a match must bring more than {plate.goal.tolerance:g} "
            "down to that or less."
        )
    if plate.goal.wish and best.value <= (best.control or 0):
        return f"No illusion was found: no palette made {plate.goal.targets[0]} {plate.goal.wish}."
    # A third party's objective has a scale of its own, but drift is always drift.
    gained = best.drift - (0 if scoring.metric == "latent-l2" else best.physical)
    if scoring.objective in (None, "maximize-drift"):
        gained = min(gained, best.value)
    if not plate.goal.wish and gained <= (best.control or 0):
        return (
            f"No illusion was found: the best drift that counts, {gained:.2f}, is no larger than "
            f"the {best.control or 0:.2f} that equal surrounds give."
        )
    return None


def caveats(aim: Aim, scoring: Scoring, best: Score) -> list[str]:
    notes = []
    if scoring.recipe:
        changed = [
            name
            for name, value in RECIPES[scoring.recipe].items()
            if getattr(scoring, name, value) != value
        ]
        exception = f", except for {', '.join(changed)}" if changed else ""
        notes.append(f"Recipe '{scoring.recipe}': the post's method as published{exception}.")
    if aim != "steady" and best.agreement < 0:
        notes.append("This drift runs against the direction that people see.")
    if best.estimate:
        notes.append("These figures are estimates from a distilled observer, not from the model.")
    return notes
