import html
import json
import re
import shlex
from itertools import combinations
from pathlib import Path
from statistics import median

import numpy as np
import pytest

import illusionlab
from illusionlab import IllusionError, testing
from illusionlab.color import from_hex, to_hex, to_lab, to_lch
from illusionlab.exports.words import color_name
from illusionlab.kit import Reading
from illusionlab.optimization.settings import Bounds
from illusionlab.optimization.space import Space

PLATE = "simultaneous-contrast"
GENERATORS = [PLATE, "one-looks-like-two", "two-look-like-one", "checker-shadow"]


def search(plate=PLATE, **settings):
    return illusionlab.search(plate, **{"observer": "surround", "budget": 12, **settings})


@pytest.mark.parametrize("name", ["composite", "gp", "cma-es", "random", "nevergrad:TwoPointsDE"])
def test_optimizer_contract(name):
    testing.check_optimizer(name, budget=14)


@pytest.mark.parametrize("name", ["surround", "center-surround", "none", "instant"])
def test_observer_contract(name):
    testing.check_observer(name)


@pytest.mark.parametrize("plate", GENERATORS)
@pytest.mark.parametrize("optimizer", ["composite", "gp", "cma-es", "random"])
def test_every_generator_searches_with_every_optimizer(plate, optimizer):
    result = search(plate, optimizer=optimizer, budget=11)
    assert [trial.index for trial in result.trials] == list(range(11))
    scores = [trial.score for trial in result.trials]
    if result.aim == "match" and result.found:
        scores = [s for s in scores if s.drift <= 2 < s.physical and s.physical - s.drift >= 1]
    assert result.best.value == max(score.value for score in scores)


def test_the_folder_holds_the_documented_files(cli):
    printed = cli(
        "search", PLATE, "--observer", "surround", "--budget", 9, "--seed", 3, "--out", "run"
    )
    saved = json.loads(Path("run/result.json").read_text())
    assert saved["format"] == 1
    assert {"plate": PLATE, "seed": 3, "optimizer": "composite"}.items() <= saved[
        "settings"
    ].items()
    assert saved["settings"]["versions"]["numpy"] == np.__version__
    assert saved["palettes"][0]["colors"]["patch"] in printed.stdout
    assert len(Path("run/trials.jsonl").read_text().splitlines()) == 9
    assert saved["palettes"][0]["colors"]["patch"] in Path("run/index.html").read_text()
    assert Path("run/best.png").read_bytes().startswith(b"\x89PNG")
    assert illusionlab.load("run") == search(budget=9, seed=3)


def test_a_reported_palette_scores_the_same_again():
    best = search("checker-shadow").best
    assert illusionlab.score("checker-shadow", best.colors, observer="surround") == best


@pytest.mark.parametrize("plate", ["simultaneous-contrast", "munker-white", "reversed-grounds"])
def test_finalists_are_ranked_clear_and_of_several_hues(plate):
    result = search(plate, observer="instant", budget=32)
    values = [score.value for score in result.palettes]
    assert len(values) == 5
    assert values == sorted(values, reverse=True)
    assert values[3] > 0.6 * values[0]
    palettes = result.plate.palettes([score.colors for score in result.palettes])
    field = Space(result.plate, Bounds()).field(palettes)
    assert [field.without(index).unlike.sum() for index in range(5)] == [4] * 5
    lightness, chroma, hue = to_lch(to_lab(result.plate.shown(palettes)[:, 0] / 255)).T
    assert (lightness > 50).sum() >= 3
    assert len({color_name(to_hex(c)) for c in result.plate.shown(palettes)[chroma > 15, 0]}) >= 3
    assert max(abs((a - b + 180) % 360 - 180) for a, b in combinations(hue[chroma > 15], 2)) > 120


def test_finalists_of_a_fixed_gray_still_differ_in_their_grounds():
    result = search(observer="instant", fix={"patch": "#666"}, budget=24)
    grounds = {
        frozenset(color_name(s.colors[n]) for n in ("left", "right")) for s in result.palettes
    }
    assert len(grounds) >= 4


def test_composite_is_far_ahead_of_general_optimizers():
    def best(optimizer):
        settings = {"observer": "instant", "start": "none", "gain": 0.25, "budget": 24, "batch": 2}
        return median(search(optimizer=optimizer, seed=s, **settings).best.drift for s in range(3))

    assert best("composite") > 1.8 * best("random")


def test_composite_fills_a_large_batch_with_different_palettes():
    trials = search(observer="instant", batch=64, budget=128).trials
    assert {trial.generation for trial in trials} == {0, 1}
    assert len({tuple(trial.colors.values()) for trial in trials}) > 120


def test_rough_steps_explore_but_never_reach_a_result(watched):
    result = search(observer="watched", budget=8, rough=8)
    assert {trial.steps for trial in result.trials} == {5}
    read_in_full = {key for key, steps in watched.LOG if steps == 15}
    for score in result.palettes:
        colors = bytes.fromhex(score.colors["right"][1:] + score.colors["patch"][1:])
        assert (result.plate.geometries[1].fingerprint, colors) in read_in_full


def test_a_list_is_exhausted_and_no_panel_is_read_twice(watched):
    swatches = ["navy", "gold", "teal", "pink"]
    result = search(
        observer="watched",
        budget=99,
        fix={"patch": "gray"},
        choose={"left": swatches, "right": swatches},
    )
    assert (
        len({tuple(trial.colors.values()) for trial in result.trials}) == len(result.trials) == 16
    )
    assert len(watched.LOG) == 4
    assert "All 16 palettes" in result.notes[-1]


def test_failed_trials_are_recorded_and_never_ranked(watched):
    def crash():
        raise RuntimeError("boom")

    watched.FAULTS |= {3: lambda: Reading(np.full((1, 3), np.nan)), 7: crash}
    result = search(observer="watched", rough=0, optimizer="gp", out="run")
    failed = [trial for trial in illusionlab.load("run").trials if not trial.score]
    assert [(t.index, t.error[-8:]) for t in failed] == [(1, "a number"), (3, "('boom')")]
    assert not any(trial.colors == score.colors for trial in failed for score in result.palettes)
    assert "2 of 12 trials failed" in result.notes[0]


def test_a_broken_observer_stops_the_search(watched):
    watched.FAULTS |= dict.fromkeys(range(999), lambda: 1 / 0)
    with pytest.raises(IllusionError, match=r"20 trials failed in a row.*ZeroDivisionError"):
        search(observer="watched", budget=99)


def test_a_match_is_found_or_its_absence_is_said():
    found = search("two-look-like-one", observer="instant", budget=32)
    assert found.found
    assert all(score.drift <= 2 < score.physical for score in found.palettes)
    assert found.best.physical > 10
    assert search("two-look-like-one", observer="instant", budget=32, tolerance=5).best.drift > 2
    missed = search("two-look-like-one", observer="none")
    assert not missed.found
    assert missed.notes[0].startswith("No match was found")


def test_minimizing_finds_a_steady_color_on_grounds_that_differ():
    best = search(observer="instant", objective="minimize-drift", budget=32).best
    assert best.drift < 1
    assert best.value > -1


def test_an_observer_that_leans_the_other_way_finds_nothing(cli):
    printed = cli(
        "search", "munker-white", "--observer", "surround", "--budget", 12, "--out", "run"
    )
    assert "No illusion was found: people see assimilation" in printed.stderr
    assert printed.stdout.startswith("Closest try")
    assert search("munker-white", observer_options={"share": -0.2}).found


def test_the_original_recipe_sets_the_posts_method_and_says_what_differs():
    result = search(recipe="original", budget=3, observer_options={"share": -0.2})
    expected = {
        "readout": None,
        "gain": 1,
        "metric": "ciede2000",
        "optimizer": "gp",
        "gap": 0,
        "depth": 300,
    }
    assert expected.items() <= result.settings.items()
    assert "as published, except for readout, steps" in result.notes[0]
    assert "against the direction that people see" in result.notes[1]


def test_a_difference_as_drawn_is_no_find():
    result = search(
        "two-look-like-one", objective="maximize-drift", observer="none", either_way=True
    )
    assert result.best.drift > 10
    assert not result.found


def test_a_wide_device_gets_enough_generations(watched):
    watched.Watched.profile = watched.Profile(batch=512)
    trials = search(observer="watched", budget=None).trials
    assert (len(trials), trials[-1].generation) == (128, 7)


def test_panels_that_differ_only_at_the_observers_size_are_both_read(watched, write):
    panels = "".join(
        f"- shapes: [{{rect: [0, 0, 32, 32], color: {name}}}, "
        f"{{rect: [12, 12, {width}, 8], color: p, target: {name}}}]\n"
        for name, width in (("a", 8), ("b", 8.3))
    )
    head = "size: [32, 32]\ncolors: {p: red, a: tan, b: tan}\ngoal: {differ: [a, b]}\npanels:\n"
    watched.Watched.profile = watched.Profile(resolution=512)
    illusionlab.score(write("plate.yaml", head + panels), palettes=[{}], observer="watched")
    assert len(watched.LOG) == 2


def test_a_failed_row_does_not_cost_a_table_its_other_scores(watched, cli, write):
    watched.FAULTS[1] = lambda: Reading(np.full((1, 3), np.nan))
    table = write("p.csv", "patch,left,right\nred,tan,navy\ngray,tan,navy")
    printed = cli("score", PLATE, "--palettes", table, "--observer", "watched", "--json")
    failed, scored = json.loads(printed.stdout)
    assert (failed["drift"], failed["colors"]["patch"]) == (None, "#ff0000")
    assert scored["drift"] > 1


@pytest.mark.parametrize(
    "options",
    [
        "--objective minimize-drift --fix patch=#c8553d --from left=#000080,#ffd700 "
        "--objective-option apart=15 --seed 3",
        "--with grounds=3 --bound left.hue=330:30 --optimizer cma-es --either-way "
        "--batch 4 --max-chroma 30 --gain 0.5",
    ],
)
def test_a_runs_page_says_what_was_asked_and_its_command_repeats_it(cli, options):
    cli("search", PLATE, "--observer", "surround", "--budget", 9, *options.split(), "--out", "run")
    page = re.sub(
        r"<(script|style|svg).*?</\1>", "", Path("run/index.html").read_text(), flags=re.S
    )
    cli(
        *shlex.split(html.unescape(re.search("<pre>illusionlab (.*)</pre>", page)[1])),
        "--out",
        "again",
    )
    assert illusionlab.load("again").trials == illusionlab.load("run").trials
    assert "about 1 can just be noticed" in page
    assert ("less drift" in page) == ("patch at #c8553d fixed" in page) == ("minimize" in options)
    assert not re.search(r"None|True|False|[{\[]&#39;", page)


def test_with_no_budget_a_started_search_stops_once_it_converges_and_resumes_alike(cli):
    def stop(trials, planned):
        if len(trials) == 5:
            raise KeyboardInterrupt

    settings = {"observer": "instant", "batch": 1}
    whole = illusionlab.search("checker-shadow", **settings)
    with pytest.raises(illusionlab.Interrupted):
        illusionlab.search("checker-shadow", out="run", progress=stop, **settings)
    assert illusionlab.search(resume="run") == illusionlab.search(resume="run") == whole
    longer = illusionlab.search(resume="run", budget=32)
    assert len(whole.trials) < len(longer.trials) == 32
    assert whole.best.value > 0.97 * longer.best.value
    assert len(illusionlab.search("checker-shadow", start="none", **settings).trials) == 32


@pytest.mark.parametrize(
    "plate", ["bezold", "confetti", "dungeon", "monnier-shevell", "munker-white"]
)
def test_assimilation_is_found(plate):
    result = illusionlab.search(plate, observer="instant", budget=8)
    assert result.found
    assert result.best.drift > 5


def test_a_slots_hue_chroma_and_lightness_can_be_bounded(cli):
    bound = {"patch.hue": (330, 30), "patch.chroma": "30:50", "left.lightness": (80, 90)}
    for trial in search(bound=bound, optimizer="random").trials:
        (_, chroma, hue), (lightness, _, _) = (
            to_lch(to_lab(from_hex(trial.colors[name]) / 255)) for name in ("patch", "left")
        )
        assert 30 <= chroma <= 50 and not 30 < hue < 330 and 80 <= lightness <= 90
    for typed, message in (
        ("patch=1:2", "say what to bound"),
        ("patch.hew=1:2", "did you mean 'hue'"),
        ("patch.hue=1-2", "written like 20:80"),
        ("patch.chroma=50:20", "no color has chroma"),
    ):
        assert message in cli("search", PLATE, "--bound", typed, code=2).stderr
