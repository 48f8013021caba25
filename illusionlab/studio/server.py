"""The server: a socket on loopback, and a thread that answers it."""

import gc
import secrets
import socket
import threading
import time
from contextlib import suppress
from pathlib import Path
from typing import Self

import uvicorn

from illusionlab.errors import IllusionError, check_range
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.studio.bench import Bench
from illusionlab.studio.guard import HOST, Guard
from illusionlab.studio.jobs import Jobs
from illusionlab.studio.preview import Look, preview
from illusionlab.studio.routes import application
from illusionlab.studio.sources import Source
from illusionlab.studio.workspace import Workspace


def listen(port: int | None, usual: int) -> socket.socket:
    if port is None:
        with suppress(IllusionError):
            return listen(usual, usual)
    check_range("port", port, 0, 65535)
    try:
        listener = socket.create_server((HOST, port or 0))
    except OSError as error:
        raise IllusionError(
            f"cannot listen on port {port} ({error.strerror}); --port 0 takes a free one"
        ) from None
    # Or a small answer waits 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener


def _warm_up(workspace: Workspace) -> None:
    """The first reading imports its libraries, which can be done while the browser opens."""
    preview(workspace, Look(Bench(Source(DEFAULTS.plain_plate))))
    gc.freeze()  # Or a collection now and then goes through them all, and holds up an answer.


class Studio:
    """A studio that is being served. Leaving a `with` block stops it."""

    def __init__(self, folder: Path, listener: socket.socket) -> None:
        try:
            workspace = Workspace.at(folder)
        except IllusionError:
            listener.close()
            raise
        port, token = listener.getsockname()[1], secrets.token_urlsafe(24)
        self.address, self.folder = f"http://{HOST}:{port}/{token}/", workspace.root
        self._listener, self._jobs = listener, Jobs(workspace)
        config = uvicorn.Config(
            Guard(application(workspace, self._jobs, token), port, token),
            log_config=None,
            access_log=False,
            lifespan="off",
            ws="none",
            proxy_headers=False,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(config)
        self._thread = threading.Thread(target=self._server.run, args=([listener],), daemon=True)
        self._thread.start()
        self._warming = threading.Thread(target=_warm_up, args=(workspace,), daemon=True)
        self._warming.start()

    def wait(self) -> None:
        """Until it is stopped, or Ctrl-C."""
        while self._thread.is_alive():
            time.sleep(0.2)  # Ctrl-C does not get through a join on every system.

    def stop(self) -> None:
        """Searches that are under way are cancelled, and can be continued later."""
        self._server.should_exit = True
        self._thread.join()
        self._listener.close()
        self._jobs.cancel_all()
        self._warming.join()
        gc.unfreeze()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *error: object) -> None:
        self.stop()
