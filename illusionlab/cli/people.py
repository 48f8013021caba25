"""`validate`, `calibrate` and `study`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.api.defaults import STUDIED
from illusionlab.cli import options
from illusionlab.cli.options import stating
from illusionlab.cli.terminal import print_json, print_table, progress_bar, say

if TYPE_CHECKING:
    from illusionlab.experiments.people.effects import Effect
    from illusionlab.experiments.people.report import Report


def _print_report(report: "Report", as_json: bool) -> None:
    for note in report.notes:
        say(note)
    if as_json:
        print_json(report.to_json())
        return
    if report.rows:
        _print_agreement(report)
    for study in report.studies:
        _print_study(study)


def _span(widths: Sequence[float]) -> str:
    return " to ".join(dict.fromkeys(f"{end(widths):.3g}" for end in (min, max))) if widths else "-"


def _print_study(study: "Effect") -> None:
    click.echo(f"\n{study.name}: the seen difference between targets, less any as drawn, in DIN99")
    rows: list[tuple[object, ...]] = [
        (
            row.who + " (noisy)" * (row.who in study.noisy),
            row.count,
            *(f"{each:z.1f}" for each in (row.found, row.control, row.difference)),
            "-" if row.p is None else f"{row.p:.2g}",
            _span(row.degrees or ()),
        )
        for row in study.rows
    ]
    if study.predicted:
        found, control = study.predicted
        figures = (f"{each:z.1f}" for each in (found, control, found - control))
        meant = study.provenance and study.provenance.degrees
        rows.append(("predicted", "", *figures, "", f"{meant:g}" if meant else "-"))
    print_table(["person", "n", study.kind, "control", "difference", "p", "degrees"], rows)
    click.echo(study.answer)


def _print_agreement(report: "Report") -> None:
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
    widths = [width for ends in report.degrees.values() for width in ends]
    made = report.provenance.to_json() | {"degrees": _span(widths)}
    known = (f"{name} {value}" for name, value in made.items() if value)
    click.echo(f"Made with {', '.join(known)}.")


@click.command()
@click.argument("data", nargs=-1, required=True)
@click.option("--plot", metavar="FILE", help="Plot the results.")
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
    """Score an observer against people's judgments, and give a study's result.

    DATA is any number of files and folders.
    """
    with progress_bar("Reading") as update:
        report = illusionlab.validate(progress=update, **arguments)
    _print_report(report, as_json)


@click.command()
@click.argument("data", nargs=-1, required=True)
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
@click.option(
    "--palettes", type=int, default=STUDIED, help=stating(STUDIED, "How many of the best to show.")
)
@options.force
def study(**arguments: Any) -> None:
    """Write a page that collects people's color matches for a run."""
    say(f"Open {illusionlab.study(**arguments)}")


@click.command()
@click.argument("sources", nargs=-1, required=True)
@click.option("--out", default="people", metavar="DIR", show_default=True)
@options.force
def convert(**arguments: Any) -> None:
    """Turn published files of people's data into a folder for validate."""
    say(f"Wrote {len(illusionlab.convert(**arguments))} files in {arguments['out']}")
