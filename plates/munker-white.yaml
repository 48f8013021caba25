name: munker-white
description: Bars of one color lean toward the stripes that run beside them.
origin: Munker (1970); White (1979), Perception 8
direction: assimilation
degrees: 6
size: [64, 32]
reveal: fade
parameters: {stripe: 1}
scoring_size: 32 * -(-1 // $stripe)  # Rounded up, so that a finer stripe still fills a pixel.
colors:
  bar: {lightness: [68, 88]}  # At the stripes' own lightness, the bars melt into them.
  first: {lightness: [25, 62], chroma: [30, 60]}
  second: {lightness: [25, 62], chroma: [30, 60]}
marks: {left: [18, 29.5], right: [46, 29.5]}
shapes:
  - {stripes: [0, 0, 64, 32], width: $stripe, run: horizontal, color: [first, second]}
  - {stripes: [10, 6 // (2 * $stripe) * 2 * $stripe, 16, 20], width: $stripe, run: horizontal, color: bar, target: left, inducer: second}
  - {stripes: [38, (6 // (2 * $stripe) * 2 + 1) * $stripe, 16, 20], width: $stripe, run: horizontal, color: bar, target: right, inducer: first}
goal: {differ: [left, right]}
