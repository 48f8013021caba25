"""Installs the package as a user would, and checks which torch the Makefile asks for."""

import os
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import pytest

SEARCH = """
import sys, illusionlab
assert illusionlab.search("simultaneous-contrast", observer="instant", budget=2, out="run").best
print(sys.modules["illusionlab.plugins"].__file__)
"""


def run(*words, **options):
    done = subprocess.run(words, capture_output=True, text=True, check=False, **options)
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_after_pip_install_a_search_runs_inside_and_outside_the_checkout(root, tmp_path):
    left_out = shutil.ignore_patterns(".*", "*venv*", "build", "runs", "docs", "*.egg-info")
    checkout, site = shutil.copytree(root, tmp_path / "checkout", ignore=left_out), tmp_path / "lib"
    offline = "--no-index", "--no-deps", "--no-build-isolation"
    run(sys.executable, "-m", "pip", "install", *offline, "--target", site, ".", cwd=checkout)
    # Without `site`, so that an editable install cannot make up for what this one lacks.
    paths = os.pathsep.join([str(site), sysconfig.get_path("purelib")])
    for folder, home in (checkout, checkout), (tmp_path, site):
        environment = os.environ | {"PYTHONPATH": paths}
        plugins = run(sys.executable, "-S", "-c", SEARCH, cwd=folder, env=environment)
        assert Path(plugins.strip()).is_relative_to(home)
        assert list((folder / "run").glob("*.html"))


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
