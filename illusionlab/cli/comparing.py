"""`compare`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.folders import folder_for
from illusionlab.cli.options import stating
from illusionlab.cli.terminal import print_table, progress_bar, say
from illusionlab.errors import IllusionError
from illusionlab.extensions.defaults import DEFAULTS

if TYPE_CHECKING:
    from illusionlab.experiments.comparison.outcome import Comparison


@click.command()
@click.argument("plates", nargs=-1, metavar="[PLATE]...")
@click.option("--all-plates", is_flag=True, help="Every plate that can be searched as it comes.")
@click.option(
    "--optimizers",
    metavar="A,B,LABEL=C",
    multiple=True,
    help=stating(
        ",".join(DEFAULTS.compared),
        f"And always {DEFAULTS.baseline}. With labels, one can run at several settings.",
    ),
)
@options.assignments(
    "--optimizer-option",
    "optimizer_options",
    "One optimizer's option, under its label or name.",
    "LABEL.NAME=VALUE",
)
@click.option(
    "--seeds", type=int, help=stating(defaults.SEEDS, "Runs of each optimizer on each plate.")
)
@options.searching
@options.cluster
@options.scoring
def compare(
    plates: tuple[str, ...],
    optimizers: tuple[str, ...],
    optimizer_options: dict[str, str] | None,
    out: str | None,
    resume: str | None,
    **settings: Any,
) -> None:
    """Compare optimizers over many seeds, with equal budgets.

    With --resume, failed runs are tried again, and new plates, optimizers and seeds are added.
    """
    nested: dict[str, dict[str, str]] = {}
    for key, value in (optimizer_options or {}).items():
        optimizer, dot, name = key.rpartition(".")
        if not dot:
            raise IllusionError(
                f"say whose option {key!r} is, as in {DEFAULTS.compared[0]}.{key}={value}"
            )
        nested.setdefault(optimizer, {})[name] = value
    out = folder_for(out, resume, "compare")
    with progress_bar("Comparing") as update:
        comparison = illusionlab.compare(
            plates,
            ",".join(optimizers) if optimizers else None,
            optimizer_options=nested,
            out=out,
            resume=resume,
            progress=update,
            **settings,
        )
    _print_rankings(comparison)
    for note in comparison.notes:
        say(note)
    say(f"Open {Path(str(out or resume)) / 'index.html'}")


def _print_rankings(comparison: "Comparison") -> None:
    rows = [
        {"plate": s.plate, "rank": s.rank, "optimizer": s.optimizer, "median": s.median_text}
        | ({"95% interval": s.interval_text} if comparison.has_intervals else {})
        | ({"failed": s.failed} if comparison.has_failures else {})
        | dict(zip(("model s", "optimizer s"), s.seconds_texts, strict=True))
        | {"beats": ", ".join(s.beats)}
        for s in comparison.standings
    ]
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    if overall := comparison.overall:
        click.echo()
        print_table(
            ["overall rank", "optimizer", "targets reached", "on average"],
            [[r.rank, r.optimizer, f"{r.final:.0%}", f"{r.mean:.0%}"] for r in overall.standings],
        )
