"""`validate`, `calibrate` and `study`."""

from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.cli import options
from illusionlab.cli.options import stating
from illusionlab.cli.terminal import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from illusionlab.experiments.people.report import Report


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
