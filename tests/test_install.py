"""Installs the package as a user would, and checks which torch the Makefile asks for."""

import json
import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest
from playwright.sync_api import expect

SEARCH = """
import sys, illusionlab
assert illusionlab.search("simultaneous-contrast", observer="instant", budget=2, out="run").best
print(sys.modules["illusionlab.plugins"].__file__)
"""


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    """A copy of the checkout, the folder that its wheel is installed in, and Python's variables."""
    root, home = Path(__file__).parents[1], tmp_path_factory.mktemp("installed")
    left_out = shutil.ignore_patterns(".*", "*venv*", "build", "runs", "docs", "*.egg-info")
    checkout, site = shutil.copytree(root, home / "checkout", ignore=left_out), home / "lib"
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, ".", cwd=checkout)
    # For use without `site`, so that an editable install cannot make up for what this one lacks.
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    return checkout, site, {"PYTHONPATH": paths}


def test_after_pip_install_a_search_runs_inside_and_outside_the_checkout(installed, tmp_path):
    checkout, site, variables = installed
    for folder, home in (checkout, checkout), (tmp_path, site):
        plugins = run(sys.executable, "-S", "-c", SEARCH, cwd=folder, env=os.environ | variables)
        assert Path(plugins.strip()).is_relative_to(home)
        assert list((folder / "run").glob("*.html"))


@pytest.mark.browser
def test_after_pip_install_the_studio_runs_with_no_model(installed, browser, tmp_path):
    no_model = {"HF_HOME": str(tmp_path / "hub"), "HF_HUB_OFFLINE": "1"}
    words = sys.executable, "-S", "-m", "illusionlab", "studio", "--port", "0", "--no-browser"
    environment = os.environ | installed[2] | no_model
    with (
        subprocess.Popen(words, stdout=subprocess.PIPE, text=True, env=environment) as studio,
        browser.new_page() as page,
    ):
        try:
            page.goto(studio.stdout.readline().strip())
            expect(page.locator("#drift")).not_to_be_empty(timeout=90_000)
            page.get_by_role("button", name="Search", exact=True).click()
            expect(page.locator("#progress")).to_contain_text("The best of", timeout=90_000)
        finally:
            studio.terminate()
    (result,) = tmp_path.glob("illusionlab-studio/results/*/result.json")
    assert json.loads(result.read_text())["found"]


@pytest.fixture
def make(root, tmp_path):
    """Runs `make install` among stand-ins for its tools. Its output includes pip's arguments."""

    def tool(name, script):
        (path := tmp_path / "env/bin" / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(f"#!/bin/sh\n{script}\n")
        path.chmod(0o755)

    def install(system, card, index_up=True):
        tool("uname", f"echo {system}")
        tool("nvidia-smi", f"exit {int(not card)}")
        fails = "*--no-index*" if index_up else "*--no-index*|*--index-url*"
        tool("pip", f'echo "pip got $*"; case "$*" in {fails}) exit 1;; esac')
        environment = {"PATH": f"{tmp_path}/env/bin{os.pathsep}{os.environ['PATH']}"}
        words = "-s", "-C", root, "install", "PYTHON=true", f"VENV={tmp_path}/env"
        return run("make", *words, env=environment)

    if not shutil.which("make") or os.name == "nt":
        pytest.skip("needs make and a shell")
    return install


@pytest.mark.parametrize(
    ("system", "card", "cpu_build"),
    [("Linux", False, True), ("Linux", True, False), ("Darwin", False, False)],
)
def test_make_takes_the_cpu_build_only_where_pypis_would_be_wasted(make, system, card, cpu_build):
    output = make(system, card)
    assert ("/whl/cpu torch" in output) == cpu_build
    assert output.endswith("--editable .\n")
    assert "--quiet" not in output
    assert "GB" not in output


def test_make_goes_on_with_pypi_and_says_so_when_torchs_index_fails(make):
    *_, notice, last = make("Linux", card=False, index_up=False).splitlines()
    assert "GB with CUDA" in notice
    assert last.endswith("--editable .")
