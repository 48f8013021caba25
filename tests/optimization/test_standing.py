import json
from itertools import product

import pytest

import illusionlab
from illusionlab import IllusionError

PLATE = "simultaneous-contrast"
PAPERS = ["#c8102e", "#ffe800", "#00a3ad", "#003da5", "#b08868", "#808080"]
ATTEMPT = {"patch": "#b08868", "left": "#c8102e", "right": "#003da5"}
RULE = {"observer": "surround"}


def every(plate, slots, papers, **settings):
    palettes = [dict(zip(slots, p, strict=True)) for p in product(papers, repeat=3)]
    visible = [p for p in palettes if p[slots[0]] not in (p[slots[1]], p[slots[2]])]
    return illusionlab.score(plate, palettes=visible, **settings)


def test_the_rank_and_the_swap_are_those_of_trying_everything():
    own = illusionlab.score(PLATE, ATTEMPT, papers=PAPERS, **RULE)
    scores, place = every(PLATE, [*ATTEMPT], PAPERS, **RULE), own.standing
    assert (place.of, place.exact) == (len(scores), True)
    assert place.rank == 1 + sum(score.value > own.value + 1e-4 for score in scores) > 1
    one_off = [s for s in scores if sum(s.colors[n] != ATTEMPT[n] for n in ATTEMPT) == 1]
    best = max(one_off, key=lambda score: score.value)
    assert place.swapped.colors == best.colors
    assert best.colors[place.swap] != ATTEMPT[place.swap]


def test_the_best_attempt_ranks_first_and_has_no_swap(cli, write):
    write("papers.txt", "\n".join(PAPERS))
    best = max(every(PLATE, [*ATTEMPT], PAPERS, **RULE), key=lambda score: score.value)
    words = "score", PLATE, *map("=".join, best.colors.items()), "--papers", "papers.txt"
    assert "ranks 1 of the 150" in cli(*words, "--observer", "surround").stdout
    assert json.loads(cli(*words, "--observer", "surround", "--json").stdout)["standing"] == {
        "rank": 1,
        "of": 150,
        "exact": True,
        "swap": None,
        "swapped": None,
        "broken": None,
    }


def test_a_guessed_rank_is_near_the_true_one_and_says_that_it_is_a_guess(monkeypatch):
    exact = illusionlab.score(PLATE, ATTEMPT, papers=PAPERS, observer="instant").standing
    monkeypatch.setattr("illusionlab.optimization.standing._MOST_PANELS", 10)
    monkeypatch.setattr("illusionlab.optimization.standing._KNOWN", 24)
    guessed = illusionlab.score(PLATE, ATTEMPT, papers=PAPERS, observer="instant").standing
    assert (exact.exact, guessed.exact) == (True, False)
    assert guessed.rank == pytest.approx(exact.rank, abs=15)
    assert guessed.swapped == exact.swapped


def test_too_many_palettes_to_list_are_sampled():
    papers = [f"#{r}{g}{b}" for r, g, b in product(["20", "60", "a0", "e0"], repeat=3)]
    attempt = {"patch": "#606060", "left": "#202020", "right": "#e0e0e0"}
    place = illusionlab.score(PLATE, attempt, papers=papers, **RULE).standing
    assert not place.exact
    assert place.of == pytest.approx(64 * 63 * 63, rel=0.02)
    assert 1 < place.rank < place.of


def test_a_color_outside_the_set_is_refused_with_the_nearest():
    with pytest.raises(IllusionError, match="not one of the papers; the nearest is #b08868"):
        illusionlab.score(PLATE, ATTEMPT | {"patch": "#b08869"}, papers=PAPERS)


def test_a_derived_target_is_cut_from_the_set_and_the_run_resumes(write):
    write("papers.txt", "\n".join(PAPERS))
    settings = {"papers": "papers.txt", "fix": {"left": "white"}, "budget": 8, **RULE}
    illusionlab.search("reversed-grounds", out="run", **settings)
    result = illusionlab.search(resume="run", budget=12)
    assert {trial.colors["cross"] for trial in result.trials} <= set(PAPERS)
    assert result.best.colors["left"] == "#ffffff"


def test_explain_keeps_to_the_set():
    found = illusionlab.explain(PLATE, {"patch": "#b08868"}, papers=PAPERS, **RULE)
    (scores,) = found.scores
    assert {score.colors["left"] for score in scores} == set(PAPERS) - {"#b08868"}
    assert {score.colors["right"] for score in scores} == {"#808080"}
    assert scores[0].drift > scores[-1].drift


def test_one_paper_for_both_patches_is_no_attempt_at_a_match(cli, write):
    papers = write("papers.txt", "\n".join([*PAPERS, "#222222", "#f4f0e6"]))

    def place(right_patch, left):
        colors = {"left_patch": "#b08868", "right_patch": right_patch, "left": left}
        colors |= {"right": "#222222"}
        return illusionlab.score("two-look-like-one", colors, papers=papers, **RULE).standing

    for trivial in place("#b08868", "#222222"), place("#b08868", "#f4f0e6"):
        assert trivial.rank == trivial.of and "from target right" in trivial.broken
        assert trivial.swapped.physical > 2
    honest = place("#808080", "#f4f0e6")
    assert honest.broken is None and honest.rank < honest.of and honest.swapped.physical > 2
    words = "left_patch=808080", "right_patch=808080", "left=222222", "right=222222"
    printed = cli("score", "two-look-like-one", *words, "--papers", papers, "--observer", "none")
    assert "It ranks last, since" in printed.stdout
    found = illusionlab.search("two-look-like-one", papers=papers, budget=40, **RULE)
    assert min(trial.score.physical for trial in found.trials) > 2


def test_a_bound_on_a_paper_names_the_papers_as_the_cause():
    with pytest.raises(IllusionError, match="chosen from papers or a list"):
        illusionlab.load_plate(PLATE, papers=PAPERS, bound={"patch.hue": "200:300"})
