"""Scores from the observer that needs no model, for palettes that nobody has searched."""

from dataclasses import replace
from functools import cache

from illusionlab.api.request import Request
from illusionlab.exports.card import Card
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.calibrated import CalibratedObserver
from illusionlab.scoring.evaluator import Evaluator
from illusionlab.scoring.scores import Score
from illusionlab.stimuli.plate import Plate


@cache
def _live() -> tuple[Request, CalibratedObserver]:
    request = Request.of({"observer": DEFAULTS.live_observer}, ["observer"])
    return request, request.observer()()


def estimator(plate: Plate) -> Evaluator:
    request, observer = _live()
    return Evaluator(plate, observer, request.objective(plate)(), request.settings.criteria.metric)


def with_estimate(card: Card) -> Card:
    """For an answer key, which had better say nothing than what people do not see."""
    if card.score or not card.plate.goals:
        return card
    (score,) = estimator(card.plate).score(card.plate.palette(card.colors))
    return replace(card, score=score) if isinstance(score, Score) and not score.warning else card
