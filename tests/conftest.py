import os
import shutil
import sys
import textwrap
from importlib import invalidate_caches
from pathlib import Path

import pytest
from click.testing import CliRunner
from hypothesis import settings

from illusionlab.cli import main

settings.register_profile("quick", derandomize=True, max_examples=40, deadline=None, database=None)
settings.load_profile("quick")

ROOT = Path(__file__).parents[1]


@pytest.fixture(autouse=True)
def _scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("ILLUSIONLAB_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def root():
    return ROOT


@pytest.fixture
def shared():
    if not (ROOT.parent / "shared").is_dir():
        pytest.skip("needs the outside data in ../shared")
    return ROOT.parent / "shared"


@pytest.fixture
def cli():
    def run(*arguments, code=0):
        result = CliRunner().invoke(main, [str(a) for a in arguments], catch_exceptions=False)
        assert result.exit_code == code, result.output
        return result

    return run


@pytest.fixture
def write(tmp_path):
    def write_file(name, text):
        (tmp_path / name).write_text(textwrap.dedent(text).lstrip("\n"), encoding="utf-8")
        return tmp_path / name

    return write_file


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Lays out a one-module plugin as pip would, and returns the module's name."""
    site, modules = tmp_path / "site", []
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def install_plugin(package, source):
        module = package.replace("-", "_")
        header = "import numpy as np\nfrom illusionlab.kit import *\n"
        (site / f"{module}.py").write_text(header + textwrap.dedent(source))
        (info := site / f"{module}-1.0.dist-info").mkdir()
        (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
        (info / "entry_points.txt").write_text(f"[illusionlab]\n{module} = {module}\n")
        invalidate_caches()
        modules.append(module)
        return module

    yield install_plugin
    for module in modules:
        sys.modules.pop(module, None)


@pytest.fixture
def watched(install):
    """The module of an observer, `watched`, that logs its stimuli and can be told to fail."""
    module = install(
        "watched-observer",
        """
        from illusionlab.plugins.observers import Surround
        LOG, FAULTS = [], {}

        class Watched(Surround):
            profile = Profile(batch=2, stepped=True)

            def observe(self, stimuli, steps):
                readings = super().observe(stimuli, steps)
                for index, stimulus in enumerate(stimuli):
                    key = stimulus.geometry.fingerprint, stimulus.colors.tobytes()
                    LOG.append((key, steps))
                    if fault := FAULTS.get(len(LOG)):
                        readings[index] = fault()
                return readings

        @hookimpl
        def register_observers():
            return {"watched": Watched}
        """,
    )
    return __import__(module)


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import Error, sync_playwright

    with sync_playwright() as playwright:
        try:
            path = shutil.which("chromium") or shutil.which("google-chrome")
            yield playwright.chromium.launch(executable_path=path)
        except Error:
            if os.environ.get("CI"):
                raise
            pytest.skip("needs Chromium")


@pytest.fixture
def visit(browser):
    """Opens a file, and afterwards checks that it raised no error and asked for nothing else."""
    contexts, trouble = [], []

    def open_page(path, **options):
        contexts.append(browser.new_context(**options))
        page, address = contexts[-1].new_page(), Path(path).resolve().as_uri()
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("console", lambda line: line.type == "error" and trouble.append(line.text))
        page.on(
            "request",
            lambda r: r.url.startswith((address, "data:", "blob:")) or trouble.append(r.url),
        )
        page.goto(address)
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert not trouble
