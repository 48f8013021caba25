"""The command that corrects colors for a new ground."""

from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.cli import options
from illusionlab.cli.terminal import print_json, print_table, progress_bar, say, swatches
from illusionlab.scoring.settings import Criteria

if TYPE_CHECKING:
    from illusionlab.design.corrections.results import Correction


@click.command()
@click.argument("color", metavar="COLOR_OR_FILE")
@click.option("--on", required=True, metavar="COLOR", help="The new ground.")
@click.option("--as-on", required=True, metavar="COLOR", help="The old ground.")
@click.option("--out", metavar="FILE", help="Write the token file again, with the new colors.")
@click.option("--page", metavar="FILE.html", help="Show before and after, on both grounds.")
@click.option("--shape", metavar="SHAPE", help="patch, text, or a logo's file.  [patch]")
@click.option(
    "--size",
    type=float,
    metavar="PX",
    help="A patch's side, the font's size, or a logo's longer side.  [79, 16, 158]",
)
@click.option("--min-contrast", type=float, metavar="RATIO", help="The least WCAG ratio to --on.")
@click.option("--keep", multiple=True, metavar="NAME", help="Leave a token alone; * is any text.")
@click.option(
    "--metric", type=options.choice("din99", "ciede2000"), help=options.stating(Criteria.metric)
)
@options.viewing
@options.as_json
@options.force
def correct(as_json: bool, **arguments: Any) -> None:
    """Make a color, a token file or a logo look on a new ground as on its old one."""
    from illusionlab.design.corrections.telling import notes

    with progress_bar("Correcting") as update:
        correction = illusionlab.correct(progress=update, **arguments)
    if as_json:
        print_json(correction.to_json())
    else:
        _print(correction)
    for note in notes(correction):
        say(f"Note: {note}")
    if written := [arguments[name] for name in ("out", "page") if arguments[name]]:
        say(f"Wrote {' and '.join(written)}.")
    if correction.subject == "tokens" and not arguments["out"]:
        say("--out FILE writes the token file with these colors.")


def _print(correction: "Correction") -> None:
    from illusionlab.design.corrections.telling import label, ratio, remark

    estimate = " (estimate)" * correction.estimate
    if correction.subject == "color":
        (only,) = correction.colors
        click.echo(
            f"{swatches({'color': only.color})} drift {only.drift:.2f}, from "
            f"{only.drift_before:.2f} unchanged{estimate}, contrast {ratio(only.contrast)}"
        )
        return
    header = ["name", "original", "color", "before", f"drift{estimate}", "contrast", ""]
    rows = [
        [
            label(each) if each.names else number,
            each.original,
            each.color,
            f"{each.drift_before:.2f}",
            f"{each.drift:.2f}",
            ratio(each.contrast),
            remark(each),
        ]
        for number, each in enumerate(correction.colors, start=1)
    ]
    print_table(header, rows)
