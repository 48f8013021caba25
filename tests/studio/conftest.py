import base64
import shlex
import shutil
import subprocess
import time
from contextlib import chdir
from pathlib import Path

import pytest
from playwright.sync_api import expect

import illusionlab

PATIENCE = 90_000
expect.set_options(timeout=PATIENCE)
DROP = """([name, data]) => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([Uint8Array.from(atob(data), (c) => c.charCodeAt(0))], name));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true, cancelable: true }));
}"""  # noqa: E501


class Tab:
    """The studio's page, as a user works it."""

    def __init__(self, page):
        self.page = page
        page.set_default_timeout(PATIENCE)

    def __call__(self, selector):
        return self.page.locator(selector)

    def settle(self):
        """Until the newest change has been answered."""
        expect(self("#bench[aria-busy]")).to_have_count(0)
        return self

    def go(self, screen):
        self(f"nav a[href='#{screen}']").click()
        return self.arrive(screen)

    def arrive(self, screen):
        expect(self(f"nav a[href='#{screen}']")).to_have_attribute("aria-current", "page")
        return self.settle()

    def field(self, label):
        return self.page.get_by_label(label, exact=True).filter(visible=True)

    def type(self, label, text):
        self.field(label).fill(text)
        return self.settle()

    def pick(self, label, value):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(value)
        return self.settle()

    def press(self, name):
        self.page.get_by_role("button", name=name, exact=True).click()

    def unfold(self, summary):
        self.page.get_by_text(summary, exact=True).click()

    def drop(self, path, name=None):
        data = base64.b64encode(Path(path).read_bytes()).decode()
        self.page.evaluate(DROP, [name or Path(path).name, data])

    def problem(self, field):
        own = f"[data-field='{field}']"
        return self(f"{own} > .problem, {own} + .problem").filter(visible=True)

    def colors(self):
        rows = self("#slots .slot").all()
        return {
            row.locator("label").inner_text(): row.locator("[type=color]").input_value()
            for row in rows
        }

    def command(self, within):
        return self(f"{within} .command code").text_content()

    def search(self):
        before = self("#searches option").count() or 1
        self.press("Search")
        expect(self("#searches option")).to_have_count(before + 1)
        return self.finish()

    def finish(self):
        expect(self("#progress")).to_contain_text("of")
        return self.settle()

    def download(self):
        """The export itself. Its mask and record may arrive before it."""
        beside = "-mask.png", "-record.json"
        with self.page.expect_download(
            lambda d: not d.suggested_filename.endswith(beside)
        ) as arriving:
            self.press("Download")
        return arriving.value.suggested_filename, Path(arriving.value.path()).read_bytes()


@pytest.fixture
def studio(tmp_path):
    """In a folder whose name a shell would take apart."""
    folder = tmp_path / "Ann's $work"
    with illusionlab.studio(port=0, browser=False, folder=folder, wait=False) as opened:
        yield opened


@pytest.fixture
def open_tab(browser):
    """Opens tabs of one browser, and afterwards checks that none failed or asked another host."""
    context, trouble = browser.new_context(viewport={"width": 1280, "height": 800}), []

    def open_(address):
        page = context.new_page()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog.message) or dialog.dismiss())
        page.on("response", lambda r: r.status not in (200, 400) and trouble.append(r.url))
        page.on("console", lambda line: "Security Policy" in line.text and trouble.append(line))
        page.on("request", lambda r: r.url.startswith((address, "data:")) or trouble.append(r.url))
        page.goto(address)
        return Tab(page).arrive("plates")

    yield open_
    context.close()
    assert not trouble


@pytest.fixture
def tab(studio, open_tab):
    return open_tab(studio.address)


@pytest.fixture
def repeat(cli, tmp_path):
    """Runs a command that the page shows, as a real shell splits it. Gives its folder too."""
    if not shutil.which("sh"):
        pytest.skip("needs a shell")

    def run(command, *more):
        script = (
            f"""illusionlab() {{ printf '%s\\0' "$PWD" "$@"; }}; {command} {shlex.join(more)}"""
        )
        split = subprocess.check_output(["sh", "-c", script], cwd=tmp_path).decode()
        folder, *words = split.split("\0")[:-1]
        with chdir(folder):
            return cli(*words).stdout, Path(folder)

    return run


class Gate:
    """Holds up an observer in another process, through files."""

    def __init__(self, folder):
        self.opened, self.reached, self.jammed = (folder / n for n in ("open", "reached", "jam"))

    def open(self):
        self.opened.touch()

    def jam(self):
        """Until it is opened, every later reading stalls too."""
        self.jammed.touch()

    def await_stall(self):
        """A cancel that came sooner would leave the stall to the readings that wind a run up."""
        deadline = time.monotonic() + PATIENCE / 1000
        while not self.reached.exists():
            assert time.monotonic() < deadline, "the observer never reached the gate"
            time.sleep(0.02)


@pytest.fixture
def gate(install, tmp_path):
    """Installs an observer, `gated`, whose fifth reading stalls until the gate is opened."""
    gate = Gate(tmp_path)
    install(
        "gated-observer",
        f"""
        import itertools, os, time
        from illusionlab.plugins.observers import Surround
        CALLS = itertools.count()

        class Gated(Surround):
            profile = Profile(batch=2)

            def observe(self, stimuli, steps):
                if next(CALLS) == 4 or os.path.exists({str(gate.jammed)!r}):
                    open({str(gate.reached)!r}, "w").close()
                    while not os.path.exists({str(gate.opened)!r}):
                        time.sleep(0.02)
                return super().observe(stimuli, steps)

        @hookimpl
        def register_observers():
            return {{"gated": Gated}}
        """,
    )
    return gate
