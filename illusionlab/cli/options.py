"""Options that several commands share. One that is not given reaches the API as None."""

import logging
from collections.abc import Callable, Sequence
from typing import Any

import click

from illusionlab.errors import IllusionError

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
colors = click.argument("colors", nargs=-1, metavar="[SLOT=COLOR]...", callback=pairs)
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
force = click.option("--force", is_flag=True, help="Replace a file that is in the way.")
paper = click.option("--paper", type=choice("a4", "letter"), default="a4", help="For a PDF.  [a4]")
plate_options = assignments("--with", "plate_options", "An option of the plate's generator.")

viewing = group(
    click.option(
        "--observer", metavar="NAME", help="Who looks: a name, or a distilled file.  [diffusion]"
    ),
    assignments("--observer-option", "observer_options", "An option of the observer."),
    click.option("--model", metavar="ID_OR_DIR", help="A hub id, sd15, or a diffusers folder."),
    click.option("--prompt", help="For Stable Diffusion.  [empty]"),
    click.option("--device", metavar="NAME", help="cpu, cuda, cuda:N or mps.  [the best present]"),
    click.option(
        "--precision", type=choice("fp32", "fp16", "bf16"), help="[fp16 on CUDA, else fp32]"
    ),
    click.option("--readout", type=choice("latent", "x0"), help="[latent]"),
    click.option("--depth", type=int, help="The timestep to invert to.  [300]"),
    click.option("--steps", type=int, help="Inversion steps.  [15]"),
    click.option(
        "--gain", type=float, help="Scale raw shifts by this alone, without the calibration."
    ),
    click.option("--calibration", metavar="FILE", help="A file that calibrate wrote."),
    click.option("--metric", type=choice("din99", "ciede2000", "latent-l2"), help="[din99]"),
)
scoring = group(
    click.option("--objective", metavar="NAME", help="[the one that the plate's goal calls for]"),
    assignments("--objective-option", "objective_options", "An option of the objective."),
    click.option(
        "--either-way",
        is_flag=True,
        default=None,
        help="Count drift against the way people see it, too.",
    ),
    click.option("--recipe", type=choice("original"), help="The method of the original post."),
    viewing,
)
searching = group(
    click.option("--out", metavar="DIR", help="A new folder for the run.  [under runs/]"),
    click.option("--resume", metavar="DIR", help="Continue this run; --budget may be raised."),
    click.option("--budget", type=int, help="How many palettes to try.  [32; up to 128 on a GPU]"),
    assignments("--fix", "fix", "Hold a slot at one color.", "SLOT=COLOR"),
    assignments("--from", "choose", "Choose a slot from a swatch file.", "SLOT=FILE"),
    plate_options,
    click.option(
        "--tolerance", type=float, help="The largest drift that is a match, or steady.  [2]"
    ),
    click.option("--min-lightness", type=float, help="Of free colors.  [20]"),
    click.option("--max-chroma", type=float, help="Of free colors.  [60]"),
    click.option(
        "--gap", type=float, help="The least CIEDE2000 from a target to its ground.  [12]"
    ),
    click.option(
        "--batch", type=int, help="Palettes to ask for at once.  [the optimizer's choice]"
    ),
)
cluster = group(
    click.option("--workers", type=int, metavar="N", help="Start a local Dask cluster."),
    click.option("--scheduler", metavar="ADDRESS", help="Join a running Dask cluster."),
)
