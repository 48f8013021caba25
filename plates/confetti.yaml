name: confetti
description: Discs of one color take on the color of the stripes that cross in front of them.
origin: David Novick (2018), after Munker (1970)
direction: assimilation
degrees: 6
size: [72, 48]
scoring_size: 48
reveal: lift
colors:
  disc: {lightness: [60, 90]}
  first: free
  second: free
  third: free
apart: [[disc, third]]
shapes:
  - {stripes: [0, 0, 72, 48], width: 1, run: horizontal, color: [first, second, third], lifts: true}
  - {circle: [19.5, 24, 13.5], color: disc, target: left, inducer: first}
  - {circle: [52.5, 24, 13.5], color: disc, target: right, inducer: second}
  - {stripes: [0, 0, 36, 48], width: 1, gap: 2, run: horizontal, color: first, lifts: true}
  - {stripes: [36, 1, 36, 47], width: 1, gap: 2, run: horizontal, color: second, lifts: true}
goal: {differ: [left, right]}
