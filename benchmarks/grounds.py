"""Tests the post: is the best pair of grounds one of similar hue and a complementary one?

python benchmarks/grounds.py [OBSERVER]
"""

import sys
from collections import Counter, defaultdict
from itertools import combinations, product

import numpy as np

import illusionlab
from illusionlab.color import (
    delta_e,
    fit_chroma,
    from_hex,
    from_lab,
    from_lch,
    to_bytes,
    to_hex,
    to_lab,
)
from illusionlab.exports.words import hue_relation
from illusionlab.optimization.settings import Bounds

observer = sys.argv[1] if sys.argv[1:] else "instant"
for chroma in 12, 30:
    winners, shares = Counter(), defaultdict(list)
    for lightness, hue in product((40, 55, 70), range(15, 360, 30)):
        patch = to_hex(
            to_bytes(from_lab(from_lch(fit_chroma(np.array([lightness, chroma, hue], float)))))
        )
        swept = illusionlab.explain("simultaneous-contrast", {"patch": patch}, observer=observer)
        targets = [score.targets["left"] for row in swept.scores for score in row]
        grounds = to_lab(np.array([from_hex(target.inducing) for target in targets]) / 255)
        allowed = np.flatnonzero(delta_e(grounds, to_lab(from_hex(patch) / 255)) >= Bounds.gap)
        # Panels are read apart, so one sweep gives the drift of every pair of grounds.
        seen = np.array([target.seen_lab for target in targets])
        drifts, best = delta_e(seen[:, None], seen, "din99"), defaultdict(float)
        for pair in combinations(allowed, 2):
            kinds = " + ".join(
                sorted(hue_relation(patch, targets[index].inducing) for index in pair)
            )
            best[kinds] = max(best[kinds], drifts[pair])
        winners[max(best, key=best.get)] += 1
        for kinds, drift in best.items():
            shares[kinds].append(drift / max(best.values()))
    print(f"patches of chroma {chroma}: how often a pair is best, and its median share of the best")
    for kinds, values in sorted(shares.items(), key=lambda item: -np.median(item[1])):
        print(f"  {winners[kinds]:2} {np.median(values):.0%} {kinds}")
