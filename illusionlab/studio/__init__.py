"""The studio: the commands as a page in the browser, served to this machine alone."""

from pathlib import Path
from typing import TYPE_CHECKING

from illusionlab.files import PathLike

if TYPE_CHECKING:
    from illusionlab.studio.server import Studio

FOLDER = "illusionlab-studio"
PORT = 8347


def studio(
    *, port: int | None = None, browser: bool = True, folder: PathLike = FOLDER, wait: bool = True
) -> "Studio":
    """Serve the studio to this machine, and print its address.

    Args:
        port: 0 takes a free one. So does the default, if its usual one is in use.
        browser: Also open the address in a browser.
        folder: Where the work is kept.
        wait: Go on until Ctrl-C. Otherwise return at once, as suits a notebook.

    Returns:
        The Studio, with its `address`, its `folder` and `stop()`.

    >>> with studio(port=0, browser=False, wait=False) as opened:  # doctest: +ELLIPSIS
    ...     opened.folder.name
    http://127.0.0.1:.../
    'illusionlab-studio'
    """
    import webbrowser

    from illusionlab.studio.server import Studio, listen

    opened = Studio(Path(folder), listen(port, PORT))
    print(opened.address, flush=True)
    if browser:
        webbrowser.open(opened.address)
    if wait:
        with opened:
            opened.wait()
    return opened
