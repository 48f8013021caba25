"""`score` and `explain`."""

from typing import Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.options import given, stating
from illusionlab.cli.terminal import headline, print_json, progress_bar, say, swatches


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
