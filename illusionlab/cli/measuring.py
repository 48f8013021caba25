"""`score` and `explain`."""

import os.path
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import click

import illusionlab
from illusionlab.api import defaults
from illusionlab.cli import options
from illusionlab.cli.options import given, stating
from illusionlab.cli.terminal import headline, print_json, print_table, progress_bar, say, swatches
from illusionlab.extensions.defaults import DEFAULTS

if TYPE_CHECKING:
    from illusionlab.exports.batches import Scores
    from illusionlab.scoring.scores import Failure, Score


@click.command()
@click.argument("first", metavar="PLATE_PICTURE_OR_FOLDER...")
@click.argument("words", nargs=-1, metavar="[SLOT=COLOR]...")
@click.option("--palettes", metavar="FILE.csv", help="A column for each slot, option or size.")
@options.assignments(
    "--sweep", "sweep", "An option, a slot or degrees, at 1,2,5 or FROM:TO:STEP.", "NAME=VALUES"
)
@options.papers
@options.plate_options
@click.option(
    "--mask", metavar="FILE", help="A picture's targets, or a folder of masks.  [NAME-mask.png]"
)
@click.option("--size", type=int, help="Reduce an image's shorter side to this many pixels.")
@options.linear
@click.option("--out", metavar="FILE", help="Write the scores to a .csv or a .json.")
@click.option(
    "--plot", metavar="FILE", help="Plot drift against the sweep, or one score's against timesteps."
)
@options.judging
@click.option(
    "--observer",
    "observers",
    multiple=True,
    metavar="NAME[,NAME]",
    help=stating(DEFAULTS.observer, "Who looks: names, or distilled files."),
)
@options.how_viewed
@options.as_json
@options.force
@click.pass_context
def score(
    context: click.Context,
    /,
    first: str,
    words: Sequence[str],
    observers: Sequence[str],
    as_json: bool,
    **arguments: Any,
) -> None:
    """Measure how far the targets drift in given colors, in pictures, or in a run's palettes."""
    # A file's name may hold an equals sign or a comma.
    more = [word for word in words if _is_source(word)]
    names = [name.strip() for n in observers for name in ([n] if _exists(n) else n.split(","))]
    with progress_bar("Scoring") as update:
        scored: Any = illusionlab.score(
            [first, *more] if more else first,
            options.pairs(context, context.command.params[1], [w for w in words if w not in more]),
            observer=names if len(names) > 1 else next(iter(names), None),
            progress=update,
            **arguments,
        )
    many = isinstance(scored, list)
    if warnings := [
        each.warning for each in (scored if many else [scored]) if getattr(each, "warning", None)
    ]:
        marked = " (marked *)" * (not as_json)
        say(f"In {len(warnings)} of {len(scored)}{marked}: {warnings[0]}" if many else warnings[0])
    if as_json:
        print_json(scored.to_json())
    elif many:
        _print_many(scored)
    else:
        _print_one(scored, bool(arguments["papers"]))
    for path in filter(None, (arguments["out"], arguments["plot"])):
        say(f"Wrote {path}")


def _exists(word: str) -> bool:
    return os.path.exists(word)  # noqa: PTH110 (pathlib's raises on a long word)


def _is_source(word: str) -> bool:
    """Or else it is meant as SLOT=COLOR."""
    from illusionlab.color import is_color

    return _exists(word) or not ("=" in word or is_color(word))


def _print_one(scored: Any, ranked: bool) -> None:
    from illusionlab.exports.words import explain

    click.echo(f"{headline(scored)}, CIEDE2000 {scored.ciede2000:.2f} {swatches(scored.colors)}")
    for name, sentence in explain(scored).items():
        click.echo(f"  {name}: {sentence}")
    if ranked:
        place = scored.standing
        about = "" if place.exact else "about "
        if place.broken:
            click.echo(f"It ranks last, since an attempt needs {place.broken}.")
        else:
            click.echo(f"It ranks {about}{place.rank:,} of the {place.of:,} that the papers allow.")
        if better := place.swapped:
            swap = swatches({place.swap: better.colors[place.swap]}).strip()
            click.echo(f"The swap that helps most is {swap}: {headline(better)}.")
        else:
            click.echo("No one swap helps.")


def _print_many(scores: "Scores") -> None:
    """A line for each condition, with a column of drifts for each observer."""
    lines = scores.side_by_side()
    cells = [{**line[0].columns} for line in lines]
    records = [[each.provenance for each in line if each.provenance] for line in lines]
    if len({first.degrees for first, *_ in records} - {None}) > 1:
        for row, (first, *_) in zip(cells, records, strict=True):
            row["degrees"] = first.degrees or row.get("degrees")
    names = [*dict.fromkeys(name for row in cells for name in row)]
    names = [n for n in names if n not in ("plate", "run") or len({r.get(n) for r in cells}) > 1]
    heads = ["drift"] if scores.observers == 1 else [record.observer for record in records[0]]
    if all(getattr(each, "estimate", True) for each in scores) and scores.observers == 1:
        heads = ["drift (estimate)"]
    print_table(
        [*names, *heads, ""],
        [
            [*(_cell(row.get(name)) for name in names), *map(_drift, line), _remark(line)]
            for row, line in zip(cells, lines, strict=True)
        ],
    )
    say(scores.credit())


def _cell(value: object) -> str:
    text = f"{value:g}" if isinstance(value, float) else "" if value is None else str(value)
    return "".join(letter if letter.isprintable() else " " for letter in text)


def _drift(outcome: "Score | Failure") -> str:
    from illusionlab.scoring.scores import Failure

    if isinstance(outcome, Failure):
        return "failed"
    return f"{outcome.drift:5.2f}{'*' * bool(outcome.warning)}"


def _remark(line: Sequence["Score | Failure"]) -> str:
    from illusionlab.scoring.scores import Failure

    if errors := dict.fromkeys(each.error for each in line if isinstance(each, Failure)):
        return _cell("; ".join(errors))
    return swatches(line[0].colors) + " (rounded)" * any(each.rounded for each in line)


@click.command()
@click.argument("plate")
@options.colors
@click.option("--out", default="drift-map.png", metavar="FILE", show_default=True)
@click.option("--slot", help="The ground to vary.  [the first that is left open]")
@click.option(
    "--chroma", type=float, help=stating(defaults.CHROMA, "Of that ground, as far as sRGB allows.")
)
@options.papers
@options.plate_options
@options.metric
@options.viewing
@options.force
def explain(colors: dict[str, str] | None, **arguments: Any) -> None:
    """Map drift over a ground's hue and lightness, for a given patch."""
    with progress_bar("Mapping") as update:
        found = illusionlab.explain(colors=colors or {}, progress=update, **given(arguments))
    click.echo("\n".join(found.sentences))
    say(f"Wrote {arguments['out']}")
