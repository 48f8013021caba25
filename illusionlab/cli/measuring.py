"""The commands that measure palettes, and observers against people."""

from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.options import given, stating
from illusionlab.cli.terminal import headline, print_json, print_table, progress_bar, say, swatches

if TYPE_CHECKING:
    from illusionlab.experiments.people.report import Report


@click.command()
@click.argument("plate", metavar="PLATE_OR_IMAGE")
@options.colors
@click.option("--palettes", metavar="FILE.csv", help="Many palettes, with a column per slot.")
@options.papers
@options.plate_options
@click.option("--mask", metavar="FILE", help="An image's targets, one flat color each.")
@click.option("--size", type=int, help="Reduce an image's shorter side to this many pixels.")
@click.option("--plot", metavar="FILE", help="Plot each target's drift against the timestep.")
@options.scoring
@options.as_json
@options.force
def score(as_json: bool, **arguments: Any) -> None:
    """Measure how far the targets drift in given colors, or in an image."""
    from illusionlab.exports.words import explain
    from illusionlab.scoring.scores import Failure

    with progress_bar("Scoring") as update:
        scored: Any = illusionlab.score(progress=update, **arguments)
    many = isinstance(scored, list)
    for number, each in enumerate(scored if many else [scored], start=1):
        if not isinstance(each, Failure) and each.warning:
            say(f"Row {number}: " * many + each.warning)
    if as_json:
        print_json([each.to_json() for each in scored] if many else scored.to_json())
        return
    for each in scored if many else [scored]:
        said = (
            f"failed: {each.error}"
            if isinstance(each, Failure)
            else f"{headline(each)}, CIEDE2000 {each.ciede2000:.2f}"
        )
        click.echo(f"{said} {swatches(each.colors)}")
    if not many:
        for name, sentence in explain(scored).items():
            click.echo(f"  {name}: {sentence}")
    if arguments["papers"]:
        place = scored.standing
        about = "" if place.exact else "about "
        click.echo(f"It ranks {about}{place.rank:,} of the {place.of:,} that the papers allow.")
        if better := place.swapped:
            swap = swatches({place.swap: better.colors[place.swap]}).strip()
            click.echo(f"The swap that helps most is {swap}: {headline(better)}.")
        else:
            click.echo("No one swap helps.")


@click.command()
@click.argument("plate")
@options.colors
@click.option("--out", default="drift-map.png", metavar="FILE", show_default=True)
@click.option("--slot", help="The ground to vary.  [the first that is left open]")
@click.option(
    "--chroma", type=float, help=stating(defaults.CHROMA, "Of that ground, as far as sRGB allows.")
)
@options.papers
@options.plate_options
@options.metric
@options.viewing
@options.force
def explain(colors: dict[str, str] | None, **arguments: Any) -> None:
    """Map drift over a ground's hue and lightness, for a given patch."""
    with progress_bar("Mapping") as update:
        found = illusionlab.explain(colors=colors or {}, progress=update, **given(arguments))
    click.echo("\n".join(found.sentences))
    say(f"Wrote {arguments['out']}")


def _print_report(report: "Report", as_json: bool) -> None:
    for note in report.notes:
        say(note)
    if as_json:
        print_json(report.to_json())
        return
    above = [None, *(row.data for row in report.rows)]
    rows = [
        (
            "" if row.data == previous else row.data,
            row.observer,
            row.count,
            row.correlation,
            "-" if row.rms.value is None else f"{row.rms} {row.unit}",
            row.directions,
        )
        for row, previous in zip(report.rows, above, strict=False)
    ]
    print_table(["data", "observer", "n", "correlation", "RMS error", "directions right"], rows)


@click.command()
@click.argument("data")
@click.option("--plot", metavar="FILE", help="Plot predicted against measured.")
@click.option(
    "--cell",
    "cells",
    type=int,
    multiple=True,
    help="Pixels a cell, for grids: a row for each.",
)
@options.viewing
@options.as_json
@options.force
def validate(as_json: bool, **arguments: Any) -> None:
    """Score an observer against people's judgments, in a file or a folder."""
    with progress_bar("Reading") as update:
        report = illusionlab.validate(progress=update, **arguments)
    _print_report(report, as_json)


@click.command()
@click.argument("data")
@click.option("--out", default="calibration.json", metavar="FILE", show_default=True)
@click.option(
    "--fit",
    multiple=True,
    type=options.choice("gain", "knee", "sideways", "fade"),
    help=stating("for a diffusion model, gain and knee", "What to fit."),
)
@options.viewing
@options.as_json
@options.force
def calibrate(as_json: bool, **arguments: Any) -> None:
    """Fit an observer's calibration to people's matches."""
    with progress_bar("Reading") as update:
        report = illusionlab.calibrate(progress=update, **arguments)
    _print_report(report, as_json)


@click.command()
@click.argument("run")
@click.option("--out", metavar="FILE", help="[study.html in the run's folder]")
@options.force
def study(run: str, out: str | None, force: bool) -> None:
    """Write a page that collects a person's color matches for a run."""
    say(f"Open {illusionlab.study(run, out, force=force)}")
