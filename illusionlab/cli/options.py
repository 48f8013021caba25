"""Options that several commands share. One that is not given reaches the API as None."""

import logging
from collections.abc import Callable, Mapping, Sequence
from typing import Any, get_args

import click

from illusionlab.api.defaults import PAPER
from illusionlab.errors import IllusionError
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.observers.settings import (
    DEPTH,
    GLANCE_STEPS,
    READOUT,
    STEPS,
    Precision,
    Readout,
    Way,
)
from illusionlab.optimization.settings import BUDGET, GENERATIONS, WIDE_BATCH, Bounds, Strategy
from illusionlab.scoring.settings import Criteria, Metric
from illusionlab.stimuli.angles import DEGREES, DISTANCE
from illusionlab.stimuli.goal import Goal

Decorator = Callable[[Any], Any]
DEBUG = "illusionlab.debug"


def pairs(
    context: click.Context, parameter: click.Parameter, values: Sequence[str]
) -> dict[str, str] | None:
    found: dict[str, str] = {}
    for value in values:
        name, equals, rest = (part.strip() for part in value.partition("="))
        if not (name and equals and rest):
            raise IllusionError(f"expected {(parameter.metavar or '').strip('[].')}, not {value!r}")
        if name in found:
            raise IllusionError(f"{name!r} is given twice")
        found[name] = rest
    return found or None


def group(*decorators: Decorator) -> Decorator:
    def apply(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return apply


def assignments(flag: str, name: str, help: str, metavar: str = "NAME=VALUE") -> Decorator:
    return click.option(flag, name, multiple=True, metavar=metavar, callback=pairs, help=help)


def choice(*values: str) -> click.Choice[str]:
    return click.Choice(values, case_sensitive=False)


def _start_debugging(context: click.Context, parameter: click.Parameter, wanted: bool) -> None:
    if wanted:
        context.meta[DEBUG] = True
        logging.getLogger("illusionlab").setLevel(logging.DEBUG)


debug = click.option(
    "--debug",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_start_debugging,
    help="Show the traceback of any failure.",
)


def stating(default: object, help: str = "") -> str:
    """Help that ends in a default. The option itself has none, so that the API's serves."""
    return (
        f"{help}  [{default:g}]".strip()
        if isinstance(default, float)
        else f"{help}  [{default}]".strip()
    )


def given(arguments: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in arguments.items() if value is not None}


colors = click.argument("colors", nargs=-1, metavar="[SLOT=COLOR]...", callback=pairs)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force = click.option("--force", is_flag=True, help="Replace a file that is in the way.")
linear = click.option(
    "--linear/--no-linear", default=None, help="An array holds linear light.  [if gray fractions]"
)
paper = click.option("--paper", type=choice("a4", "letter"), help=stating(PAPER, "For a PDF."))
plate_options = assignments("--with", "plate_options", "An option or a parameter of the plate.")
metric = click.option("--metric", type=choice(*get_args(Metric)), help=stating(Criteria.metric))
seed = click.option("--seed", type=int, help=stating(Strategy.seed))

how_viewed = group(
    assignments("--observer-option", "observer_options", "An option of the observer."),
    click.option(
        "--degrees",
        type=float,
        metavar="W",
        help=stating(f"the plate's own, or {DEGREES:g}", "The whole width, in visual angle."),
    ),
    click.option("--width-cm", type=float, help="The width as shown, in place of --degrees."),
    click.option(
        "--distance-cm", type=float, help=stating(DISTANCE, "From the eye, with --width-cm.")
    ),
    click.option("--model", metavar="ID_OR_DIR", help="A hub id, sd15, or a diffusers folder."),
    click.option("--prompt", help="For Stable Diffusion.  [empty]"),
    click.option("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps.  [the best present]"),
    click.option(
        "--precision",
        type=choice(*get_args(Precision)),
        help="[fp16 on CUDA; bf16 on a CPU that has it]",
    ),
    click.option("--readout", type=choice(*get_args(Readout)), help=stating(READOUT)),
    click.option("--reading", type=choice(*get_args(Way)), help="[glances; with --gain, panels]"),
    click.option("--depth", type=int, help=stating(DEPTH, "The timestep to invert to.")),
    click.option(
        "--steps", type=int, help=stating(f"{GLANCE_STEPS}; for panels {STEPS}", "Inversion steps.")
    ),
    click.option(
        "--gain", type=float, help="Scale raw shifts by this alone, without the calibration."
    ),
    click.option("--calibration", metavar="FILE", help="A file that calibrate wrote."),
)
viewing = group(
    click.option(
        "--observer",
        metavar="NAME",
        help=stating(DEFAULTS.observer, "Who looks: a name, or a distilled file."),
    ),
    how_viewed,
)
judging = group(
    click.option("--objective", metavar="NAME", help="[the one that the plate's goal calls for]"),
    assignments("--objective-option", "objective_options", "An option of the objective."),
    click.option(
        "--either-way",
        is_flag=True,
        default=None,
        help="Count drift against the way people see it, too.",
    ),
    click.option(
        "--recipe", type=choice(*DEFAULTS.recipes), help="The method of the original post."
    ),
    metric,
)
scoring = group(judging, viewing)
start = click.option(
    "--start",
    metavar="FILE",
    help=stating(Strategy.start, "A distilled observer to start from, or none."),
)
papers = click.option("--papers", metavar="FILE", help="Swatches that every open slot is cut from.")
space = group(
    assignments("--fix", "fix", "Hold a slot at one color.", "SLOT=COLOR"),
    assignments("--from", "choose", "Choose a slot from a swatch file.", "SLOT=FILE"),
    papers,
    assignments("--bound", "bound", "A slot's hue, chroma or lightness.", "SLOT.hue=FROM:TO"),
    plate_options,
    click.option(
        "--tolerance",
        type=float,
        help=stating(Goal.tolerance, "The largest drift that is a match, or steady."),
    ),
    click.option(
        "--min-lightness", type=float, help=stating(Bounds.min_lightness, "Of free colors.")
    ),
    click.option("--max-chroma", type=float, help=stating(Bounds.max_chroma, "Of free colors.")),
    click.option(
        "--gap",
        type=float,
        help=stating(Bounds.gap, "The least CIEDE2000 from a target to its ground."),
    ),
)
searching = group(
    click.option("--out", metavar="DIR", help="A new folder for the run.  [under runs/]"),
    click.option("--resume", metavar="DIR", help="Continue this run; --budget may be raised."),
    click.option(
        "--budget",
        type=int,
        help=stating(
            f"until it converges, or {BUDGET}; on a GPU {GENERATIONS * WIDE_BATCH}",
            "How many palettes to try.",
        ),
    ),
    space,
    click.option(
        "--batch", type=int, help="Palettes to ask for at once.  [the optimizer's choice]"
    ),
)
cluster = group(
    click.option("--workers", type=int, metavar="N", help="Start a local Dask cluster."),
    click.option("--scheduler", metavar="ADDRESS", help="Join a running Dask cluster."),
)
