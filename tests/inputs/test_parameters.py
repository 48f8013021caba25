import pytest

import illusionlab
from illusionlab import IllusionError
from illusionlab.kit import Fixed, Rect

PLATE = """
    description: Costs $side.
    parameters: {side: 8, night-sky: navy}
    size: [64, 32]
    colors: {p: free, a: $night_sky, b: gold}
    shapes:
      - {rect: [0, 0, 32, 32], color: a}
      - {rect: [32, 0, 32, 32], color: b}
      - {rect: [16 - $side / 2, 12, $side, 8], color: p, target: a}
      - {rect: [WHERE, 12, $side, 8], color: p, target: b}
    goal: {differ: [a, b]}
"""


def test_with_sets_a_files_parameters_also_through_a_generator_and_a_resume(write, cli):
    path = write("a.yaml", PLATE.replace("WHERE", "(96 - $side) / 2"))
    usual = illusionlab.load_plate(path)
    changed = illusionlab.load_plate(path, plate_options={"side": 12, "night-sky": "black"})
    assert [p.panels[0].shapes[3].figure for p in (usual, changed)] == [
        Rect(44, 12, 8, 8),
        Rect(42, 12, 12, 8),
    ]
    assert (changed.slots["a"], changed.description) == (Fixed("black"), "Costs $side.")
    cli("search", path, "--with", "side=12", "--observer", "none", "--budget", 1, "--out", "run")
    assert len(illusionlab.search(resume="run", budget=2).trials) == 2
    wide = illusionlab.load_plate(write("b.yaml", "generator: munker-white\nwith: {stripe: 2}"))
    assert wide.panels[0].shapes[0].figure.height == 2


@pytest.mark.parametrize(
    ("where", "options", "message"),
    [
        ("$sid", {}, "a.yaml:9: unknown parameter 'sid'; did you mean 'side'"),
        ("$side ** 9 ** 9", {}, "a.yaml:9: cannot work out"),
        ("abs($side)", {}, "a.yaml:9: cannot work out"),
        ("1 / ($side - 8)", {}, "a.yaml:9: cannot work out"),
        ("2 * $night_sky", {}, "a.yaml:9: cannot work out"),
        ("44", {"sides": 3}, "did you mean 'side'"),
        ("44", {"side": "wide"}, "side must be a number"),
    ],
)
def test_mistakes(write, where, options, message):
    with pytest.raises(IllusionError, match=message):
        illusionlab.load_plate(
            write("a.yaml", PLATE.replace("WHERE", where)), plate_options=options
        )


def test_in_a_text_a_parameter_is_a_word_and_no_sum(write):
    text = "generator: lettering\nparameters: {a: 2026, b: 7}\nwith: {text: $a-$b A$AP}"
    plain = illusionlab.load_plate("lettering", plate_options={"text": "2026-7 A$AP"})
    assert illusionlab.load_plate(write("a.yaml", text)).panels == plain.panels


def test_munker_white_takes_stripes_finer_than_its_usual_pixel():
    def size(stripe):
        return illusionlab.load_plate("munker-white", plate_options={"stripe": stripe}).scoring_size

    assert [size(stripe) for stripe in (0.25, 0.75, 1, 3)] == [128, 64, 32, 32]
    with pytest.raises(IllusionError, match=r"\(with stripe=0\)"):
        size(0)
