"""The files that show a comparison."""

import shlex
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import fields
from pathlib import Path
from typing import Any, TypeAlias

from illusionlab.experiments.comparison import chart, overall, values
from illusionlab.experiments.comparison.failures import FailedRun
from illusionlab.experiments.comparison.outcome import Comparison
from illusionlab.experiments.comparison.records import ComparisonRecord
from illusionlab.experiments.comparison.statistics import Test
from illusionlab.exports.card import Card
from illusionlab.exports.messages import without_folders
from illusionlab.exports.pages import page
from illusionlab.exports.seals import renew_exports
from illusionlab.exports.sharing import in_words, shareable
from illusionlab.exports.tables import csv_text
from illusionlab.files import FORMAT

Cards: TypeAlias = Mapping[str, Mapping[str, Card]]
"""The best palettes, by plate and optimizer."""
_Row: TypeAlias = Mapping[str, Any]


def write(comparison: Comparison, cards: Cards, record: ComparisonRecord, out: Path) -> None:
    saved = record.to_json()
    settings = shareable(saved["shared"] | saved["settings"])
    pictures = {
        plate: [*map(chart.picture, chart.curves(plate, optimizers))]
        for plate, optimizers in comparison.counted.items()
    }
    files: dict[str, str | bytes] = {"curves.png": chart.encode(chart.tiled([*pictures.values()]))}
    if comparison.overall:
        files["overall.png"] = comparison._repr_png_()
    setups = {label: _setup(label, record, settings) for label in record.lineup.optimizers}
    files["index.html"] = page(
        "comparison.html",
        title="Optimizers compared",
        comparison=comparison,
        overall_picture=files.get("overall.png"),
        targets=overall,
        charts={plate: [*map(chart.encode, row)] for plate, row in pictures.items()},
        cards=cards,
        record=record,
        meanings={
            p.name: values.meaning(p, record.shared.settings.criteria) for p in record.plates
        },
        setups=setups,
        settings=settings,
    )
    files |= _tables(comparison, cards, record, setups)
    renew_exports({out / name: content for name, content in files.items()})


def _setup(label: str, record: ComparisonRecord, settings: Mapping[str, Any]) -> str:
    """What stands behind a label. Empty for an optimizer that goes by its name, as it comes."""
    options = in_words(settings["optimizer_options"].get(label, {}))
    return "; ".join(filter(None, [without_folders(record.lineup.labels.get(label, "")), options]))


def _tables(
    comparison: Comparison, cards: Cards, record: ComparisonRecord, setups: Mapping[str, str]
) -> dict[str, str]:
    origins = {plate.name: record.provenance(plate).to_json() for plate in record.plates}
    of_all = record.provenance(*record.plates).to_json()

    def table(rows: Iterable[_Row], kind: Any = None) -> str:
        """`kind` is the rows' dataclass, which gives the header if there may be none."""
        whole = [{**r, "format": FORMAT, **origins.get(r.get("plate", ""), of_all)} for r in rows]
        if whole:
            return csv_text(whole)
        header = [*(field.name for field in fields(kind)), "format", *of_all]
        return ",".join(header) + "\r\n"

    summary = (
        vars(s)
        | {
            "beats": shlex.join(s.beats),
            "best": _words(cards[s.plate][s.optimizer].colors if s.best else {}),
            "found": bool(s.best and not cards[s.plate][s.optimizer].objection),
            "setup": setups[s.optimizer],
        }
        for s in comparison.standings
    )
    tables = {
        "summary.csv": table(summary),
        "tests.csv": table(map(vars, comparison.tests), Test),
        "failures.csv": table(map(vars, comparison.failures), FailedRun),
        "trials.csv": table(_trials(comparison)),
    }
    if whole := comparison.overall:
        tables["overall.csv"] = table(
            {"optimizer": reach.optimizer, "evaluations": count, "share": share}
            for reach in whole.standings
            for count, share in enumerate(reach.shares, start=1)
        )
        tables["targets.csv"] = table(
            {"plate": plate, "target": target}
            for plate, targets in whole.targets.items()
            for target in targets
        )
    return tables


def _trials(comparison: Comparison) -> Iterator[_Row]:
    for plate, optimizers in comparison.runs.items():
        for optimizer, seeds in optimizers.items():
            for seed, run in enumerate(seeds):
                for trial in run:
                    yield {
                        "plate": plate,
                        "optimizer": optimizer,
                        "seed": seed,
                        "index": trial.index,
                        "value": trial.score and trial.score.value,
                        "drift": trial.score and trial.score.drift,
                        "model_seconds": trial.model_seconds,
                        "optimizer_seconds": trial.optimizer_seconds,
                        "colors": _words(trial.colors),
                        "error": trial.error and without_folders(trial.error),
                        "run_failed": not comparison.counted[plate][optimizer][seed],
                    }


def _words(colors: Mapping[str, str]) -> str:
    return " ".join(f"{name}={color}" for name, color in colors.items())
