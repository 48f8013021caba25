"""`score` on tables, sweeps, runs and several observers."""

import csv
import json
from importlib.metadata import version
from pathlib import Path

import numpy as np
import pytest
from illusionlab.plugins.observers import Surround
from PIL import Image

import illusionlab
from illusionlab import IllusionError, score
from illusionlab.inputs.conditions import sweep_values

PLATE = "simultaneous-contrast"
COLORS = {"patch": "gray", "left": "black", "right": "white"}
WORDS = "patch=gray", "left=black", "right=white"
RULE, INSTANT = {"observer": "center-surround"}, {"observer": "instant"}
TABLE = "ID,Patch Size,patch,left,right\na,0.125,gray,black,white\nb,0.5,tan,navy,gold\n"


def drifts(scores):
    return [getattr(each, "drift", None) for each in scores]


def saved_rows(path):
    return list(csv.DictReader(Path(path).read_text(encoding="utf-8-sig").splitlines()))


def lines(figure):
    """Each panel's labeled lines."""
    return [
        {
            line.get_label(): line.get_xydata().tolist()
            for line in axes.lines
            if line.get_label()[0] != "_"
        }
        for axes in figure.axes
    ]


def test_a_table_a_sweep_and_two_observers_give_what_each_gives_alone(write):
    observers = ["instant", "center-surround"]
    scores = score(
        PLATE, palettes=write("t.csv", TABLE), sweep={"degrees": [4, 16]}, observer=observers
    )
    assert [(r["ID"], r["patch_size"], r["degrees"], r["observer"]) for r in scores.rows()] == [
        (name, size, degrees, observer)
        for name, size in (("a", 0.125), ("b", 0.5))
        for degrees in (4, 16)
        for observer in observers
    ]
    colors, options = {"patch": "tan", "left": "navy", "right": "gold"}, {"patch_size": 0.5}
    assert drifts(scores[4:6]) == [
        score(PLATE, colors, plate_options=options, observer="instant", degrees=4).drift,
        score(PLATE, colors, plate_options=options, **RULE).drift,
    ]
    assert len(set(drifts(scores[::2]))) == 4
    by_degrees = lines(scores.chart())[0]
    assert by_degrees["patch_size=0.5"] == [[4, scores[4].drift], [16, scores[6].drift]]


def test_the_command_writes_a_table_that_can_be_scored_again(cli, write):
    table = write("t.csv", "drift;patch_size;note\nmine;0,5;=1+1\n;;é\n")
    printed = cli(
        "score",
        PLATE,
        *WORDS,
        "--palettes",
        table,
        "--observer",
        "center-surround,none",
        "--out",
        "o.csv",
        "--plot",
        "o.svg",
    )
    assert printed.stdout.split()[:5] == ["drift", "patch_size", "note", "center-surround", "none"]
    assert "change no score: drift, note" in printed.stderr
    rows = saved_rows("o.csv")
    assert [(r["given_drift"], r["patch_size"], r["note"]) for r in rows[::2]] == [
        ("mine", "0.5", "'=1+1"),
        ("", "0.25", "é"),
    ]
    assert (rows[0]["version"], rows[0]["degrees"]) == (version("illusionlab"), "16.0")
    assert float(rows[0]["delta_l"]) < -5
    again = score(PLATE, palettes="o.csv", **RULE)
    assert drifts(again[::2]) == [float(row["drift"]) for row in rows[::2]]
    assert Path("o.svg").stat().st_size > 1000
    assert "exists" in cli("score", PLATE, *WORDS, "--out", table, code=2).stderr


def test_no_slot_of_a_built_in_plate_has_a_results_name():
    results = score(PLATE, COLORS, observer=["none"]).rows()[0].keys() - {"plate", *COLORS}
    for plate in illusionlab.list()["plates"]:
        assert not results & illusionlab.load_plate(plate["name"]).slots.keys()


def test_every_json_says_who_saw_it(cli):
    words = "score", PLATE, *WORDS, "--observer", "instant", "--json"
    one = json.loads(cli(*words, "--degrees", 5, "--out", "o.json").stdout)
    assert one["provenance"].items() >= {"observer": "instant", "degrees": 5}.items()
    assert len(one["provenance"]["revision"]) == 40
    assert json.loads(Path("o.json").read_text())["scores"] == [one]
    near, far = json.loads(cli(*words, "--width-cm", 20, "--sweep", "distance_cm=10,100").stdout)
    assert (near["provenance"]["degrees"], far["columns"]["distance_cm"]) == (90, 100)


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("1, 2,5", "1 2 5"),
        ("1:3", "1 2 3"),
        ("0.1:0.3:0.1,1", "0.1 0.2 0.3 1"),
        ("2:20:x2", "2 4 8 16"),
        ("rgb(1,2,3),red", "rgb(1,2,3) red"),
    ],
)
def test_values_of_a_sweep(text, values):
    assert sweep_values("x", text) == values.split()


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"sweep": {"patch_sise": [0.5]}}, "did you mean 'patch_size'"),
        ({"sweep": {"patch_size": "0.1:0.5"}}, "FROM:TO:STEP"),
        ({"sweep": {"patch_size": "3:1"}}, "FROM:TO:STEP"),
        ({"sweep": {"size": "1:1e9"}}, "to 1,000 values"),
        ({"sweep": {"size": range(999), "grounds": range(999)}}, "past the limit"),
        ({"sweep": {"patch_size": [2, 3]}}, "patch_size must be from"),
        ({"sweep": {"degrees": [2, 3]}}, "no use for --degrees"),
        ({"sweep": {"patch": ["red"]}}, "patch is given, and is also swept"),
        ({"sweep": {"size": [16]}, "plate_options": {"size": 8}}, "also swept"),
        ({"sweep": {"size": [16]}, "palettes": [{"size": 8}]}, "both swept and a column"),
        ({"palettes": [{"pach_size": 0.5}]}, "did you mean 'patch_size'"),
        ({"palettes": [{"Degree": 4}]}, "did you mean 'degrees'"),
        ({"observer": ["none", "surround"], "model": "sd15"}, "no use for --model"),
        ({"observer": ["none", "nobody"]}, "unknown observer"),
        ({"observer": ["none", "surround"], "papers": [*COLORS.values()]}, "one palette"),
        ({"out": "scores.xlsx"}, "end it in .csv"),
    ],
)
def test_mistakes(keywords, message):
    with pytest.raises(IllusionError, match=message):
        score(PLATE, COLORS, **RULE | keywords)


def test_a_bad_value_fails_alone_and_names_no_folder():
    colors = {"bar": "gray", "first": "navy", "second": "gold"}
    thin, wide = score("munker-white", colors, sweep={"stripe": np.array([0, 2])}, **RULE)
    assert thin.error.startswith("munker-white.yaml:")
    assert (thin.columns["stripe"], thin.provenance.observer) == (0, "center-surround")
    assert wide.drift == score("munker-white", colors, plate_options={"stripe": 2}, **RULE).drift


def test_stripes_need_not_divide_their_area():
    scores = score("munker-white", sweep={"stripe": "1:4:0.25"}, **RULE)
    assert None not in drifts(scores)
    assert [not each.rounded for each in scores[:5]] == [True, False, False, False, True]


def test_rounding_is_said_for_the_pixels_that_each_observer_gets(caplog):
    sizes = {"patch_size": [0.1, 1 / 3, 0.5]}
    scores = score(PLATE, COLORS, sweep=sizes, observer=["none", "instant"])
    assert [bool(each.rounded) for each in scores] == [True, True, True, False, False, False]
    assert "3.2 pixels wide was rounded to 4, on a grid of 32 x 32" in caplog.text
    assert (
        score(PLATE, COLORS, plate_options={"patch_size": 0.1}, **RULE).rounded == scores[0].rounded
    )
    assert not any(each.rounded for each in score(["confetti", "koffka-ring"], **RULE))


def test_an_option_may_add_a_slot_and_a_slot_may_be_swept():
    rows = [{"grounds": 2, "middle": float("nan")}, {"grounds": 3, "middle": (0, 0, 255)}]
    grounds = {"left": "black", "right": "white"}
    scores = score(PLATE, grounds, palettes=rows, sweep={"patch": "gray,tan"}, **RULE)
    assert [each.colors.get("middle") for each in scores] == [None, None, "#0000ff", "#0000ff"]
    assert [each.colors["patch"] for each in scores[:2]] == ["#808080", "#d2b48c"]
    by_patch, by_grounds = lines(scores.chart())
    assert [len(points) for points in (*by_patch.values(), *by_grounds.values())] == [2] * 4


def test_each_observer_gets_its_own_options_and_name():
    observers = ["surround", "center-surround"]
    both = score(PLATE, COLORS, observer=observers, observer_options={"share": 0.1})
    alone = score(PLATE, COLORS, observer="surround", observer_options={"share": 0.1})
    assert drifts(both) == [alone.drift, score(PLATE, COLORS, **RULE).drift]
    twins = score(PLATE, COLORS, observer=[Surround(None, 0.1), Surround(None, 0.3)])
    assert len({each.provenance.observer for each in twins}) == 2
    assert [bar.get_width() for bar in twins.chart().axes[0].patches] == drifts(twins)


def test_a_run_is_scored_as_it_was_searched_unless_told_otherwise(cli):
    settings = {"observer": "instant", "degrees": 5, "metric": "ciede2000", "either_way": True}
    settings["plate_options"] = {"patch_size": 0.5}
    run = illusionlab.search(PLATE, optimizer="random", budget=8, out="run", **settings)
    assert (
        [s.value for s in score("run")]
        == [s.value for s in score(run)]
        == [s.value for s in run.palettes]
    )
    swept = json.loads(
        cli(
            "score", "run", "--sweep", "degrees=5,20", "--sweep", "shape=square,circle", "--json"
        ).stdout
    )
    assert len(swept) == 4 * len(run.palettes)
    changed = settings | {"degrees": 20, "plate_options": {"patch_size": 0.5, "shape": "circle"}}
    assert [swept[0]["drift"], swept[3]["drift"]] == [
        run.best.drift,
        score(PLATE, run.best.colors, **changed).drift,
    ]
    ruled = score("run", {"patch": "red"}, **RULE)[0]
    assert (ruled.colors["patch"], ruled.drift) == ("#ff0000", ruled.ciede2000)


def test_a_run_keeps_its_own_plate_when_the_file_is_edited(root, write):
    text = (root / "plates/munker-white.yaml").read_text()
    run = illusionlab.search(write("p.yaml", text), optimizer="random", budget=4, out="run", **RULE)
    assert len(score("run", sweep={"stripe": [1, 2]})) == 2 * len(run.palettes)
    assert len(score("run", palettes=[{"stripe": 1}, {"bar": "red"}])) == 2 * len(run.palettes)
    assert drifts(score("run", palettes=[run.best.colors])) == [run.best.drift]
    write("p.yaml", text.replace("[10, ", "[12, "))
    assert score("run")[0].drift == run.best.drift
    with pytest.raises(IllusionError, match="no longer the plate that was searched"):
        score("run", sweep={"stripe": [1, 2]})


def test_progress_counts_the_whole_batch():
    seen = []
    score(
        PLATE,
        COLORS,
        sweep={"size": [16, 32]},
        observer=["none", "surround"],
        progress=lambda *n: seen.append(n),
    )
    assert seen == [(1, 4), (2, 4), (3, 4), (4, 4)]


def test_shapes_that_only_words_have_moved_are_not_called_rounded(write):
    plate = write(
        "own.yaml",
        """
size: [64, 32]
parameters: {word: A, veil: 0.5}
colors: {ink: gray, left: navy}
shapes:
  - {rect: [0, 0, 32, 32], color: left, opacity: $veil}
  - {text: $word, at: [4, 4, 24, 24], color: ink, target: a}
  - {text: $word, at: [36, 4, 24, 24], color: ink, target: b}
goal: {differ: [a, b]}
""",
    )
    scores = score(plate, sweep={"word": ["OK", "No"], "veil": [0.6, 0.9]}, **RULE)
    assert [each.rounded for each in scores] == [None] * 4


@pytest.mark.parametrize(("plate", "options"), [("snake", {}), ("photograph", {"hue": "blue"})])
def test_a_plate_alone_is_scored_in_the_colors_that_render_draws(plate, options):
    drawn = illusionlab.render(plate, plate_options=options)
    assert score(plate, plate_options=options, **RULE).colors == drawn.colors


def test_a_run_where_it_cannot_serve_is_called_a_run():
    papers = [*COLORS.values()]
    result = illusionlab.search(PLATE, papers=papers, out="run", budget=4, **RULE)
    with pytest.raises(IllusionError, match="papers rank one palette"):
        score("run", papers=papers)
    with pytest.raises(IllusionError, match="run is a run's folder"):
        illusionlab.explain("run", {"patch": "tan"})
    with pytest.raises(IllusionError, match=r"not a Result$"):
        illusionlab.explain(result, {"patch": "tan"})


def test_every_failed_row_names_its_model_and_no_folder(write, watched):
    table = write("t.csv", "degrees\n999\n8\n").resolve()
    failed, scored = score(PLATE, COLORS, palettes=table, observer="instant")
    assert failed.error.startswith("t.csv:2")
    assert failed.provenance.revision == scored.provenance.revision is not None

    def fault():
        raise OSError("/home/jo/a client/w.bin is gone")

    watched.FAULTS.update(dict.fromkeys(range(99), fault))
    failed, _ = score(PLATE, COLORS, observer=["watched", "none"])
    assert "w.bin is gone" in failed.error and "client" not in failed.error


def test_results_scored_again_keep_their_text_and_grow_no_wider():
    first = score("lettering", sweep={"text": ["=A1", "-B"]}, out="1.csv", observer="instant")
    again = score("lettering", palettes="1.csv", out="2.csv", observer="instant")
    assert drifts(again) == drifts(first)
    rows = score("lettering", palettes=again.rows(), **RULE).rows()
    assert rows[0].keys() == again.rows()[0].keys()
    earlier = {"earlier_plate", "earlier_observer", "earlier_drift"}
    assert rows[0].keys() - first.rows()[0].keys() == earlier
    assert [(row["text"], row["earlier_observer"], row["earlier_drift"]) for row in rows] == [
        (text, "instant", each.drift) for text, each in zip(["=A1", "-B"], first, strict=True)
    ]


def test_a_column_of_ones_own_neither_hides_nor_is_hidden(write):
    score(
        PLATE,
        COLORS,
        palettes=write("t.csv", "format,plate,degrees\nA4,IV,8\n"),
        out="o.csv",
        **RULE,
    )
    (row,) = saved_rows("o.csv")
    names = "format", "given_format", "plate", "given_plate"
    assert [row[name] for name in names] == ["1", "A4", PLATE, "IV"]


OWN = """
    parameters: {side: SIDE, paper: 808080}
    size: [64, 32]
    colors: {p: $paper, a: black, b: white}
    shapes:
      - {rect: [0, 0, 32, 32], color: a}
      - {rect: [32, 0, 32, 32], color: b}
      - {rect: [8, 8, $side, $side], color: p, target: a}
      - {rect: [40, 8, $side, $side], color: p, target: b}
    goal: {differ: [a, b]}
"""


def test_plates_and_runs_of_one_name_keep_their_own_rows_and_lines(write):
    for folder, side in ("A", "4"), ("B", "16"):
        Path(folder).mkdir()
        write(f"{folder}/own.yaml", OWN.replace("SIDE", side))
        illusionlab.search(PLATE, out=f"{folder}/run", budget=1, seed=int(side), **RULE)
    swept = score(["A/own.yaml", "B/own.yaml", "snake"], sweep={"degrees": [4, 8]}, **INSTANT)
    assert [*lines(swept.chart())[0]] == ["A/own.yaml", "B/own.yaml", "snake"]
    assert [row["run"] for row in score(["A/run", "B/run"]).rows()] == ["A/run", "B/run"]
    objects = [illusionlab.load_plate(f"{folder}/own.yaml") for folder in "AB"]
    assert [row["plate"] for row in score(objects, **RULE).rows()] == ["own (1)", "own (2)"]


def test_a_swept_option_scores_as_it_does_when_given_alone():
    swept = score("photograph", sweep={"hue": "gray,blue"}, **RULE)
    alone = [score("photograph", plate_options={"hue": hue}, **RULE) for hue in ("gray", "blue")]
    assert [(s.colors, s.drift) for s in swept] == [(s.colors, s.drift) for s in alone]


def test_digits_that_are_a_color_or_words_are_no_number(write):
    own = write("own.yaml", OWN.replace("SIDE", "8"))
    swept = score(own, sweep={"paper": "gold,001020"}, **RULE)
    assert [each.colors["p"] for each in swept] == ["#ffd700", "#001020"]
    words = write("words.yaml", "generator: lettering\nparameters: {n: 5}\nwith: {text: $n}")
    colors = illusionlab.render("lettering").colors
    assert [row["n"] for row in score(words, colors, sweep={"n": "007,1.50"}, **RULE).rows()] == [
        "007",
        "1.50",
    ]


def save_photograph(path, color):
    pixels = np.full((60, 80, 3), 120, np.uint8)
    pixels[20:40, 30:50] = color
    Path(path).parent.mkdir(exist_ok=True)
    Image.fromarray(pixels).save(path)


def test_a_file_in_a_table_starts_from_the_tables_folder(write):
    save_photograph("a.png", (40, 60, 200)), save_photograph("sub/a.png", (200, 40, 40))
    (row,) = score("photograph", palettes=write("sub/t.csv", "picture\na.png"), **RULE)
    beside = score("photograph", plate_options={"picture": "sub/a.png"}, **RULE)
    assert (row.colors, row.columns["picture"]) == (beside.colors, "a.png")


@pytest.mark.parametrize("picture", ["sub/a.png", "~/sub/a.png", Path("sub/a.png")])
def test_a_runs_file_is_found_from_any_folder(monkeypatch, picture):
    monkeypatch.setenv("HOME", str(Path.cwd()))
    save_photograph("sub/a.png", (200, 40, 40))
    options = {"picture": picture}
    illusionlab.search("photograph", plate_options=options, budget=1, out="run", **RULE)
    here = score("run", sweep={"vivid": [0.8, 1.3]})
    monkeypatch.chdir("sub")
    assert drifts(score("../run", sweep={"vivid": [0.8, 1.3]})) == drifts(here)
    assert len({*drifts(here)} - {None}) == 2


def test_a_line_break_from_windows_is_one_in_a_chart(caplog):
    rows = [{"text": "A\r\nB"}, {"text": "C D"}]
    score("lettering", palettes=rows, plot="a.png", **RULE)
    assert "font" not in caplog.text


def test_runs_of_two_metrics_never_share_a_column():
    for metric in "din99", "ciede2000":
        illusionlab.search(PLATE, metric=metric, budget=1, out=metric, **RULE)
    with pytest.raises(IllusionError, match="by ciede2000 and din99"):
        score(["din99", "ciede2000"])
    rows = score(["din99", "ciede2000"], metric="ciede2000").rows()
    assert {(row["metric"], row["drift"] == row["ciede2000"]) for row in rows} == {
        ("ciede2000", True)
    }


def test_a_calibration_goes_to_its_own_observer_and_is_recorded_with_the_options(write):
    matches = write("m.csv", "test,surround,gray,match\n#808080,black,gray,#909090")
    half = {"observer_options": {"share": 0.1}}
    illusionlab.calibrate(matches, Path("c.json").resolve(), observer="surround", **half)
    both = score(PLATE, COLORS, observer=["instant", "surround"], calibration="c.json", **half)
    plain, fitted = both.rows()
    assert (plain["calibration"], plain["observer_options"]) == (None, None)
    assert (fitted["calibration"], fitted["observer_options"]) == ("c.json", "share=0.1")
    assert plain["drift"] == score(PLATE, COLORS, **INSTANT).drift
    assert "surround (share=0.1, c.json)" in both.credit()
    with pytest.raises(IllusionError, match="which instant imitates"):
        score(PLATE, COLORS, observer=["instant", "none"], calibration="c.json")
