"""What the studio refuses: other sites, other folders and files that are too large."""

import http.client
import http.server
import json
import socket
import threading
from urllib.parse import quote, urlsplit

import psutil
import pytest
from PIL import Image

import illusionlab
from illusionlab.files import MEGABYTE
from illusionlab.studio import jobs

PLATE = "simultaneous-contrast"


@pytest.fixture
def ask(studio):
    """A path is sent as it is written. One without a leading slash follows the token."""
    address = urlsplit(studio.address)

    def send(path, body=None, **headers):
        connection = http.client.HTTPConnection(address.netloc, timeout=60)
        content = json.dumps(body) if isinstance(body, dict) else body
        whole = path if path.startswith("/") else address.path + path
        connection.request("GET" if body is None else "POST", whole, content, headers)
        response = connection.getresponse()
        response.text = response.read().decode(errors="replace")
        connection.close()
        return response

    return send


def bench(plate=PLATE, **source):
    return {"bench": {"source": {"plate": plate, **source}}}


def test_it_listens_on_loopback_alone_and_a_port_in_use_is_an_error(studio, cli):
    port = urlsplit(studio.address).port
    listening = [c.laddr for c in psutil.Process().net_connections() if c.status == "LISTEN"]
    assert [address.ip for address in listening if address.port == port] == ["127.0.0.1"]
    assert "--port 0" in cli("studio", "--port", port, "--no-browser", code=2).stderr
    assert "port must be" in cli("studio", "--port", 70000, "--no-browser", code=2).stderr


def test_it_opens_the_browser_at_a_new_address_and_frees_its_port(monkeypatch, studio):
    opened = []
    monkeypatch.setattr("webbrowser.open", opened.append)
    with illusionlab.studio(port=0, wait=False) as second:
        address = urlsplit(second.address)
    assert opened == [second.address]
    assert address.path != urlsplit(studio.address).path
    socket.create_server((address.hostname, address.port)).close()


def test_host_origin_and_token_are_all_checked(ask, studio):
    port = urlsplit(studio.address).port
    assert ask("catalog").status == 200
    assert ask("", Host=f"localhost:{port}", Origin=f"http://localhost:{port}").status == 200
    for host in f"other.test:{port}", "127.0.0.1", f"127.0.0.1:{port}.other.test":
        assert ask("catalog", Host=host).status == 403
    for origin in "http://other.test", "null", f"http://127.0.0.1:{port + 1}":
        assert ask("files?name=a.txt", b"red", Origin=origin).status == 403
    for path in "/", "/catalog", "/wrong/catalog", "/static/main.js", "/%C3%A9/", "//catalog":
        refused = ask(path)
        assert refused.status == 403 and urlsplit(studio.address).path not in refused.text
    assert not studio.folder.exists()


@pytest.mark.browser
def test_another_site_in_the_browser_cannot_use_it_even_with_the_token(studio, browser):
    site = http.server.HTTPServer(("127.0.0.1", 0), http.server.SimpleHTTPRequestHandler)
    threading.Thread(target=site.serve_forever, daemon=True).start()
    with site, browser.new_page() as page:
        page.goto(f"http://127.0.0.1:{site.server_port}/")
        attempt = "([to, how]) => fetch(to, how).then((r) => r.text(), () => 'refused')"
        assert page.evaluate(attempt, [f"{studio.address}catalog", {}]) == "refused"
        blind = {"method": "POST", "mode": "no-cors", "body": "red"}
        page.evaluate(attempt, [f"{studio.address}files?name=a.txt", blind])
        site.shutdown()
    assert not studio.folder.exists()


def test_nothing_outside_its_folder_is_read(install, ask, studio, write, tmp_path):
    install(
        "file-plate",
        """
        from pathlib import Path
        from illusionlab.plugins.contrast import simultaneous_contrast

        def reading(note: Path | None = None):
            raise IllusionError(note.read_text())

        @hookimpl
        def register_plates():
            return {"reading": reading}
        """,
    )
    secret = write("secret.txt", "#5ec2e7")
    outside = write("outside.yaml", f"generator: {PLATE}\ncolors: {{left: '#5ec2e7'}}")
    Image.new("RGB", (9, 9)).save(tmp_path / "secret.png")
    ask("files?name=own.txt", b"#abcdef")
    own = bench("reading", options={"note": "files/own.txt"})
    assert "#abcdef" in ask("preview", own).text
    (studio.folder / "files/link.txt").symlink_to(secret)
    for name in str(secret), "../secret.txt", "files/../../secret.txt", "files/link.txt":
        inner = json.dumps(name.removeprefix("files/").replace("../secret", "../../secret"))
        for path, form in [
            ("preview", bench(papers=name)),
            ("preview", bench("reading", options={"note": name})),
            ("preview", bench(text=f"generator: reading\nwith: {{note: {inner}}}")),
            ("preview", bench(text=f"generator: {PLATE}\ncolors: {{left: {{from: {inner}}}}}")),
            ("draft", {"plate": name}),
            ("jobs?function=audit", {"file": name}),
            ("jobs?function=correct", {"file": name, "on": "black", "as_on": "white"}),
            ("jobs?function=search", bench() | {"observer": f"distilled:{name}"}),
        ]:
            refused = ask(path, form)
            assert refused.status == 400 and "5ec2e7" not in refused.text, (path, form)
            assert any(word in refused.text for word in ("folder", "unknown")), refused.text
    for form in bench(str(outside)), bench("outside.yaml"), bench(text=f"generator: {outside}"):
        assert "unknown plate" in ask("preview", form).text
    for path in "static/../guard.py", "static/..%2Fguard.py", "results/../files", "files/own.txt":
        assert ask(path).status in (400, 404), path
    assert not (studio.folder / "jobs").exists()


@pytest.mark.parametrize(
    "name", ["../../up.txt", "/up.txt", "..\\up.txt", ".up", "é" * 300, "", "a\0"]
)
def test_an_upload_lands_in_its_folder_whatever_its_name_and_replaces_nothing(name, ask, studio):
    stored = [
        json.loads(ask(f"files?name={quote(name)}", body).text) for body in (b"1", b"2", b"1")
    ]
    assert stored[0] == stored[2] != stored[1]
    assert sorted(path.read_bytes() for path in studio.folder.glob("files/[!.]*")) == [b"1", b"2"]
    assert [path for path in studio.folder.parent.iterdir() if path.is_file()] == []


def test_uploads_have_the_commands_limits(ask, cli, studio, tmp_path):
    (tmp_path / "big.css").write_bytes(large := b" " * (4 * MEGABYTE + 1))
    said = cli("correct", "big.css", "--on", "black", "--as-on", "white", code=2).stderr
    for body in large, iter([large]):  # With its length declared, and without.
        assert f"Error: {json.loads(ask('files?name=big.css', body).text)['message']}\n" == said
    declared = {"Content-Length": str(129 * MEGABYTE)}
    assert "limit of 128 MB" in ask("files?name=big.png", b"", **declared).text
    assert "limit of 1 MB" in ask("files?name=big.yaml", large).text
    assert "limit of 1 MB" in ask("preview", bench(text="#" * (MEGABYTE + 1))).text
    assert not studio.folder.exists()


@pytest.mark.parametrize(
    "body", [b"", b"[", b"[]", b'{"bench": 3}', b"[" * 100_000, b"\xff"], ids=len
)
def test_a_request_that_is_not_the_page_s_is_refused(body, ask):
    assert ask("preview", body).status == 400


def test_a_job_that_dies_says_so_and_only_so_many_run(install, ask, monkeypatch):
    install(
        "dying-observer",
        """
        import os

        @hookimpl
        def register_observers():
            return {"dying": lambda viewing: os._exit(9)}
        """,
    )
    monkeypatch.setattr(jobs, "MAX_RUNNING", 1)
    status = json.loads(ask("jobs?function=search", bench() | {"observer": "dying"}).text)
    assert "under way" in ask("jobs?function=search", bench()).text
    while status["state"] == "running":
        threading.Event().wait(0.1)
        status = json.loads(ask(f"jobs/{status['id']}").text)
    assert status["state"] == "failed" and "log.txt" in status["report"]["error"]
