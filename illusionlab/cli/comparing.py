"""`compare`."""

from pathlib import Path
from typing import Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.folders import folder_for
from illusionlab.cli.options import stating
from illusionlab.cli.terminal import print_table, progress_bar, say
from illusionlab.errors import IllusionError
from illusionlab.extensions.defaults import DEFAULTS


@click.command()
@click.argument("plates", nargs=-1, metavar="[PLATE]...")
@click.option(
    "--optimizers",
    metavar="A,B",
    help=stating(",".join(DEFAULTS.compared), f"And always {DEFAULTS.baseline}."),
)
@options.assignments(
    "--optimizer-option", "optimizer_options", "One optimizer's option.", "OPTIMIZER.NAME=VALUE"
)
@click.option(
    "--seeds", type=int, help=stating(defaults.SEEDS, "Runs of each optimizer on each plate.")
)
@options.searching
@options.cluster
@options.scoring
def compare(
    plates: tuple[str, ...],
    optimizers: str | None,
    optimizer_options: dict[str, str] | None,
    out: str | None,
    resume: str | None,
    **settings: Any,
) -> None:
    """Compare optimizers over many seeds, with equal budgets."""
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
            optimizers,
            optimizer_options=nested,
            out=out,
            resume=resume,
            progress=update,
            **settings,
        )
    rows = [
        {"plate": s.plate, "rank": s.rank, "optimizer": s.optimizer, "median": s.median_text}
        | ({"95% interval": s.interval_text} if comparison.has_intervals else {})
        | {"model s": f"{s.model_seconds:.2f}", "optimizer s": f"{s.optimizer_seconds:.2f}"}
        | {"beats": ", ".join(s.beats)}
        for s in comparison.standings
    ]
    print_table(list(rows[0]), [list(row.values()) for row in rows])
    for note in comparison.notes:
        say(note)
    say(f"Open {Path(str(out or resume)) / 'index.html'}")
