"""Progress and results as a terminal shows them."""

import json
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    from illusionlab.scoring.scores import Score

_QUIET_SECONDS = 10


def say(message: str) -> None:
    click.echo(message, err=True)


def print_json(data: Any) -> None:
    click.echo(json.dumps(data, indent=None if isinstance(data, list) else 2))


def print_table(header: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
    cells = [list(map(str, row)) for row in (header, *rows)]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        click.echo("  ".join(map(str.ljust, row, widths)).rstrip())


def swatches(colors: Mapping[str, str]) -> str:
    """As SLOT=COLOR words. Where colors can be shown, each has a block of it in front."""
    return " ".join(
        click.style("\0", bg=tuple(bytes.fromhex(color[1:]))).replace("\0", " ") + f"{name}={color}"  # type: ignore[arg-type]
        for name, color in colors.items()
    )


def headline(score: "Score") -> str:
    from illusionlab.exports.words import between

    drawn = f"{score.physical:.2f} apart as drawn, " if score.physical else ""
    control = f", control {score.control:.2f}" if score.control else ""
    estimate = " (estimate)" if score.estimate else ""
    return f"{drawn}drift {score.drift:.2f}{between(score)}{control}{estimate}"


@contextmanager
def progress_bar(label: str) -> Iterator[Callable[..., None]]:
    """Yields `update(done, total, note)`. Without a terminal it prints a line now and then."""
    from rich import progress as rich
    from rich.console import Console
    from rich.markup import escape
    from rich.text import Text

    console = Console(stderr=True)

    class Bar(rich.Progress):
        note = ""

        def get_renderables(self) -> Iterator[Any]:
            yield from super().get_renderables()
            yield Text.from_ansi(self.note)

    columns = rich.BarColumn(), rich.MofNCompleteColumn(), rich.TimeRemainingColumn(), "left"
    bar = Bar(
        escape(label),
        *columns,
        console=console,
        transient=True,
        refresh_per_second=2,
        speed_estimate_period=60,
    )
    task, said = bar.add_task(label, total=None), time.monotonic()

    def update(done: int, total: int, note: str = "") -> None:
        nonlocal said
        bar.note = note
        bar.update(task, completed=done, total=total)
        # Started late, so that a model's download bar has the terminal to itself.
        if console.is_terminal:
            bar.start()
        elif time.monotonic() - said > _QUIET_SECONDS:
            said, left = time.monotonic(), bar.tasks[0].time_remaining
            say(f"{label} {done}/{total}{f', {left:.0f} s left' if left else ''}  {note}".rstrip())

    try:
        yield update
    finally:
        if console.is_terminal:
            bar.stop()
