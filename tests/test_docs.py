"""Runs the examples in the docs, and follows their links."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BLOCK = re.compile(r"(?:Save this as `([^`]+)`:\n\n)?```(\w+)\n(.*?)```", re.S)


@pytest.mark.parametrize(
    ("page", "made"),
    [
        ("README.md", "gallery.html"),
        ("docs/tutorial.md", "worksheet.pdf"),
        ("docs/recipes.md", "stimulus-record.json"),
        ("docs/plugins.md", "climbing/summary.csv"),
        ("docs/comparing.md", "ranking/overall.png"),
        ("docs/commands.md", "best.svg"),
        ("docs/scoring.md", "stripes.pdf"),
        ("docs/pictures.md", "ramp.csv"),
        ("docs/plates.md", "small-squares.png"),
    ],
)
def test_examples(page, made, cli, monkeypatch, tmp_path):
    """Blocks marked `sh` or `python` run in order. Those marked `console` take too long."""
    (site := tmp_path / "site").mkdir()
    monkeypatch.syspath_prepend(site)
    monkeypatch.setenv("PYTHONPATH", str(site))
    for name, language, text in BLOCK.findall((ROOT / page).read_text()):
        if name:
            Path(name).parent.mkdir(exist_ok=True)
            Path(name).write_text(text)
        elif language == "python":
            exec(text, {})
        elif language == "sh":
            for program, *words in (shlex.split(line, comments=True) for line in text.splitlines()):
                if program == "illusionlab":
                    cli(*words)
                else:
                    words = ["-m", "pip", *words, "--target", site] if program == "pip" else words
                    subprocess.run([sys.executable, *words], check=True)
    assert Path(made).stat().st_size > 100


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists(), file
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h.lower()).replace(" ", "-") for h in headings]
