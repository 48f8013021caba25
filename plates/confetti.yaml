name: confetti
description: Discs of one color take on the color of the stripes that cross in front of them.
origin: David Novick (2018), after Munker (1970)
direction: assimilation
degrees: 6
size: [48, 32]
scoring_size: 48
reveal: fade
colors:
  disc: {lightness: [60, 90]}
  first: free
  second: free
  third: free
apart: [[disc, third]]
shapes:
  - {stripes: [0, 0, 48, 32], width: 0.6666667, run: horizontal, color: [first, second, third]}
  - {circle: [13, 16, 9], color: disc, target: left, inducer: first}
  - {circle: [35, 16, 9], color: disc, target: right, inducer: second}
  - {stripes: [0, 0, 24, 32], width: 0.6666667, gap: 1.3333333, run: horizontal, color: first}
  - {stripes: [24, 0.6666667, 24, 31.3333333], width: 0.6666667, gap: 1.3333333, run: horizontal, color: second}
goal: {differ: [left, right]}
