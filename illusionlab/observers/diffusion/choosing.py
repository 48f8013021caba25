"""Which reading the settings call for: glances, unless one of them holds only for panels."""

import logging
from contextlib import suppress
from pathlib import Path

from illusionlab.errors import IllusionError
from illusionlab.files import read_record, reading
from illusionlab.observers.identity import Identity
from illusionlab.observers.settings import Inversion, Viewing, Way


def choose_reading(viewing: Viewing, inversion: Inversion, overview: bool | None) -> Way:
    if inversion.reading == "glances" and (viewing.gain is not None or overview is not None):
        setting = "the option overview" if viewing.gain is None else "--gain"
        raise IllusionError(f"{setting} goes with --reading panels, not with glances")
    if inversion.reading:
        return inversion.reading
    if viewing.gain is not None:
        return "panels"
    if overview is not None:
        cause = "the option overview is given"
    elif viewing.calibration and _fitted_for_panels(Path(viewing.calibration)):
        cause = "the calibration was fitted for them"
    else:
        return "glances"
    logging.getLogger(__name__).warning("reading by panels, whatever their size, since %s", cause)
    return "panels"


def _fitted_for_panels(path: Path) -> bool:
    # What is wrong with a file is said where its calibration is loaded.
    with suppress(IllusionError), reading(path):
        model = Identity.from_json(read_record(path)["for"]).model
        return model is not None and model.reading == "panels"
    return False
