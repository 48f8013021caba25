"""The command that opens the studio."""

import click

from illusionlab.cli.options import stating
from illusionlab.cli.terminal import say
from illusionlab.studio import FOLDER, PORT
from illusionlab.studio import studio as open_studio


@click.command()
@click.option(
    "--port", type=int, metavar="N", help=stating(f"{PORT}, if it is free", "0 takes a free one.")
)
@click.option("--browser/--no-browser", default=True, help="Open it in a browser.  [yes]")
@click.option("--folder", metavar="DIR", default=FOLDER, help=stating(FOLDER, "For the work."))
def studio(port: int | None, browser: bool, folder: str) -> None:
    """Do the work in a browser, on this machine."""
    with open_studio(port=port, browser=browser, folder=folder, wait=False) as opened:
        say(f"The work is kept in {opened.folder}. Ctrl-C stops the studio.")
        opened.wait()
