"""The command that reads a whole picture."""

from pathlib import Path
from typing import Any

import click

import illusionlab
from illusionlab.cli import options
from illusionlab.cli.terminal import say


@click.command()
@click.argument("picture")
@click.option("--out", metavar="FILE", help=".png, or .npy of CIELAB.  [PICTURE-seen.png]")
@click.option(
    "--line", type=int, nargs=4, metavar="X0 Y0 X1 Y1", help="Of the profile.  [the middle row]"
)
@options.linear
@options.viewing
@options.force
def perceive(picture: str, out: str | None, **arguments: Any) -> None:
    """Show a whole picture as it is seen, with a map of its shifts."""
    path = Path(out or f"{Path(picture).stem}-seen.png")
    perception = illusionlab.perceive(picture, path, **arguments)
    estimate = " They are estimates from a distilled observer." * perception.estimate
    say(f"Wrote {path} and {path.stem}-shift.png.{estimate}")
