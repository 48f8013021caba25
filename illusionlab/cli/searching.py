"""The commands that run for a while: search, atlas and distill."""

import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.folders import folder_for
from illusionlab.cli.options import given, stating
from illusionlab.cli.terminal import headline, print_json, progress_bar, say, swatches
from illusionlab.extensions.defaults import DEFAULTS
from illusionlab.optimization.settings import Strategy

if TYPE_CHECKING:
    from illusionlab.optimization.results import Result
    from illusionlab.optimization.trials import Trial
    from illusionlab.scoring.scores import Score


@click.command()
@click.argument("plate", required=False)
@options.searching
@click.option("--optimizer", metavar="NAME", help=stating(DEFAULTS.optimizer))
@options.assignments("--optimizer-option", "optimizer_options", "An option of the optimizer.")
@options.seed
@click.option(
    "--finalists",
    type=int,
    help=stating(Strategy.finalists, "How many different palettes to end with."),
)
@options.start
@click.option(
    "--rough", type=int, help="How many first palettes get few steps.  [the optimizer's choice]"
)
@click.option("--rough-steps", type=int, help=stating(Strategy.rough_steps, "How few."))
@options.scoring
@options.as_json
def search(
    plate: str | None, out: str | None, resume: str | None, as_json: bool, **settings: Any
) -> None:
    """Search for the palettes that drift most, or least."""
    out = folder_for(out, resume, plate or "")
    best: Score | None = None
    seen = 0
    try:
        with progress_bar("Searching") as update:

            def report(trials: Sequence["Trial"], planned: int) -> None:
                nonlocal best, seen
                scores = [trial.score for trial in trials[seen:] if trial.score]
                best = max(scores + ([best] if best else []), key=lambda s: s.value, default=None)
                seen = len(trials)
                update(
                    seen, planned, f"best: {headline(best)} {swatches(best.colors)}" if best else ""
                )

            result = illusionlab.search(plate, out=out, resume=resume, progress=report, **settings)
    except illusionlab.Interrupted as stop:
        _print_result(stop.result, str(out or resume), as_json)
        say(f"Continue with: illusionlab search --resume {shlex.quote(str(out or resume))}")
        raise
    _print_result(result, str(out or resume), as_json)


def _print_result(result: "Result", folder: str, as_json: bool) -> None:
    for note in result.notes:
        say(note)
    if as_json:
        print_json(result.to_json())
    else:
        from illusionlab.exports.words import explain

        for rank, score in enumerate(result.palettes, start=1):
            label = f"{rank}." if result.found else "Closest try:"
            click.echo(f"{label} {headline(score)} {swatches(score.colors)}")
            for name, sentence in explain(score).items() if result.found else ():
                click.echo(f"     {name}: {sentence}")
    say(f"Open {Path(folder) / 'index.html'}")


@click.command()
@click.argument("plate")
@click.option("--out", metavar="DIR", help="A new folder for it.  [under runs/]")
@options.space
@options.seed
@options.start
@options.scoring
@options.as_json
def atlas(plate: str, out: str | None, as_json: bool, **settings: Any) -> None:
    """Find the best palette for each hue and lightness of the target."""
    out = folder_for(out, None, f"{Path(plate).stem}-atlas")
    with progress_bar("Mapping") as update:
        found = illusionlab.atlas(plate, out=out, progress=update, **settings)
    for note in found.notes:
        say(note)
    if as_json:
        print_json(found.to_json())
    for (row, hue), rank in {} if as_json else found.ranks.items():
        score = found.palettes[rank - 1]
        click.echo(f"{row} {hue}, rank {rank}: {headline(score)} {swatches(score.colors)}")
    say(f"Open {Path(str(out)) / 'index.html'}")


@click.command()
@click.argument("plate", required=False)
@click.option(
    "--out", metavar="FILE.npz", help=stating(f"the plate's name, or {defaults.DISTILLED}")
)
@click.option(
    "--samples",
    type=int,
    help=stating(f"{defaults.LESSONS}; {defaults.SAMPLES}", "Glances to learn from, or panels."),
)
@options.seed
@options.plate_options
@options.cluster
@options.viewing
@options.force
def distill(plate: str | None, out: str | None, **settings: Any) -> None:
    """Fit a small, fast imitation of an observer. The same command resumes it."""
    out = out or (f"{Path(plate).stem}.npz" if plate else defaults.DISTILLED)
    with progress_bar("Distilling") as update:
        distilled = illusionlab.distill(plate, out, progress=update, **given(settings))
    click.echo(f"{out}: {distilled.error}")
