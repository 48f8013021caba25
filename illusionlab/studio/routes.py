"""The addresses that the page asks for."""

import json
from collections.abc import Awaitable, Callable
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect, Request
from starlette.responses import FileResponse, Response
from starlette.routing import Mount, Route

from illusionlab.errors import IllusionError, unknown
from illusionlab.files import MEGABYTE, Value, check_limit, explaining_os_errors, typed
from illusionlab.inputs import images, yaml_tree
from illusionlab.inputs.swatches import formats
from illusionlab.studio import catalog, sources, thumbnails
from illusionlab.studio.bench import Bench
from illusionlab.studio.collection import Collection
from illusionlab.studio.guard import POLICY
from illusionlab.studio.jobs import Jobs
from illusionlab.studio.messages import FieldError
from illusionlab.studio.orders import ORDERS
from illusionlab.studio.preview import Look, preview
from illusionlab.studio.sources import Source
from illusionlab.studio.workspace import RESULTS, Workspace, plain_name

_STATIC = Path(__file__).with_name("static")
# Not left to the system, whose table may call a script plain text.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript"}
_LIMITS = dict.fromkeys(images.PICTURE_SUFFIXES, images.MAX_BYTES)
_LIMITS |= dict.fromkeys(sources.PLATE_SUFFIXES, yaml_tree.MAX_BYTES)
_LARGEST_FORM = 8 * MEGABYTE
_APART = "sandbox allow-scripts; frame-ancestors 'self'"
"""A result's page gets an origin of its own, from which it cannot reach the studio."""


@dataclass(frozen=True)
class _Asked:
    request: Request
    body: bytes

    def __getitem__(self, name: str) -> str:
        return str(self.request.path_params.get(name) or self.request.query_params.get(name, ""))

    def form(self, kind: type[Value]) -> Value:
        try:
            return typed(kind, json.loads(self.body or self["form"]))
        except (ValueError, RecursionError):
            raise IllusionError("the studio cannot read this request; reload the page") from None


def application(workspace: Workspace, jobs: Jobs, token: str) -> Starlette:
    collection = Collection(workspace)

    def route(
        address: str,
        answer: Callable[[_Asked], Any],
        read: Callable[[Request], Awaitable[bytes]] = _read_form,
    ) -> Route:
        def respond(asked: _Asked) -> Response:
            with explaining_os_errors():
                return _response(answer(asked))

        async def endpoint(request: Request) -> Response:
            try:
                return await run_in_threadpool(respond, _Asked(request, await read(request)))
            except IllusionError as error:
                place = vars(error) if isinstance(error, FieldError) else {}
                return _response({"message": workspace.relative(str(error)), **place}, 400)
            except ClientDisconnect:
                return Response(status_code=400)

        method, path = address.split()
        return Route(path, endpoint, methods=[method])

    def start(asked: _Asked) -> Any:
        if asked["function"] not in ORDERS:
            raise unknown("job", asked["function"], ORDERS)
        return jobs.start(asked.form(ORDERS[asked["function"]]).job(workspace, jobs))

    def result(asked: _Asked) -> Response:
        folder = f"{RESULTS}/{jobs.status(asked['id']).id}"
        path = workspace.file(f"{folder}/{asked['name']}", folder)
        if path.suffix == ".html":
            return FileResponse(path, headers={POLICY: _APART}, media_type=_TYPES[".html"])
        return FileResponse(path, media_type="application/octet-stream", filename=path.name)

    routes = [
        route("GET /", lambda asked: _static("index.html")),
        route("GET /static/{name}", lambda asked: _static(asked["name"])),
        route("GET /catalog", lambda asked: catalog.catalog(workspace)),
        route("POST /preview", lambda asked: preview(workspace, asked.form(Look))),
        route("POST /options", lambda asked: sources.offered(workspace, asked.form(Source))),
        route("GET /thumbnail", lambda asked: thumbnails.of_bench(workspace, asked.form(Bench))),
        route("GET /photo", lambda asked: thumbnails.of_photo(workspace, asked["file"])),
        route("POST /draft", lambda asked: catalog.as_draft(workspace, asked.form(Source))),
        route("POST /rename", lambda asked: asked.form(catalog.Renaming).done()),
        route("GET /plates", lambda asked: catalog.own_plates(workspace)),
        route("POST /plates", lambda asked: sources.saved(workspace, asked.form(Source))),
        route("POST /files", lambda asked: workspace.store(asked["name"], asked.body), _read_file),
        route("GET /jobs", lambda asked: jobs.all(asked["function"])),
        route("POST /jobs", start),
        route("GET /jobs/{id}", lambda asked: jobs.status(asked["id"])),
        route("POST /jobs/{id}/cancel", lambda asked: jobs.cancel(asked["id"])),
        route("POST /jobs/{id}/continue", lambda asked: jobs.resume(asked["id"])),
        route(f"GET /{RESULTS}/{{id}}/{{name}}", result),
        route("GET /collection", lambda asked: collection.entries()),
        route("POST /collection", lambda asked: collection.add(asked.form(Bench))),
        route("POST /collection/{id}/advance", lambda asked: collection.advance(asked["id"])),
        route("POST /collection/{id}/remove", lambda asked: collection.remove(asked["id"])),
    ]
    return Starlette(routes=[Mount(f"/{token}", routes=routes)])


def _static(name: str) -> Response:
    for path in _STATIC.iterdir():
        if path.name == name:
            return FileResponse(path, media_type=_TYPES[path.suffix])
    return Response(status_code=404)


def _response(value: Any, status: int = 200) -> Response:
    """Bytes are a PNG, and any other value is sent as JSON."""
    if isinstance(value, Response):
        return value
    if isinstance(value, bytes):
        return Response(value, media_type="image/png")
    return Response(json.dumps(value, default=asdict), status, media_type="application/json")


async def _read_form(request: Request) -> bytes:
    return await _read(request, "the request", _LARGEST_FORM)


async def _read_file(request: Request) -> bytes:
    """Up to the limit of the command that reads such a file, or else that of its field."""
    name = plain_name(request.query_params.get("name", ""))
    usual = images.MAX_BYTES if request.query_params.get("kind") == "picture" else formats.MAX_BYTES
    return await _read(request, name.name, _LIMITS.get(name.suffix.lower(), usual))


async def _read(request: Request, name: str, limit: int) -> bytes:
    check_limit(name, int(request.headers.get("content-length", 0)), limit)
    body = bytearray()
    async for part in request.stream():
        body += part
        check_limit(name, len(body), limit)
    return bytes(body)
