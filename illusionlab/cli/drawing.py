"""The commands that need no model: render, gallery, list, new and schema."""

import shlex
from typing import Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.options import given, stating
from illusionlab.cli.terminal import print_json, print_table, say
from illusionlab.exports.defaults import DEFAULT_HEIGHT


@click.command()
@click.argument("plate", metavar="PLATE_OR_RUN")
@options.colors
@click.option(
    "--out", required=True, metavar="FILE", help=".png .svg .pdf .html .gif .css .gpl .ase"
)
@options.plate_options
@options.papers
@click.option("--rank", type=int, help=stating(defaults.RANK, "Which of the found palettes."))
@click.option(
    "--view",
    type=options.choice("plate", "revealed", "scene", "scene-revealed"),
    help="For a PNG or SVG. By default the scene, if there is one and no --masks.",
)
@click.option("--width", type=int, help="In pixels, for a PNG or GIF.")
@click.option("--height", type=int, help=stating(DEFAULT_HEIGHT, "Likewise."))
@click.option("--masks", is_flag=True, help="With a PNG, also write its target mask and a record.")
@click.option(
    "--marks/--no-marks", default=True, help="Letter the targets, if the plate marks them."
)
@options.paper
@options.force
def render(**arguments: Any) -> None:
    """Draw a plate. With no colors, it takes a found palette."""
    illusionlab.render(**given(arguments))
    say(f"Wrote {arguments['out']}")


@click.command()
@click.argument("plates", nargs=-1, metavar="[PLATE_OR_RUN]...")
@click.option("--out", metavar="FILE", help=stating(defaults.GALLERY, ".html or .pdf"))
@click.option(
    "--rank",
    metavar="N|all",
    help=stating(defaults.RANK, "Which palette. PLATE:N sets one plate's."),
)
@click.option(
    "--different",
    type=float,
    metavar="SHARE",
    help=stating(defaults.DIFFERENT, "Of a worksheet's plates, those whose targets really differ."),
)
@options.paper
@options.force
def gallery(**arguments: Any) -> None:
    """Build one page, or a worksheet, of many plates."""
    say(f"Open {illusionlab.gallery(**given(arguments))}")


@click.command("list")
@options.as_json
def list_(as_json: bool) -> None:
    """List the plates, objectives, optimizers and observers."""
    from illusionlab.api.plates import list_all

    listing = list_all()
    for problem in listing["problems"]:
        say(f"Warning: {problem}")
    if as_json:
        print_json(listing)
        return
    rows: list[list[str]] = []
    for kind in "plates", "objectives", "optimizers", "observers":
        rows += [[kind[:-1], *entry.values()] for entry in listing[kind]]
    print_table(["kind", "name", "package", "description"], rows)


@click.command()
@click.argument("file", default="my-plate.yaml")
@options.force
def new(file: str, force: bool) -> None:
    """Write a commented starter plate."""
    path = illusionlab.new(file, force=force)
    say(f"Wrote {path}. Edit it, then run: illusionlab search {shlex.quote(str(path))}")


@click.command()
def schema() -> None:
    """Print the JSON Schema of plate files, for editors."""
    print_json(illusionlab.schema())
