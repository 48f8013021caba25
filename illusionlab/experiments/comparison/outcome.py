"""What a comparison found: its rankings, its failed runs, and what a reader should know of them."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from illusionlab.experiments.comparison import statistics
from illusionlab.experiments.comparison.failures import FailedRun
from illusionlab.experiments.comparison.overall import Overall
from illusionlab.experiments.comparison.statistics import Runs, Seeds, Standing, Test

_MOST_SEEDS_NAMED = 10


@dataclass(frozen=True)
class Remark:
    text: str
    plate: str | None = None
    """The plate that it is about, if it is about one."""


@dataclass(frozen=True, kw_only=True)
class Comparison:
    standings: tuple[Standing, ...]
    tests: tuple[Test, ...]
    overall: Overall | None
    """The share of target values reached, if there are several plates."""
    failures: tuple[FailedRun, ...]
    remarks: tuple[Remark, ...]
    not_found: tuple[str, ...] = ()
    """The plates on which no optimizer has a palette that meets the standard of a search's find."""
    runs: Runs = field(repr=False)
    """The trials, by plate, optimizer and seed. A failed run has those that it finished."""
    counted: Runs = field(repr=False)
    """As the statistics take them: a failed run has none, and so is worse than any other."""

    @classmethod
    def of(cls, runs: Runs, failures: Sequence[FailedRun] = ()) -> Self:
        counted = {plate: {n: [*seeds] for n, seeds in runs[plate].items()} for plate in runs}
        for failure in failures:
            counted[failure.plate][failure.optimizer][failure.seed] = ()
        ranked = [statistics.rank(plate, optimizers) for plate, optimizers in counted.items()]
        overall = Overall.of(counted) if len(runs) > 1 else None
        remarks = [*_on_seeds(next(iter(runs.values())), [tests for _, tests in ranked])]
        remarks += _on_failures(runs, failures)
        remarks += [
            Remark(
                f"On {plate}, {_why_no_targets(counted[plate])}, so it sets no "
                "target values and is left out of the overall ranking.",
                plate,
            )
            for plate in runs
            if overall and plate not in overall.targets
        ]
        return cls(
            standings=tuple(standing for standings, _ in ranked for standing in standings),
            tests=tuple(test for _, tests in ranked for test in tests),
            overall=overall if overall and overall.targets else None,
            failures=tuple(failures),
            remarks=tuple(remarks),
            runs=runs,
            counted=counted,
        )

    def judged(self, objections: Mapping[str, str]) -> Self:
        """With the reason, for each plate on which nothing was found."""
        remarks = (Remark(f"{plate}: {reason}", plate) for plate, reason in objections.items())
        return replace(self.noting(*remarks), not_found=tuple(objections))

    def noting(self, *remarks: Remark) -> Self:
        return replace(self, remarks=(*self.remarks, *remarks))

    @property
    def notes(self) -> tuple[str, ...]:
        return tuple(remark.text for remark in self.remarks)

    @property
    def has_intervals(self) -> bool:
        return any(standing.low is not None for standing in self.standings)

    @property
    def has_failures(self) -> bool:
        return any(standing.failed for standing in self.standings)

    def _repr_png_(self) -> bytes:
        from illusionlab.experiments.comparison import chart

        rows = (
            [[chart.shares(self.overall)]]
            if self.overall
            else [[*chart.curves(*each)] for each in self.counted.items()]
        )
        return chart.encode(chart.tiled([[*map(chart.picture, row)] for row in rows]))


def _on_seeds(
    optimizers: Mapping[str, Seeds], by_plate: Sequence[Sequence[Test]]
) -> Iterator[Remark]:
    """What this many seeds could not show."""
    count, seeds = len(optimizers), len(next(iter(optimizers.values())))
    if count > 1 and seeds < (needed := statistics.seeds_needed(count)):
        yield Remark(
            f"Too few seeds to tell: with {seeds}, no difference among {count} optimizers "
            f"can be significant. Use {needed} or more."
        )
    elif count > 1:
        for leaders, *_ in by_plate:
            plate, names = leaders.plate, (leaders.first, leaders.second)
            if leaders.first_wins == 0.5:
                yield Remark(f"On {plate}, neither {' nor '.join(names)} is ahead.", plate)
            elif leaders.p_holm >= statistics.ALPHA:
                yield Remark(
                    f"On {plate}, {seeds} seeds are too few to tell {' from '.join(names)} "
                    f"(corrected p = {leaders.p_holm:.2f}).",
                    plate,
                )
    if seeds < (least := statistics.SEEDS_FOR_INTERVAL):
        yield Remark(f"The medians have no intervals: those need {least} seeds.")


def _on_failures(runs: Runs, failures: Sequence[FailedRun]) -> Iterator[Remark]:
    for plate, optimizers in runs.items():
        for name, seeds in optimizers.items():
            own = [run for run in failures if (run.plate, run.optimizer) == (plate, name)]
            crashed = [run.seed for run in own]
            if own:
                named = ", ".join(map(str, crashed[:_MOST_SEEDS_NAMED]))
                named += " and more" * (len(own) > _MOST_SEEDS_NAMED)
                yield Remark(
                    f"On {plate}, {len(own)} of {name}'s {len(seeds)} runs failed "
                    f"(seed{'s' * (len(own) > 1)} {named}): {own[0].error}",
                    plate,
                )
            ended = [trials for seed, trials in enumerate(seeds) if seed not in crashed]
            if blank := sum(not any(trial.score for trial in trials) for trials in ended):
                yield Remark(
                    f"On {plate}, every trial failed in {blank} of {name}'s {len(seeds)} "
                    "runs; trials.csv has the errors.",
                    plate,
                )
    if count := len(failures):
        yield Remark(
            f"{count} run{'s' * (count > 1)} failed. A failed run counts as worse than any other, "
            "and a resume tries it again."
        )


def _why_no_targets(runs: Mapping[str, Sequence[Sequence[object]]]) -> str:
    if any(run for seeds in runs.values() for run in seeds):
        return "no palette was better than a typical random one"
    return "every run failed"
