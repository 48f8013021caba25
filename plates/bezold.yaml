name: bezold
description: Bricks of one color take on the color of the mortar between them.
origin: von Bezold (1874), Die Farbenlehre
direction: assimilation
degrees: 12
size: [96, 96]
scoring_size: 96
reveal: fade
colors:
  brick: {lightness: [48, 70], chroma: [40, 70]}
  left: {lightness: [88, 100], chroma: [0, 30]}
  right: {lightness: [5, 28], chroma: [0, 40]}
marks: [left, right]
panels:
  - shapes:
      - {rect: [0, 0, 96, 96], color: left}
      - {rect: [0, 0, 7, 3], color: brick, target: left, repeat: &even [{count: 12, step: [8, 0]}, {count: 12, step: [0, 8]}]}
      - {rect: [-4, 4, 7, 3], color: brick, target: left, repeat: &odd [{count: 13, step: [8, 0]}, {count: 12, step: [0, 8]}]}
  - shapes:
      - {rect: [0, 0, 96, 96], color: right}
      - {rect: [0, 0, 7, 3], color: brick, target: right, repeat: *even}
      - {rect: [-4, 4, 7, 3], color: brick, target: right, repeat: *odd}
goal: {differ: [left, right]}
