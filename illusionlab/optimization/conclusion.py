"""From a search's trials to its result: the finalists, the verdict and the notes."""

import logging
from collections.abc import Mapping, Sequence
from typing import Any

from illusionlab.errors import IllusionError
from illusionlab.optimization import notes
from illusionlab.optimization.finalists import finalists
from illusionlab.optimization.folder import RESULT, RunFolder
from illusionlab.optimization.loop import Search
from illusionlab.optimization.records import SearchRecord
from illusionlab.optimization.results import Result
from illusionlab.optimization.trials import Trial
from illusionlab.optimization.verdict import Standard
from illusionlab.scoring.scores import NOTICEABLE

_log = logging.getLogger(__name__)


def conclude(
    search: Search,
    record: SearchRecord,
    trials: Sequence[Trial],
    folder: RunFolder,
    recipe: Mapping[str, Any],
    interrupted: bool,
) -> Result:
    plate, aim = search.space.plate, search.objective.aim
    standard = Standard.of(plate, search.objective, search.setup.settings.criteria, trials)
    best = finalists(search, trials, standard, folder.finalists(plate), interrupted)
    errors = [trial.error for trial in trials if trial.error]
    if not best:
        raise IllusionError(f"every trial failed: {errors[0] if errors else 'at full steps'}")
    if errors:
        _log.warning("The first trial to fail: %s", errors[0])
    objection = standard.objection(best[0])
    said = [objection] if objection else []
    short = objection or (aim == "steady" and best[0].drift >= NOTICEABLE)
    if short and not standard.leans_against:
        said += notes.on_bounds(search, best[0], record.origin.automatic)
    said += notes.on_method(search, best[0], not objection, recipe)
    said += notes.on_course(search, trials, interrupted, folder.read_notes())
    result = Result(
        plate=plate,
        aim=aim,
        record=record,
        palettes=tuple(best),
        found=not objection,
        notes=tuple(said),
        interrupted=interrupted,
        trials=tuple(trials),
    )
    folder.write(RESULT, result.to_json())
    return result
