"""What a plate's "value" is, in plain words."""

from typing import cast

from illusionlab.exports import words
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.scoring.settings import Criteria
from illusionlab.stimuli.goal import Aim, Goal
from illusionlab.stimuli.plate import Plate

_UNITS = {
    "din99": "Distances are in DIN99, in which about 1 can just be noticed.",
    "ciede2000": "Distances are in CIEDE2000, in which about 1 can just be noticed.",
    "latent-l2": "Distances are between the model's latents, which say nothing of what is noticed.",
}


def meaning(plate: Plate, criteria: Criteria) -> str:
    aims: dict[str | None, Aim] = {n: cast(Aim, aim) for aim, n in DEFAULTS.objectives.items()}
    if (name := criteria.objective) and name not in aims:
        return f"A palette's value is the number that the objective {name} gives it."
    aim = aims.get(name)
    parts = dict.fromkeys(_value(goal, aim or goal.aim, criteria) for goal in plate.goals)
    mean = "the mean over the goals of " * (len(plate.goals) > 1)
    value = f"A palette's value is {mean}{'; and of '.join(parts)}."
    return f"{words.goal(plate, aim)} {value} {_UNITS[criteria.metric]}"


def _value(goal: Goal, aim: Aim, criteria: Criteria) -> str:
    if aim == "steady":
        return "minus the drift, less a penalty for grounds that are alike, so 0 is perfect"
    if aim == "match":
        return "how far apart they are drawn, less a penalty for any drift past that limit"
    gained = f"how much {goal.wish} it seems" if goal.wish else "the drift that the surrounds add"
    return gained + ", less any shift against the way that people see it" * (
        not criteria.either_way
    )
